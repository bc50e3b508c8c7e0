#include "fault/log/header.h"

#include "base/number.h"

#include <ctype.h>
#include <time.h>

/* In `shape`, 0 stands for any digit. */
static bool has_shape(struct text text, size_t at, const char *shape)
{
    for (; *shape; shape++, at++)
        if (at >= text.size ||
            (*shape == '0' ? !isdigit((unsigned char)text.data[at]) : text.data[at] != *shape))
            return false;
    return true;
}

static int digits_at(struct text text, size_t at, size_t count)
{
    uint64_t value = 0;
    parse_unsigned((struct text){text.data + at, count}, &value);
    return (int)value;
}

size_t read_log_time(struct text text, int64_t *microseconds)
{
    static const char shape[] = "0000-00-00-00:00:00";
    if (!has_shape(text, 0, shape))
        return 0;
    struct tm date = {
        .tm_year = digits_at(text, 0, 4) - 1900,
        .tm_mon = digits_at(text, 5, 2) - 1,
        .tm_mday = digits_at(text, 8, 2),
        .tm_hour = digits_at(text, 11, 2),
        .tm_min = digits_at(text, 14, 2),
        .tm_sec = digits_at(text, 17, 2),
    };
    *microseconds = (int64_t)timegm(&date) * 1000000;
    size_t size = strlen(shape);
    for (int64_t unit = 1000; unit && has_shape(text, size, ".000"); unit /= 1000, size += 4)
        *microseconds += digits_at(text, size + 1, 3) * unit;
    return size;
}

bool read_plog_header(struct text line, struct plog_header *header)
{
    enum { LONGEST_LEVEL = 8, LONGEST_MODULE = 24, LONGEST_HEADER = 400 };
    if (!text_starts(line, "["))
        return false;
    struct text rest = {line.data + 1, line.size < LONGEST_HEADER ? line.size - 1 : LONGEST_HEADER};
    header->level = text_cut(&rest, ']');
    if (header->level.size > LONGEST_LEVEL || !text_starts(rest, " "))
        return false;
    text_cut(&rest, ' ');
    header->module = text_cut(&rest, '(');
    uint64_t pid;
    if (header->module.size > LONGEST_MODULE || !parse_unsigned(text_cut(&rest, ','), &pid) ||
        pid > UINT32_MAX)
        return false;
    header->pid = (int64_t)pid;
    /* A process's name may hold brackets itself. */
    while (rest.size) {
        text_cut(&rest, ')');
        if (!text_starts(rest, ":"))
            continue;
        text_cut(&rest, ':');
        header->time = (struct text){rest.data, read_log_time(rest, &header->microseconds)};
        if (header->time.size) {
            const char *end = rest.data + header->time.size;
            header->rest = (struct text){end, line.data + line.size - end};
            return true;
        }
    }
    return false;
}
