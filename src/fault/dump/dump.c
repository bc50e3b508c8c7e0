#include "fault/dump/dump.h"

#include "base/file.h"
#include "base/text.h"
#include "exception_dump.pb-c.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

/* Real headers have a few kilobytes. Unpacking takes up to a hundred times the size. */
enum { LARGEST_HEADER = 4 << 20, TILING_DATA = 7, UNDEFINED = 0, INT8 = 3 };

const char *role_name(enum tensor_role role)
{
    static const char *const names[] = {"input", "output", "buffer", "workspace"};
    return names[role];
}

static const char *open_file(struct dump *dump, const char *path)
{
    *dump = (struct dump){.fd = open_regular(path), .op_name = "", .message = ""};
    dump->path = arena_text(&dump->arena, "%s", path);
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? "it is a directory" : "it is no regular file";
    if (dump->fd < 0 || fstat(dump->fd, &status) != 0)
        return strerror(dump->fd < 0 ? -dump->fd : errno);
    dump->file_size = status.st_size;
    return NULL;
}

static void add_tensor(struct dump *dump, struct dump_tensor tensor, const Dumped__Shape *shape)
{
    if (shape && shape->n_dim) {
        tensor.rank = shape->n_dim;
        tensor.dims = arena_copy(&dump->arena, shape->dim, shape->n_dim * sizeof *shape->dim);
    }
    tensor.offset = dump->needed_size;
    if (__builtin_add_overflow(tensor.offset, tensor.size, &dump->needed_size))
        dump->needed_size = UINT64_MAX;
    tensor.is_whole = dump->needed_size <= dump->file_size || !tensor.size;
    vec_push(&dump->tensors, tensor);
}

static void add_spaces(struct dump *dump, enum tensor_role role, Dumped__Space *const *spaces, size_t count)
{
    for (size_t i = 0; i < count; i++)
        add_tensor(dump,
                   (struct dump_tensor){role, i, spaces[i]->arg_index, .type = data_type_numbered(INT8),
                                        .size = spaces[i]->size},
                   NULL);
}

static void add_tensors(struct dump *dump, const Dumped__Header *header)
{
    for (size_t i = 0; i < header->n_input; i++) {
        const Dumped__Input *in = header->input[i];
        add_tensor(dump,
                   (struct dump_tensor){ROLE_INPUT, i, in->arg_index, in->input_type == TILING_DATA,
                                        data_type_numbered(in->data_type), in->format, .address = in->address,
                                        .size = in->size},
                   in->shape);
    }
    for (size_t i = 0; i < header->n_output; i++) {
        const Dumped__Output *out = header->output[i];
        add_tensor(dump,
                   (struct dump_tensor){ROLE_OUTPUT, i, out->arg_index, false,
                                        data_type_numbered(out->data_type), out->format,
                                        .address = out->address, .size = out->size},
                   out->shape);
    }
    add_spaces(dump, ROLE_BUFFER, header->buffer, header->n_buffer);
    add_spaces(dump, ROLE_WORKSPACE, header->space, header->n_space);
}

/* What users mistake for a dump, told by its first bytes. */
static const char *other_kind(struct text start)
{
    if (text_starts(start, "\x93NUMPY"))
        return "it is a .npy already; read it with numpy.load";
    if (text_starts(start, "\177ELF"))
        return "it is an ELF file, such as a kernel's .o or a .core, and no exception dump";
    if (text_starts(start, "\x1f\x8b\x08") || text_starts(start, "PK\3\4"))
        return "it is compressed; unpack it first";
    return "it does not start as an exception dump does";
}

static const char *read_header(struct dump *dump, uint64_t size)
{
    uint8_t *packed = resize(NULL, size, 1);
    ssize_t got = read_at(dump->fd, packed, size, sizeof size);
    Dumped__Header *header = got == (ssize_t)size ? dumped__header__unpack(NULL, size, packed) : NULL;
    free(packed);
    if (!header)
        return got < 0 ? strerror((int)-got) : "its header is damaged, or it is no exception dump";
    dump->op_name = arena_text(&dump->arena, "%s", header->op_name);
    dump->message = arena_text(&dump->arena, "%s", header->dfx_message);
    dump->needed_size = sizeof size + size;
    add_tensors(dump, header);
    dumped__header__free_unpacked(header, NULL);
    return dump->tensors.count ? NULL : "its header lists no tensor";
}

const char *dump_open(struct dump *dump, const char *path)
{
    const char *problem = open_file(dump, path);
    if (problem)
        return problem;
    uint64_t size = 0;
    ssize_t got = read_at(dump->fd, &size, sizeof size, 0);
    if (got < (ssize_t)sizeof size)
        return got < 0 ? strerror((int)-got) : got ? "it is cut inside its header" : "it is empty";
    if (!size || size > UINT32_MAX)
        return other_kind((struct text){(const char *)&size, sizeof size});
    if (size > dump->file_size - sizeof size)
        return arena_text(&dump->arena, "it is cut inside its header of %" PRIu64 " bytes, or is no dump",
                          size);
    if (size > LARGEST_HEADER)
        return arena_text(&dump->arena, "its header has %" PRIu64 " bytes, and the limit is 4 MiB", size);
    return read_header(dump, size);
}

const char *dump_open_raw(struct dump *dump, const char *path, const struct data_type *type)
{
    const char *problem = open_file(dump, path);
    if (problem)
        return problem;
    dump->is_raw = true;
    add_tensor(dump, (struct dump_tensor){.type = type, .size = dump->file_size}, NULL);
    if (converted_type(dump->tensors.items) == type)
        return NULL;
    return arena_text(&dump->arena, "its %" PRIu64 " bytes are no whole number of %s", dump->file_size,
                      type->name);
}

size_t dump_assume_type(struct dump *dump, const struct data_type *type)
{
    size_t count = 0;
    vec_each (tensor, &dump->tensors)
        if (tensor->type == data_type_numbered(UNDEFINED) && !tensor->is_tiling) {
            tensor->type = type ? type : tensor->type;
            count++;
        }
    return count;
}

void dump_close(struct dump *dump)
{
    if (dump->fd >= 0 && dump->path)
        close(dump->fd);
    vec_free(&dump->tensors);
    arena_free(&dump->arena);
    *dump = (struct dump){.fd = -1};
}

int dump_read(const struct dump *dump, const struct dump_tensor *tensor, uint64_t at, void *to, size_t size)
{
    ssize_t got = read_at(dump->fd, to, size, tensor->offset + at);
    return got < 0 ? (int)got : (size_t)got < size ? -ENODATA : 0;
}
