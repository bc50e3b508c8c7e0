#include "capture/archive.h"

#include "base/file.h"
#include "base/progress.h"
#include "base/text.h"
#include "base/walk.h"
#include "capture/growth.h"
#include "capture/internal.h"
#include "capture/libarchive.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_ENTRIES = 4 << 20, BUFFER = 256 << 10 };

bool may_be_archive(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

char *archive_stem(const char *path)
{
    static const char *const extensions[] = {".gz", ".zst", ".xz", ".bz2", ".tgz", ".zip", ".tar"};
    size_t size = strlen(path), name = strlen(strrchr(path, '/') ? strrchr(path, '/') + 1 : path);
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        size_t cut = strlen(extensions[i]);
        if (name > cut + 2 && strncasecmp(path + size - cut, extensions[i], cut) == 0) {
            size -= cut;
            name -= cut;
        }
    }
    return formatted("%.*s%s", (int)size, path, size == strlen(path) ? ".export" : "");
}

/* The entry's place below `directory`, or null if it would leave it or is no part of a capture. Windows'
 * tools write backslashes. */
static char *place_of(const char *directory, const char *entry, bool wants_all, bool *escapes)
{
    bytes path = {0};
    vec_append(&path, directory, strlen(directory));
    bool in_capture = wants_all, is_derived = false;
    for (const char *at = entry; *(at += strspn(at, "/\\")); at += strcspn(at, "/\\")) {
        struct text part = {at, strcspn(at, "/\\")};
        *escapes |= text_is(part, "..");
        is_derived |=
            text_is(part, "__MACOSX") || text_starts(part, "._") || (in_capture && text_is(part, "sqlite"));
        if (text_is(part, "."))
            continue;
        vec_push(&path, '/');
        vec_append(&path, part.data, part.size);
        vec_reserve(&path, 1);
        path.items[path.count] = '\0';
        in_capture |= side_number(path.items + path.count - part.size) >= HOST_SIDE ||
                      text_starts(part, "JOB") || text_is(part, "FRAMEWORK") ||
                      (text_starts(part, "profiler_") && text_ends(part, ".json"));
    }
    if (*escapes || is_derived || !in_capture || path.count == strlen(directory))
        vec_free(&path);
    return path.items;
}

struct unpacking {
    const char *directory;
    const char *place;  /* What messages call it. */
    const char *advice; /* For when it cannot be written. */
    bool wants_all;

    struct archive *archive;
    struct archive *wrapper; /* The outer layer of an archive that was compressed twice. */
    char *unwrapped;
    ssize_t waiting; /* Bytes in `unwrapped` that `archive` is yet to be given. */
    struct growth growth;
    uint64_t packed_size;
    uint64_t read, escaping;
    char *buffer, *fault;
    bool is_refused;
};

PRINTF_LIKE(3) static bool stop(struct unpacking *u, bool refuses, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    u->fault = formatted_list(format, arguments);
    va_end(arguments);
    u->is_refused = refuses;
    return false;
}

static bool stop_at_damage(struct unpacking *u)
{
    if (u->growth.is_too_much)
        return stop(u, true, GROWS_TOO_MUCH);
    const char *cause = libarchive.error_string(u->archive);
    return stop(u, false, "is damaged, and what follows the damage is lost: %s",
                cause ? cause : "it ends early");
}

static bool stop_at_bomb(struct unpacking *u)
{
    return stop(u, true, GROWS_TOO_MUCH);
}

static bool copy_data(struct unpacking *u, int fd)
{
    for (ssize_t size; (size = libarchive.read_data(u->archive, u->buffer, BUFFER));) {
        if (size < 0)
            return stop_at_damage(u);
        if (!growth_add(&u->growth, size))
            return stop_at_bomb(u);
        int error = write_whole(fd, u->buffer, size);
        if (error)
            return stop(u, true, "cannot be unpacked in %s: %s. %s", u->place, strerror(-error), u->advice);
        uint64_t read = libarchive.filter_bytes(u->growth.outermost, -1);
        progress_add(read - MIN(u->read, read));
        u->read = read;
    }
    return true;
}

