/* One file to its scans. What it holds is told by its first bytes, and archives are never unpacked to disk.
 */
#include "base/number.h"
#include "base/progress.h"
#include "capture/growth.h"
#include "capture/libarchive.h"
#include "fault/inputs/internal.h"
#include "fault/log/header.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <unistd.h>

/* A process joins its communicators early, so only the head is searched for that. Later pieces fit the cache.
 */
enum { HEAD = 1 << 20, PIECE = 128 << 10, SNIFFED = 1024, DEEPEST = 4, MOST_MEMBERS = 1 << 20 };

struct stream {
    struct reading *reading;
    const char *name;
    int fd;
    struct archive *archive; /* Its current member is read, in place of `fd`. */
    struct growth *growth;   /* Of all that the file holds. */
    unsigned depth;
    const char *damage;
    char *buffer;
    size_t filled;
    bool is_over, is_head_taken;
};

static const char *archive_damage(struct stream *s, struct archive *archive)
{
    if (s->growth->is_too_much)
        return "it " GROWS_TOO_MUCH;
    const char *cause = libarchive.error_string(archive);
    return arena_text(s->reading->arena, "the archive is damaged: %s", cause ? cause : "it ends early");
}

static size_t fill(struct stream *s, size_t wanted)
{
    for (s->filled = 0; !s->is_over && s->filled < wanted;) {
        char *to = s->buffer + s->filled;
        ssize_t size = s->archive ? libarchive.read_data(s->archive, to, MIN(wanted - s->filled, PIECE))
                                  : read(s->fd, to, wanted - s->filled);
        if (size < 0 && !s->archive && errno == EINTR)
            continue;
        if (size < 0)
            s->damage = s->archive ? archive_damage(s, s->archive) : arena_text(s->reading->arena, "%m");
        s->is_over = size <= 0 || (s->archive && !growth_add(s->growth, size));
        s->filled += MAX(size, 0);
    }
    if (!s->archive)
        progress_add(s->filled);
    return s->filled;
}

static bool has_at(struct text head, size_t at, const char *magic)
{
    return head.size >= at && text_starts((struct text){head.data + at, head.size - at}, magic);
}

static bool is_packed(struct text head)
{
    return compression_of(head) != ARCHIVE_FILTER_NONE || has_at(head, 0, "PK\3\4") ||
           (has_at(head, 257, "ustar") && memchr(head.data, 0, 257));
}

/* As Windows' PowerShell and Notepad save text. */
static const char *utf16_of(struct text head)
{
    return has_at(head, 0, "\xFF\xFE") ? "UTF-16LE" : has_at(head, 0, "\xFE\xFF") ? "UTF-16BE" : NULL;
}

/* A log may start with a hole of nulls, where it was cut while its writer went on. */
static bool is_text(struct text head)
{
    size_t odd = 0, size = MIN(head.size, SNIFFED);
    for (size_t i = 0; i < size; i++)
        odd += (unsigned char)head.data[i] < '\a';
    return odd <= size / 64 || utf16_of(head) || memmem(head.data, head.size, "[ERROR] ", strlen("[ERROR] "));
}

/* From plog-<pid>_<time>.log or device-<pid>_<time>.log, or else from a first line of that form. */
static int64_t pid_of(const char *path, struct text head)
{
    struct text name = text_of(last_part(path)), kind = text_cut(&name, '-');
    uint64_t pid;
    if ((text_is(kind, "plog") || text_is(kind, "device")) && parse_unsigned(text_cut(&name, '_'), &pid) &&
        name.size && pid <= UINT32_MAX)
        return (int64_t)pid;
    struct plog_header header;
    head = text_without_bom(head);
    return read_plog_header(text_line(&head), &header) ? header.pid : UNSAID;
}

