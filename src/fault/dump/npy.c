/* Writes a dump's tensors as .npy files of version 1.0, each on a core of its own. */
#include "base/bulk_file.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "base/staging.h"
#include "fault/dump/pieces.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

struct npy {
    char *scratch;
    int error;
};

struct conversion {
    struct dump *dump;
    struct staging staging;
    struct npy *files; /* Beside the tensors. */
    struct piece pieces[MAX_WORKERS];
};

char *shape_text(const uint64_t *dims, size_t rank)
{
    char *text = resize(NULL, rank + 1, sizeof "-9223372036854775808, "), *end = stpcpy(text, "(");
    for (size_t i = 0; i < rank; i++)
        end += sprintf(end, "%s%" PRId64, i ? ", " : "", (int64_t)dims[i]);
    stpcpy(end, rank == 1 ? ",)" : ")");
    return text;
}

const struct data_type *converted_type(const struct dump_tensor *tensor)
{
    const struct data_type *type = tensor->type;
    bool is_usable = type->descr && (numbers_in(tensor, type) * type->bits + 7) / 8 == tensor->size;
    return is_usable ? type : data_type_named("uint8");
}

char *converted_shape(const struct dump_tensor *tensor)
{
    const struct data_type *type = converted_type(tensor);
    uint64_t elements = numbers_in(tensor, type) >> is_complex(type);
    return shape_fits(tensor, type) ? shape_text(tensor->dims, tensor->rank) : shape_text(&elements, 1);
}

static void write_header(struct bulk_file *file, const struct dump_tensor *tensor)
{
    enum { PREAMBLE = 10, ALIGNMENT = 64 };
    char *shape = converted_shape(tensor);
    char *fields = formatted("{'descr': '%s', 'fortran_order': False, 'shape': %s, }",
                             converted_type(tensor)->descr, shape);
    size_t size = ((PREAMBLE + strlen(fields)) / ALIGNMENT + 1) * ALIGNMENT - PREAMBLE;
    char *padded = formatted("%-*s\n", (int)size - 1, fields);
    const uint8_t preamble[PREAMBLE] = {0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, size & 0xFF, size >> 8};
    bulk_write(file, (const char *)preamble, sizeof preamble);
    bulk_write(file, padded, size);
    free(padded);
    free(fields);
    free(shape);
}

static void write_tensor(void *context, size_t index, unsigned worker)
{
    struct conversion *conversion = context;
    struct dump_tensor *tensor = &conversion->dump->tensors.items[index];
    struct npy *npy = &conversion->files[index];
    struct piece *piece = &conversion->pieces[worker];
    if (!tensor->is_whole)
        return;
    const struct data_type *type = converted_type(tensor);
    npy->scratch = staging_scratch(&conversion->staging);
    struct bulk_file file = bulk_create(npy->scratch);
    write_header(&file, tensor);
    tensor->not_finite = 0;
    for (uint64_t first = 0, total = numbers_in(tensor, type); first < total && !file.error;
         first += PIECE_NUMBERS) {
        file.error = piece_read(piece, conversion->dump, tensor, type, first, total);
        if (file.error)
            break;
        tensor->not_finite += count_not_finite(type, piece->numbers, piece->count);
        bulk_write(&file, piece->numbers, piece->count * stored_size(type));
        progress_add((uint64_t)piece->count * type->bits / 8);
    }
    npy->error = bulk_close(&file);
    if (npy->error)
        remove(npy->scratch); /* On a full disk, smaller tensors may still fit. */
}

/* A name that would be too long loses its middle: the task and the time at its end tell dumps apart. */
static const char *file_name(struct arena *arena, const char *stem, const char *ending)
{
    size_t size = strlen(stem), room = NAME_MAX - strlen(ending), head = size, tail = size;
    if (size > room) {
        for (head = room / 2 - 1; head && (stem[head] & 0xC0) == 0x80;)
            head--;
        for (tail = size - room / 2; (stem[tail] & 0xC0) == 0x80;)
            tail++;
    }
    char *name =
        arena_text(arena, "%.*s%s%s%s", (int)head, stem, size > room ? "~" : "", stem + tail, ending);
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '_';
    return name;
}

static void note_oddities(const struct dump_tensor *tensor, const char *what, struct findings *findings)
{
    const struct data_type *type = tensor->type;
    if (!type->descr)
        return;
    char *shape = shape_text(tensor->dims, tensor->rank);
    if (converted_type(tensor) != type)
        add_note(findings, "%s has %" PRIu64 " bytes, which is no whole number of %s; it is kept as bytes",
                 what, tensor->size, type->name);
    else if (tensor->rank && !shape_fits(tensor, type))
        add_note(findings, "%s is flat, because its %" PRIu64 " bytes of %s do not fit its shape %s", what,
                 tensor->size, type->name, shape);
    free(shape);
}

static bool keep(struct conversion *conversion, size_t index, const char *stem, struct findings *findings)
{
    struct dump *dump = conversion->dump;
    struct dump_tensor *tensor = &dump->tensors.items[index];
    const struct npy *npy = &conversion->files[index];
    const char *role = role_name(tensor->role);
    const char *what = dump->is_raw ? "the file" : arena_text(&dump->arena, "%s %u", role, tensor->index);
    if (!tensor->is_whole || npy->error) {
        const char *effect = arena_text(&dump->arena, "%s is not converted", what);
        if (npy->error)
            add_loss(findings, dump->path, 1, effect, "%s", strerror(-npy->error));
        else
            add_loss(findings, dump->path, 1, effect,
                     "the dump is cut, and has %" PRIu64 " of its %" PRIu64 " bytes",
                     dump->file_size - MIN(tensor->offset, dump->file_size), tensor->size);
        return false;
    }
    const char *ending = dump->is_raw ? arena_text(&dump->arena, ".%s.npy", tensor->type->name)
                                      : arena_text(&dump->arena, ".%s.%u.npy", role, tensor->index);
    staging_keep(&conversion->staging, npy->scratch, "%s", file_name(&dump->arena, stem, ending));
    tensor->file = arena_text(&dump->arena, "%s", vec_last(&conversion->staging.files)->to);
    note_oddities(tensor, what, findings);
    return true;
}

bool dump_convert(struct dump *dump, const char *directory, const char *stem, struct findings *findings)
{
    size_t count = dump->tensors.count;
    struct conversion conversion = {.dump = dump, .files = zeroed(count, sizeof(struct npy))};
    int error = staging_open(&conversion.staging, directory, ".");
    bool is_complete = true;
    if (!error) {
        progress_begin("Converting", dump->file_size);
        parallel_for(count, write_tensor, &conversion);
        progress_end();
        for (size_t i = 0; i < count; i++)
            is_complete &= keep(&conversion, i, stem, findings);
        error = staging_publish(&conversion.staging);
    }
    if (error) {
        add_loss(findings, dump->path, count, "nothing is converted",
                 "cannot write to %s: %s; choose another directory with -out", directory, strerror(-error));
        vec_each (tensor, &dump->tensors)
            tensor->file = NULL;
    }
    if (dump->needed_size < dump->file_size)
        add_note(findings, "the last %" PRIu64 " bytes of the dump belong to no tensor",
                 dump->file_size - dump->needed_size);
    staging_close(&conversion.staging);
    for (size_t i = 0; i < count; i++)
        free(conversion.files[i].scratch);
    for (size_t worker = 0; worker < MAX_WORKERS; worker++)
        piece_free(&conversion.pieces[worker]);
    free(conversion.files);
    return is_complete && !error;
}