static bool is_too_deep(const char *name)
{
    size_t depth = 0;
    for (; name && *name; name++)
        depth += *name == '/' || *name == '\\';
    return depth > ANY_DEPTH;
}

/* No link is ever made to a place that an entry names freely, so no later entry can lead outside. */
static bool unpack_entry(struct unpacking *u, struct archive_entry *entry)
{
    if ((uint64_t)libarchive.entry_size(entry) > growth_allowed(u->packed_size) ||
        !growth_add(&u->growth, ENTRY_COST))
        return stop_at_bomb(u);
    const char *name = libarchive.entry_pathname(entry), *twin = libarchive.entry_hardlink(entry);
    if (is_too_deep(name))
        return stop(u, true, "has folders more than %d deep", ANY_DEPTH);
    bool escapes = false, goes_on = true;
    char *path = name && (twin || libarchive.entry_filetype(entry) == AE_IFREG)
                     ? place_of(u->directory, name, u->wants_all, &escapes)
                     : NULL;
    char *twin_path = path && twin ? place_of(u->directory, twin, u->wants_all, &escapes) : NULL;
    u->escaping += escapes;
    if (!path || escapes) {
        free(path);
        free(twin_path);
        return growth_skip(&u->growth, u->archive, entry) || stop_at_bomb(u);
    }
    char *parent = formatted("%s", path);
    make_directories(dirname(parent), 0700);
    unlink(path);
    int fd = twin_path && link(twin_path, path) == 0
                 ? -1
                 : open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd >= 0) {
        goes_on = copy_data(u, fd);
        close(fd);
    } else if (!twin) {
        goes_on = stop(u, true, "cannot be unpacked in %s: %s: %m", u->place, name);
    }
    free(parent);
    free(twin_path);
    free(path);
    return goes_on && (growth_skip(&u->growth, u->archive, entry) || stop_at_bomb(u));
}

static la_ssize_t unwrap(struct archive *archive, void *unpacking, const void **data)
{
    (void)archive;
    struct unpacking *u = unpacking;
    ssize_t size = u->waiting ? u->waiting : libarchive.read_data(u->wrapper, u->unwrapped, BUFFER);
    u->waiting = 0;
    *data = u->unwrapped;
    return size < 0 || !growth_add(&u->growth, size) ? ARCHIVE_FATAL : size;
}

/* Web servers compress a .tar.gz once more. */
static bool open_wrapped(struct unpacking *u, const char *path, int compression)
{
    struct archive_entry *entry = NULL;
    u->growth.outermost = u->wrapper = libarchive_reader(compression);
    u->unwrapped = resize(NULL, BUFFER, 1);
    libarchive.read_support_format_raw(u->wrapper);
    libarchive.read_support_format_empty(u->wrapper); /* Or "Unrecognized" replaces the cause of damage. */
    if (libarchive.read_open_filename(u->wrapper, path, BUFFER) != ARCHIVE_OK ||
        libarchive.error_string(u->wrapper) ||
        libarchive.read_next_header(u->wrapper, &entry) != ARCHIVE_OK ||
        (u->waiting = libarchive.read_data(u->wrapper, u->unwrapped, BUFFER)) <= 0)
        return false;
    libarchive.read_free(u->archive);
    u->archive = libarchive_reader(compression_of((struct text){u->unwrapped, u->waiting}));
    return libarchive.read_open(u->archive, u, NULL, unwrap, NULL) == ARCHIVE_OK;
}

static bool open_archive(struct unpacking *u, const char *path)
{
    char head[16];
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = fd < 0 ? 0 : read_at(fd, head, sizeof head, 0);
    if (fd >= 0)
        close(fd);
    int compression = compression_of((struct text){head, MAX(size, 0)});
    u->growth.outermost = u->archive = libarchive_reader(compression);
    return libarchive.read_open_filename(u->archive, path, BUFFER) == ARCHIVE_OK ||
           (compression != ARCHIVE_FILTER_NONE && open_wrapped(u, path, compression));
}