/* Pieces have even sizes. A character that is cut in two, or is none, is dropped: no fault hangs on it. */
static struct text as_utf8(iconv_t converter, char *from, size_t size, bytes *out)
{
    vec_reserve(out, 2 * size);
    char *to = out->items;
    size_t room = out->room;
    while (iconv(converter, &from, &size, &to, &room) == (size_t)-1 && size >= 2) {
        from += 2;
        size -= 2;
    }
    return (struct text){out->items, to - out->items};
}

static void read_text(struct stream *s)
{
    const char *encoding = utf16_of((struct text){s->buffer, s->filled});
    iconv_t converter = encoding ? iconv_open("UTF-8", encoding) : NULL;
    if ((intptr_t)converter == -1) {
        s->damage = "it is UTF-16, which this system cannot convert: save it as UTF-8";
        return;
    }
    struct source source = {.name = s->name, .scan = scan_new()};
    bytes converted = {0};
    scan_begin(source.scan, s->name);
    const struct log_tap *tap = s->reading->tap;
    void *tapped = tap ? tap->begin(tap->context, s->name) : NULL;
    do {
        struct text piece = {s->buffer, s->filled};
        if (encoding)
            piece = as_utf8(converter, s->buffer, s->filled, &converted);
        if (!source.size) {
            source.pid = pid_of(s->name, piece);
            source.has_errors = memmem(piece.data, piece.size, "[ERROR] ", strlen("[ERROR] "));
            find_memberships(piece, s->reading->arena, &source.memberships);
        }
        source.size += s->filled;
        scan_feed(source.scan, piece);
        if (tap)
            tap->feed(tapped, piece);
    } while (fill(s, PIECE));
    if (tap)
        tap->end(tapped);
    scan_end(source.scan);
    vec_push(&s->reading->sources, source);
    vec_free(&converted);
    if (encoding)
        iconv_close(converter);
}

static la_ssize_t hand_over(struct archive *archive, void *stream, const void **data)
{
    (void)archive;
    struct stream *s = stream;
    if (s->is_head_taken)
        fill(s, PIECE);
    s->is_head_taken = true;
    *data = s->buffer;
    return (la_ssize_t)s->filled;
}

/* NOLINTBEGIN(misc-no-recursion): DEEPEST bounds it. */
static bool read_stream(struct stream *s);

/* A compressed file is an archive whose one member has no name. */
static void read_member(struct stream *s, struct archive *archive, struct archive_entry *entry)
{
    struct stream member = {s->reading, s->name, .archive = archive, .growth = s->growth,
                            .depth = s->depth + 1};
    if (libarchive.format(archive) != ARCHIVE_FORMAT_RAW) {
        const char *name = libarchive.entry_pathname(entry);
        name = name ? name + (text_starts(text_of(name), "./") ? 2 : 0) : "?";
        char *path = arena_text(s->reading->arena, "%s/%s", s->name, name);
        for (char *at = path + strlen(s->name); (at = strchr(at, '\\'));)
            *at = '/';
        if (libarchive.entry_filetype(entry) != AE_IFREG || kind_of_file(path) != INPUT_LOG)
            return;
        member.name = path;
    }
    read_stream(&member);
    if (member.damage && !s->growth->is_too_much)
        add_loss(&s->reading->findings, member.name, UNKNOWN_COUNT, "faults in the rest of it are missed",
                 "%s", member.damage);
}

