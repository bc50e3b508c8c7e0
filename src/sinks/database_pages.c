#include "sinks/database_pages.h"

#include "base/file.h"
#include "base/number.h"

#include <endian.h>
#include <errno.h>
#include <unistd.h>

/* Offsets in the file's header. */
enum {
    AT_PAGE_SIZE = 16,
    AT_RESERVED = 20,
    AT_CHANGE_COUNT = 24,
    AT_PAGE_COUNT = 28,
    AT_SCHEMA_FORMAT = 44,
    AT_VACUUM_ROOT = 52,
    AT_VALID_FOR = 92,
    FILE_HEADER = 100
};

enum { INTERIOR_PAGE = 5, INTERIOR_HEADER = 12, LEAF_PAGE = 13, LEAF_HEADER = 8 };
enum { SERIAL_NULL, SERIAL_REAL = 7, SERIAL_ZERO, SERIAL_TEXT = 13 };
enum { LONGEST_VARINT = 9, LONGEST_NUMBER = 20, LOCK_BYTE = 1 << 30, WRITE_SIZE = 1 << 18 };

static uint32_t get_big(const uint8_t *from, unsigned size)
{
    uint32_t value = 0;
    for (unsigned i = 0; i < size; i++)
        value = value << 8 | from[i];
    return value;
}

static uint8_t *put_big(uint8_t *out, uint32_t value, unsigned size)
{
    for (unsigned i = 0; i < size; i++)
        out[i] = value >> 8 * (size - 1 - i);
    return out + size;
}

/* Below 2^56. */
static uint8_t *put_varint(uint8_t *out, uint64_t value)
{
    for (unsigned shift = (63 - __builtin_clzll(value | 1)) / 7 * 7; shift; shift -= 7)
        *out++ = 0x80 | value >> shift;
    *out++ = value & 0x7F;
    return out;
}

static void write_at(struct table_pages *pages, uint64_t offset, const void *data, size_t size)
{
    if (!pages->error)
        pages->error =
            lseek(pages->fd, (off_t)offset, SEEK_SET) < 0 ? -errno : write_whole(pages->fd, data, size);
}

static void flush(struct table_pages *pages)
{
    write_at(pages, (uint64_t)pages->page_count * pages->page_size - pages->unwritten.count,
             pages->unwritten.items, pages->unwritten.count);
    pages->unwritten.count = 0;
}

static uint8_t *add_cell(struct table_pages *pages, size_t header, size_t size)
{
    pages->content_start -= size;
    put_big(pages->page + header + 2 * (size_t)pages->cell_count++, pages->content_start, 2);
    return pages->page + pages->content_start;
}

/* The root has its place already. Any other page goes to the file's end, and joins `children`. */
static void end_page(struct table_pages *pages, uint8_t type, int64_t last_rowid, bool is_root)
{
    pages->page[0] = type;
    put_big(put_big(pages->page + 3, pages->cell_count, 2), pages->content_start, 2);
    if (is_root) {
        write_at(pages, (uint64_t)(pages->root - 1) * pages->page_size, pages->page, pages->page_size);
    } else {
        bool is_lock_page = pages->page_count == LOCK_BYTE / pages->page_size; /* It stays unused. */
        if (is_lock_page || pages->unwritten.count >= WRITE_SIZE)
            flush(pages);
        pages->page_count += 1 + is_lock_page;
        vec_append(&pages->unwritten, pages->page, pages->page_size);
        vec_push(&pages->children, {pages->page_count, last_rowid});
    }
    memset(pages->page, 0, pages->page_size);
    pages->cell_count = 0;
    pages->content_start = pages->page_size;
}

bool pages_begin(struct table_pages *pages, int fd, uint32_t root, const enum affinity *affinities,
                 size_t width)
{
    uint8_t header[FILE_HEADER];
    if (width > MAX_PAGED_COLUMNS || root < 2 || pread(fd, header, sizeof header, 0) != sizeof header)
        return false;
    /* In a page of 4 KiB, the longest row needs no overflow page. */
    uint32_t page_size = get_big(header + AT_PAGE_SIZE, 2);
    if (page_size < 4096 || header[AT_RESERVED] || get_big(header + AT_SCHEMA_FORMAT, 4) != 4 ||
        get_big(header + AT_VACUUM_ROOT, 4))
        return false;
    *pages = (struct table_pages){.fd = fd,
                                  .page_size = page_size,
                                  .root = root,
                                  .page_count = get_big(header + AT_PAGE_COUNT, 4),
                                  .change_count = get_big(header + AT_CHANGE_COUNT, 4),
                                  .width = width,
                                  .affinities = affinities,
                                  .page = zeroed(page_size, 1),
                                  .content_start = page_size};
    return true;
}

