#include "capture/torch_reader.h"

#include "base/file.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WINDOW = 128 << 10, HEAD = sizeof(struct torch_tlv), MAX_TYPE = 15, MAX_RECORD = 64 << 20 };

void torch_reader_open(struct torch_reader *reader, const struct torch_directory *directory, const char *file,
                       const char *effect, struct findings *findings)
{
    *reader = (struct torch_reader){.file = file, .effect = effect, .findings = findings, .fd = -1};
    if (!directory->framework)
        return;
    char *path = formatted("%s/%s", directory->framework, file);
    reader->fd = open_regular(path);
    free(path);
    struct stat status;
    if (reader->fd >= 0 && fstat(reader->fd, &status) == 0)
        reader->size = status.st_size;
    else if (reader->fd != -ENOENT)
        reader->error = reader->fd < 0 ? -reader->fd : errno;
}

void torch_reader_close(struct torch_reader *reader)
{
    char *file = formatted("FRAMEWORK/%s", reader->file);
    struct findings *findings = reader->findings;
    if (reader->error)
        add_loss(findings, file, UNKNOWN_COUNT, reader->effect, "cannot be read: %s",
                 strerror(reader->error));
    else if (reader->fd >= 0 && !reader->size) /* torch_npu makes a file only when it has a record for it. */
        add_loss(findings, file, UNKNOWN_COUNT, reader->effect,
                 "is empty, as after a kill or on a full disk");
    if (reader->skipped)
        add_loss(findings, file, UNKNOWN_COUNT, reader->effect, "has %llu bytes that are no records",
                 (unsigned long long)reader->skipped);
    if (reader->cut && !reader->error)
        add_loss(findings, file, UNKNOWN_COUNT, reader->effect,
                 "is cut short: its last %llu bytes are no whole record", (unsigned long long)reader->cut);
    add_loss(findings, file, reader->malformed, reader->effect,
             "has records that fit no release of torch_npu");
    add_loss(findings, file, reader->untimely, reader->effect, "has records with impossible times");
    free(file);
    if (reader->fd >= 0)
        close(reader->fd);
    vec_free(&reader->window);
}

static uint64_t left(const struct torch_reader *reader)
{
    return reader->size - reader->offset - reader->at;
}

static bool refill(struct torch_reader *reader, size_t size)
{
    if (size > left(reader) || reader->error)
        return false;
    reader->offset += reader->at;
    reader->at = reader->window.count = 0;
    size_t wanted = MIN(size + WINDOW, left(reader));
    vec_reserve(&reader->window, wanted);
    ssize_t got = read_at(reader->fd, reader->window.items, wanted, reader->offset);
    reader->error = got < 0 ? (int)-got : (size_t)got < size ? EIO : 0;
    reader->window.count = MAX(got, 0);
    return !reader->error;
}

/* The next `size` bytes, or null. */
static inline const char *peek(struct torch_reader *reader, size_t size)
{
    return size <= reader->window.count - reader->at || refill(reader, size)
               ? reader->window.items + reader->at
               : NULL;
}

const void *torch_next_fixed(struct torch_reader *reader, size_t size)
{
    const char *record = peek(reader, size);
    if (record)
        reader->at += size;
    else
        reader->cut = left(reader);
    return record;
}

/* After damage, a header counts only if its record is small and another follows it or the file ends. */
static bool starts_record(struct torch_reader *reader, struct torch_tlv head, bool is_lost)
{
    if (reader->type ? head.type != reader->type : !head.type || head.type > MAX_TYPE)
        return false;
    if (!head.length || head.length > (is_lost ? WINDOW : MAX_RECORD) || head.length > left(reader) - HEAD)
        return false;
    if (!is_lost || left(reader) < (uint64_t)HEAD + head.length + HEAD)
        return true;
    const char *record = peek(reader, (size_t)HEAD + head.length + HEAD);
    return record && memcmp(record, record + HEAD + head.length, sizeof head.type) == 0;
}

bool torch_next_record(struct torch_reader *reader, void *fixed, size_t size, struct text *rest)
{
    uint64_t passed = 0;
    for (const char *record; (record = peek(reader, HEAD));) {
        struct torch_tlv head;
        memcpy(&head, record, HEAD);
        if (!starts_record(reader, head, passed > 0)) {
            if (reader->error)
                break;
            reader->at++;
            passed++;
            continue;
        }
        record = peek(reader, (size_t)HEAD + head.length);
        if (!record)
            break;
        reader->type = head.type;
        reader->skipped += passed;
        passed = 0;
        reader->at += HEAD + head.length;
        if (head.length < size) {
            reader->malformed++;
            continue;
        }
        memcpy(fixed, record + HEAD, size);
        *rest = (struct text){record + HEAD + size, head.length - size};
        return true;
    }
    reader->cut = passed + left(reader);
    return false;
}