static void read_archive(struct stream *s)
{
    if (s->depth == DEEPEST || !libarchive_load()) {
        s->damage = s->depth ? "it is packed too many times over: unpack it first"
                             : "it is packed, and " LIBARCHIVE_FILE
                               " is missing: install libarchive, or unpack it";
        return;
    }
    locale_t before = libarchive_names_begin();
    struct archive *archive = libarchive_reader(compression_of((struct text){s->buffer, s->filled}));
    if (!s->depth)
        s->growth->outermost = archive;
    libarchive.read_support_format_raw(archive);
    libarchive.read_support_format_empty(archive);
    int status = libarchive.read_open(archive, s, NULL, hand_over, NULL);
    if (libarchive.filter_count(archive) > 1 && libarchive.error_string(archive))
        status = ARCHIVE_FATAL; /* Damage in the first block would pass for an empty file. */
    struct archive_entry *entry = NULL;
    size_t members = 0;
    while ((status == ARCHIVE_OK || status == ARCHIVE_WARN) && members++ < MOST_MEMBERS) {
        size_t losses = s->reading->findings.losses.count;
        status = libarchive.read_next_header(archive, &entry);
        if (status == ARCHIVE_OK || status == ARCHIVE_WARN)
            read_member(s, archive, entry);
        if (libarchive.format(archive) == ARCHIVE_FORMAT_RAW && s->reading->findings.losses.count > losses)
            status = ARCHIVE_EOF; /* Its member has told of the damage. */
        bool is_whole_file =
            libarchive.format(archive) == ARCHIVE_FORMAT_RAW; /* No next one needs reaching. */
        if (!growth_add(s->growth, ENTRY_COST) || (status >= ARCHIVE_WARN && status != ARCHIVE_EOF &&
                                                   !is_whole_file && !growth_skip(s->growth, archive, entry)))
            status = ARCHIVE_FATAL;
    }
    if (status == ARCHIVE_EOF && libarchive.filter_count(archive) > 1 &&
        !libarchive.filter_bytes(archive, -1))
        status = ARCHIVE_FATAL; /* libarchive takes a damaged gzip header for the end. */
    if (status != ARCHIVE_EOF && !s->damage)
        s->damage = members > MOST_MEMBERS
                        ? arena_text(s->reading->arena, "it has more than %d members", MOST_MEMBERS)
                        : archive_damage(s, archive);
    libarchive.read_free(archive);
    libarchive_names_end(before);
}

/* False if it is neither text nor packed. */
static bool read_stream(struct stream *s)
{
    s->buffer = resize(NULL, HEAD, 1);
    struct text head = {s->buffer, fill(s, HEAD)};
    bool is_known = true;
    if (is_packed(head))
        read_archive(s);
    else if (has_at(head, 0, "7z\xBC\xAF") || has_at(head, 0, "Rar!\x1A"))
        s->damage = "it is a 7z or rar archive: unpack it first";
    else if (!is_text(head))
        is_known = false;
    else if (head.size)
        read_text(s);
    free(s->buffer);
    return is_known;
}
/* NOLINTEND(misc-no-recursion) */

void read_input(struct reading *reading)
{
    struct input_file *file = reading->file;
    bool is_stdin = reading->is_named && strcmp(file->path, "-") == 0;
    struct stream s = {reading, file->name, .fd = STDIN_FILENO};
    if (!is_stdin)
        s = (struct stream){reading, file->path, .fd = open(file->path, O_RDONLY | O_CLOEXEC)};
    struct growth growth = {0};
    s.growth = &growth;
    if (s.fd < 0) {
        reading->failure = arena_text(reading->arena, "%m");
        return;
    }
    bool is_known = read_stream(&s);
    if (!is_stdin)
        close(s.fd);
    if (file->kind == INPUT_LOG && (!is_known || s.is_head_taken))
        file->kind = INPUT_OTHER;
    if (!is_known && reading->is_named && file->kind == INPUT_DUMP)
        add_note(&reading->findings, "%s is a dump, not a log. Convert it with msaicerr -d.", s.name);
    else if (!is_known && reading->is_named && file->kind == INPUT_OTHER)
        add_note(&reading->findings,
                 "%s is neither text nor a tar, zip, gzip, zstd, xz or bzip2 file, and was left out.",
                 s.name);
    if (s.damage && !reading->sources.count)
        reading->failure = s.damage;
    else if (s.damage)
        add_loss(&reading->findings, s.name, UNKNOWN_COUNT, "faults in the rest of it are missed", "%s",
                 s.damage);
}