/* Each of these sets the serial type, and may write 8 bytes whatever it keeps. */
static inline uint8_t *put_integer(uint8_t *out, int64_t value, uint8_t *serial)
{
    static const uint8_t serials[] = {1, 2, 3, 4, 5, 5, 6, 6}, sizes[] = {1, 2, 3, 4, 6, 6, 8, 8};
    if (value == 0 || value == 1) {
        *serial = SERIAL_ZERO + value;
        return out;
    }
    unsigned top_byte = (63 - __builtin_clrsbll(value)) / 8;
    uint64_t big = htobe64((uint64_t)value << (64 - 8 * sizes[top_byte]));
    memcpy(out, &big, sizeof big);
    *serial = serials[top_byte];
    return out + sizes[top_byte];
}

static inline uint8_t *put_real(uint8_t *out, double value, uint8_t *serial)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = htobe64(bits);
    *serial = SERIAL_REAL;
    return mempcpy(out, &bits, sizeof bits);
}

/* Converted as SQLite does for the column. Null if that is left to it. */
static inline uint8_t *put_value(uint8_t *out, struct value value, enum affinity affinity, uint8_t *serial)
{
    *serial = SERIAL_NULL;
    if (value.kind == VALUE_INTEGER && affinity == AFFINITY_NUMERIC)
        return put_integer(out, value.integer, serial);
    if (affinity == AFFINITY_ROWID)
        return value.kind == VALUE_INTEGER ? out : NULL;
    if (value.kind == VALUE_NULL)
        return out;
    if (value.kind == VALUE_INTEGER && affinity == AFFINITY_TEXT) {
        uint8_t *end = (uint8_t *)put_signed((char *)out, value.integer);
        *serial = SERIAL_TEXT + 2 * (end - out);
        return end;
    }
    if (value.kind == VALUE_INTEGER)
        return put_real(out, (double)value.integer, serial);
    if (value.kind == VALUE_TEXT || affinity == AFFINITY_TEXT)
        return NULL;
    bool is_whole = value.real > -0x1p63 && value.real < 0x1p63 && value.real == (double)(int64_t)value.real;
    return is_whole && affinity == AFFINITY_NUMERIC ? put_integer(out, (int64_t)value.real, serial)
                                                    : put_real(out, value.real, serial);
}

bool pages_add(struct table_pages *pages, const struct value *values)
{
    uint8_t record[1 + MAX_PAGED_COLUMNS * (1 + LONGEST_NUMBER) + NUMBER_ROOM];
    uint8_t *end = record + 1 + pages->width;
    record[0] = 1 + pages->width;
    int64_t rowid = pages->rowid + 1;
    for (size_t i = 0; i < pages->width; i++) {
        end = put_value(end, values[i], pages->affinities[i], &record[1 + i]);
        if (!end)
            return false;
        if (pages->affinities[i] == AFFINITY_ROWID)
            rowid = values[i].integer;
    }
    if ((pages->cell_count && rowid <= pages->rowid) || (uint64_t)rowid >> 56)
        return false;

    uint8_t lead[2 * LONGEST_VARINT];
    size_t size = end - record, lead_size = put_varint(put_varint(lead, size), rowid) - lead;
    if (LEAF_HEADER + 2 * ((size_t)pages->cell_count + 1) + lead_size + size > pages->content_start)
        end_page(pages, LEAF_PAGE, pages->rowid, false);
    memcpy(mempcpy(add_cell(pages, LEAF_HEADER, lead_size + size), lead, lead_size), record, size);
    pages->rowid = rowid;
    return true;
}

/* Replaces `children` by their parents, or by nothing once the root is written. They are shared evenly, since
 * a page needs at least two. */
static void add_level(struct table_pages *pages)
{
    struct child_page *children = pages->children.items;
    size_t count = pages->children.count,
           most = (pages->page_size - INTERIOR_HEADER) / (2 + 4 + LONGEST_VARINT);
    size_t parents = (count + most - 1) / most;
    pages->children.items = NULL;
    pages->children.count = pages->children.room = 0;
    for (size_t parent = 0; parent < parents; parent++) {
        const struct child_page *child = children + count * parent / parents,
                                *last = children + count * (parent + 1) / parents - 1;
        for (; child < last; child++) {
            uint8_t cell[4 + LONGEST_VARINT];
            size_t size = put_varint(put_big(cell, child->number, 4), child->last_rowid) - cell;
            memcpy(add_cell(pages, INTERIOR_HEADER, size), cell, size);
        }
        put_big(pages->page + LEAF_HEADER, last->number, 4);
        end_page(pages, INTERIOR_PAGE, last->last_rowid, parents == 1);
    }
    free(children);
}

int pages_finish(struct table_pages *pages)
{
    end_page(pages, LEAF_PAGE, pages->rowid, !pages->children.count);
    while (pages->children.count)
        add_level(pages);
    flush(pages);
    uint8_t counts[8];
    put_big(put_big(counts, pages->change_count + 1, 4), pages->page_count, 4);
    write_at(pages, AT_CHANGE_COUNT, counts, sizeof counts);
    write_at(pages, AT_VALID_FOR, counts, 4);
    free(pages->page);
    vec_free(&pages->unwritten);
    return pages->error;
}
