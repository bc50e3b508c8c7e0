#include "capture/pack.h"

#include "base/file.h"
#include "base/walk.h"
#include "capture/masking_torch.h"
#include "capture/torch.h"

#include <errno.h>
#include <fnmatch.h>
#include <sys/mman.h>
#include <unistd.h>

/* Whatever else lies in a capture is an export, a log or the user's own. */
#define METADATA \
    "@(info.json|sample.json|start_info|end_info|host_start.log|dev_start.log|incompatible_features.json|" \
    "cairn_info.json|cairn_aged.json)?(.+([0-9]))?(.done)"

enum { LARGEST_METADATA = 64 << 20 };

struct packing {
    struct pack *pack;
    const struct side *side;
    const char *top;  /* The directory that is being packed. */
    const char *name; /* Its path in the archive. Null while learning. */
};

static void fail(void *context, const char *path, int error)
{
    struct pack *pack = ((struct packing *)context)->pack;
    if (!pack->fault)
        pack->fault = formatted("%s: %s", path, strerror(error));
}

static void add_file(struct packing *p, const char *path, int fd, uint64_t size)
{
    struct stat status = {0};
    stat(path, &status);
    char *member = formatted("%s%s", p->name, path + strlen(p->top));
    if (tar_gz_add(p->pack->tar, member, fd, size, status.st_mtime) < size)
        fail(p, path, EIO);
    p->pack->files++;
    p->pack->size += size;
    free(member);
}

static void add_changed(struct packing *p, const char *path, const char *data, size_t size)
{
    int fd = memfd_create("masked", MFD_CLOEXEC), error = fd < 0 ? -errno : write_whole(fd, data, size);
    if (error)
        fail(p, path, -error);
    else
        add_file(p, path, fd, size);
    if (fd >= 0)
        close(fd);
}

static void add_unchanged(struct packing *p, const char *path)
{
    int fd = open_regular(path);
    if (fd < 0) {
        fail(p, path, -fd);
        return;
    }
    add_file(p, path, fd, MAX(lseek(fd, 0, SEEK_END), 0));
    close(fd);
}

static bool is_metadata(void *context, const char *name, bool is_file)
{
    (void)context, (void)is_file;
    return fnmatch(METADATA, name, FNM_EXTMATCH) == 0;
}

static bool visit_metadata(void *context, const char *path, const struct stat *status)
{
    (void)status;
    struct packing *p = context;
    bytes content = {0};
    int error = read_file(path, LARGEST_METADATA, &content);
    if (error) {
        fail(p, path, -error);
    } else if (!p->name) {
        masking_learn(&p->pack->masking, &content);
    } else {
        mask_metadata(&p->pack->masking, &content);
        add_changed(p, path, content.items, content.count);
    }
    vec_free(&content);
    return false;
}

static void each_metadata(struct packing *p)
{
    walk_below(&(struct walk){is_metadata, visit_metadata, fail, p}, p->side->path, 1);
}

/* Dictionaries of names, and what the host's samplers copy from /proc, perf and ltrace. */
static bool holds_text(const struct side *side, const struct stream *stream)
{
    if (strstr(stream->kind, "type_info_dic")) /* The runtime's own names, which readers go by. */
        return false;
    if (strstr(stream->kind, "hash_dic"))
        return true;
    char head[64] = "";
    ssize_t size = 0;
    for (size_t i = 0; size <= 0 && i < stream->slices.count; i++) {
        char *path = slice_path(side, stream, stream->slices.items[i].number);
        int fd = open_regular(path);
        size = fd < 0 ? 0 : read_at(fd, head, sizeof head, 0);
        if (fd >= 0)
            close(fd);
        free(path);
    }
    for (ssize_t i = 0; i < size; i++)
        if ((unsigned char)head[i] < '\t')
            return false;
    return size > 0;
}

/* A text may span slices, so a stream with texts is masked as a whole. */
static void add_stream(struct packing *p, const struct stream *stream)
{
    bool is_marks = strstr(stream->kind, "msproftx") || strstr(stream->kind, "Msproftx");
    bool is_masked = is_marks || holds_text(p->side, stream);
    bytes content = {0};
    size_t *starts = zeroed(stream->slices.count + 1, sizeof *starts);
    vec_reserve(&content, 1);
    for (size_t i = 0; is_masked && i < stream->slices.count; i++) {
        char *path = slice_path(p->side, stream, stream->slices.items[i].number);
        int error = stream->slices.items[i].present ? read_file(path, SIZE_MAX / 2, &content) : 0;
        if (error)
            fail(p, path, -error);
        starts[i + 1] = content.count;
        free(path);
    }
    if (!is_marks && !strstr(stream->kind, "hash_dic"))
        mask_programs(&p->pack->masking, content.items, content.count);
    if (is_marks)
        mask_marks(&p->pack->masking, &content);
    else
        mask_text(&p->pack->masking, content.items, content.count);
    for (size_t i = 0; i < stream->slices.count; i++) {
        const struct slice *slice = &stream->slices.items[i];
        char *path = slice_path(p->side, stream, slice->number), *done = formatted("%s.done", path);
        if (slice->present && is_masked)
            add_changed(p, path, content.items + starts[i], starts[i + 1] - starts[i]);
        else if (slice->present)
            add_unchanged(p, path);
        if (slice->closed)
            add_unchanged(p, done);
        free(done);
        free(path);
    }
    free(starts);
    vec_free(&content);
}