static void unpack_entries(struct unpacking *u, const char *path)
{
    if (!open_archive(u, path)) {
        const char *cause = u->wrapper ? libarchive.error_string(u->wrapper) : NULL;
        cause = cause ? cause : libarchive.error_string(u->archive);
        if (u->growth.is_too_much)
            stop_at_bomb(u);
        else
            stop(u, true, "is neither a directory nor a readable tar or zip archive: %s",
                 cause ? cause : "it ends early");
        return;
    }
    struct archive_entry *entry = NULL;
    bool goes_on = true;
    for (int status, count = 0;
         goes_on && (status = libarchive.read_next_header(u->archive, &entry)) != ARCHIVE_EOF; count++) {
        if (count == MOST_ENTRIES)
            goes_on = stop(u, true, "has more than %d entries", MOST_ENTRIES);
        else
            goes_on =
                status < ARCHIVE_WARN || status == ARCHIVE_RETRY ? stop_at_damage(u) : unpack_entry(u, entry);
    }
    if (goes_on && u->escaping)
        stop(u, false, "has entries whose names lead out of it, which were left out");
}

static void unpack(struct unpacking *u, const char *path)
{
    if (!libarchive_load()) {
        stop(u, true,
             "cannot be unpacked without " LIBARCHIVE_FILE ": install libarchive, or unpack it yourself");
        return;
    }
    struct stat status = {0};
    stat(path, &status);
    u->packed_size = status.st_size;
    u->buffer = resize(NULL, BUFFER, 1);
    locale_t before = libarchive_names_begin();
    progress_begin("Unpacking", status.st_size);
    unpack_entries(u, path);
    progress_end();
    libarchive_names_end(before);
    libarchive.read_free(u->archive);
    libarchive.read_free(u->wrapper);
    free(u->unwrapped);
    free(u->buffer);
}

char *archive_unpack_whole(const char *path, const char *directory)
{
    struct unpacking u = {directory, directory, "Choose another place", .wants_all = true};
    unpack(&u, path);
    return u.fault;
}

/* Archives usually hold one directory, named like themselves. */
static char *top_of(const char *directory)
{
    struct dirent **names = NULL;
    int count = scandir(directory, &names, NULL, alphasort);
    const char *only = NULL;
    for (int i = 0; count == 3 && i < count; i++)
        if (strcmp(names[i]->d_name, ".") != 0 && strcmp(names[i]->d_name, "..") != 0)
            only = names[i]->d_name;
    bool is_top = only && side_number(only) < HOST_SIDE && !text_starts(text_of(only), "JOB");
    char *top = is_top ? formatted("%s/%s", directory, only) : formatted("%s", directory);
    for (int i = 0; i < count; i++)
        free(names[i]);
    free(names);
    return top;
}

bool archive_unpack(struct unpacked *unpacked, const char *path, const char *place)
{
    *unpacked = (struct unpacked){.staging.lock = -1};
    const char *temporary = getenv("TMPDIR");
    place = place ? place : temporary ? temporary : "/tmp";
    unpacked->made = access(place, F_OK) != 0 ? formatted("%s", place) : NULL;
    int error = staging_open(&unpacked->staging, place, ".");
    static const char advice[] = "Choose another place with --dest=DIR";
    if (error) {
        unpacked->fault = formatted("cannot be unpacked in %s: %s. %s", place, strerror(-error), advice);
        return false;
    }
    char *directory = staging_scratch(&unpacked->staging);
    mkdir(directory, 0700);
    struct unpacking u = {directory, unpacked->staging.root, advice, .wants_all = false};
    unpack(&u, path);
    unpacked->fault = u.fault;
    unpacked->top = top_of(directory);
    unpacked->has_one_top = strcmp(unpacked->top, directory) != 0;
    free(directory);
    return !u.is_refused;
}

void archive_remove(struct unpacked *unpacked)
{
    staging_close(&unpacked->staging);
    if (unpacked->made) /* Only if nothing was written there. */
        rmdir(unpacked->made);
    free(unpacked->made);
    free(unpacked->top);
    free(unpacked->fault);
}