static void take_sides(struct pack *pack, const struct capture *capture, const char *name)
{
    for (size_t i = 0; i <= capture->devices.count; i++) {
        const struct side *side = i ? &capture->devices.items[i - 1] : &capture->host;
        if (!side->path || (access(side->path, F_OK) != 0 && errno == ENOENT))
            continue;
        char *member = name ? formatted("%s/%s", name, side->name) : NULL;
        struct packing p = {pack, side, side->path, member};
        each_metadata(&p);
        for (size_t k = 0; name && k < p.side->streams.count; k++)
            add_stream(&p, &p.side->streams.items[k]);
        free(member);
    }
}

static bool is_torch_metadata(const char *file)
{
    return fnmatch("profiler_@(info?(_+([0-9]))|metadata).json", file, FNM_EXTMATCH) == 0;
}

static bool is_of_torch(void *context, const char *name, bool is_file)
{
    (void)context, (void)is_file;
    return strcmp(name, "FRAMEWORK") == 0 || is_torch_metadata(name) ||
           torch_file_kind(name) != TORCH_FILE_UNKNOWN;
}

static void take_torch_texts(struct packing *p, const char *path, const char *file, bytes *content)
{
    struct masking *masking = &p->pack->masking;
    if (is_torch_metadata(file) && !p->name) {
        masking_learn(masking, content);
    } else if (is_torch_metadata(file)) {
        mask_metadata(masking, content);
        mask_text(masking, content->items,
                  content->count); /* Groups' names are keys, and lists hold paths. */
    } else {
        (p->name ? mask_torch : masking_learn_torch)(masking, file, content);
    }
    if (p->name)
        add_changed(p, path, content->items, content->count);
}

static bool visit_torch(void *context, const char *path, const struct stat *status)
{
    struct packing *p = context;
    const char *file = strrchr(path, '/') + 1;
    if (strcmp(file, "FRAMEWORK") == 0)
        return S_ISDIR(status->st_mode);
    if (torch_file_kind(file) == TORCH_FILE_NUMBERS) {
        if (p->name)
            add_unchanged(p, path);
        return false;
    }
    bytes content = {0};
    int error = read_file(path, SIZE_MAX / 2, &content);
    if (error)
        fail(p, path, -error);
    else
        take_torch_texts(p, path, file, &content);
    vec_free(&content);
    return false;
}

static void take_torch(struct pack *pack, const char *top, const char *name)
{
    struct packing p = {pack, NULL, top, name};
    walk_below(&(struct walk){is_of_torch, visit_torch, fail, &p}, top, 2);
}

/* Adds the *_ascend_pt around a capture, once. Returns its name in the archive and a slash, or "", to be
 * freed. Of <worker>_<pid>_<time>_ascend_pt the time stays: it tells the captures of one rank apart. */
static char *add_torch_around(struct pack *pack, const char *capture)
{
    static const char unknown[] = "00000000000000000_ascend_pt";
    char *top = torch_directory_around(capture);
    if (!top)
        return formatted("%s", "");
    size_t size = strlen(top), known = intern_count(&pack->torch_directories);
    const char *end = top + size - MIN(size, strlen(unknown));
    uint32_t id = intern_string(&pack->torch_directories, top);
    char *name = formatted("worker_%u_%s", id + 1,
                           fnmatch("+([0-9])_ascend_pt", end, FNM_EXTMATCH) == 0 ? end : unknown);
    if (id == known)
        take_torch(pack, top, name);
    char *prefix = formatted("%s/", name);
    free(name);
    free(top);
    return prefix;
}

void pack_learn(struct pack *pack, const struct capture *capture, const char *path)
{
    char *top = torch_directory_around(path);
    if (top)
        take_torch(pack, top, NULL);
    free(top);
    take_sides(pack, capture, NULL);
}

void pack_add(struct pack *pack, const struct capture *capture, const char *path)
{
    char *real = realpath(path, NULL);
    const char *own = real ? strrchr(real, '/') + 1 : "";
    uint32_t known = intern_count(&pack->names);
    /* A name that a user chose may say anything. */
    bool is_kept = fnmatch("PROF_+([0-9])_+([0-9])_+([0-9A-Z])", own, FNM_EXTMATCH) == 0 &&
                   intern_string(&pack->names, own) == known;
    uint32_t id = is_kept ? known : intern_format(&pack->names, "PROF_%06u", known + 1);
    char *around = add_torch_around(pack, path),
         *name = formatted("%s%s", around, (const char *)interned(&pack->names, id));
    take_sides(pack, capture, name);
    free(name);
    free(around);
    free(real);
}

int pack_close(struct pack *pack)
{
    masking_free(&pack->masking);
    intern_free(&pack->names);
    intern_free(&pack->torch_directories);
    return tar_gz_close(pack->tar);
}
