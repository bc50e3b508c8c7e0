#include "sinks/html/page.h"

#include "base/file.h"
#include "base/staging.h"

#include <errno.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

static const unsigned char style[] = {
#include "shell.css.inc"
};
static const unsigned char shell[] = {
#include "shell.js.inc"
};
static const unsigned char table[] = {
#include "table.js.inc"
};
static const unsigned char chart[] = {
#include "chart.js.inc"
};

#define OPENING \
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n" \
    "<meta name=\"generator\" content=\"Cairn\">\n"

enum { DUMP_FLAGS = JSON_COMPACT | JSON_REAL_PRECISION(6), TEXT_END = 200 };

/* In a script element only '<' can start markup, and in JSON it stands only inside strings. */
static const char less_than[] = "\\u003c";

static int write_piece(const char *data, size_t size, void *out)
{
    for (const char *found; (found = memchr(data, '<', size)); size -= found + 1 - data, data = found + 1) {
        fwrite(data, 1, found - data, out);
        fputs(less_than, out);
    }
    fwrite(data, 1, size, out);
    return 0;
}

static int measure_piece(const char *data, size_t size, void *total)
{
    for (size_t i = 0; i < size; i++)
        *(size_t *)total += data[i] == '<' ? strlen(less_than) : 1;
    return 0;
}

void page_write(FILE *out, const char *const *scripts, const json_t *data)
{
    fprintf(out,
            OPENING
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
            "style-src 'unsafe-inline'; script-src 'unsafe-inline'; base-uri 'none'; form-action 'none'\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<title>Cairn</title>\n<style>\n%s</style>\n<body>\n"
            "<noscript>This report needs JavaScript. Save it, and open it in a browser.</noscript>\n"
            "<script type=\"application/json\" id=\"data\">",
            (const char *)style);
    json_dump_callback(data, write_piece, out, DUMP_FLAGS);
    fprintf(out, "</script>\n<script>\n\"use strict\";\n%s%s%s", (const char *)shell, (const char *)table,
            (const char *)chart);
    for (; *scripts; scripts++)
        fputs(*scripts, out);
    fputs("</script>\n</body>\n</html>\n", out);
}

struct saving {
    void (*fill)(FILE *out, const void *context);
    const void *context;
    long size;
};

static int save(void *context, const char *path)
{
    struct saving *saving = context;
    FILE *out = fopen(path, "we");
    if (!out)
        return -errno;
    saving->fill(out, saving->context);
    int error = fflush(out) != 0 || ferror(out) ? -(errno ? errno : EIO) : 0;
    saving->size = ftell(out);
    return fclose(out) != 0 && !error ? -errno : error;
}

int page_save(const char *path, void (*fill)(FILE *out, const void *context), const void *context, long *size)
{
    struct saving saving = {fill, context, 0};
    int error = write_staged(path, save, &saving);
    *size = saving.size;
    return error;
}

static size_t character_start(struct text text, size_t at)
{
    while (at && (text.data[at] & 0xC0) == 0x80)
        at--;
    return at;
}

json_t *page_text(struct text text)
{
    json_t *string;
    if (text.size <= (size_t)2 * TEXT_END) {
        string = json_stringn(text.data, text.size);
    } else {
        size_t tail = character_start(text, text.size - TEXT_END);
        string = json_pack("s%+%+%", text.data, character_start(text, TEXT_END), "…", strlen("…"),
                           text.data + tail, text.size - tail);
    }
    return string ? string : json_string("(not UTF-8)");
}

json_t *page_number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

bool page_rows_add(struct page_rows *rows, json_t *row)
{
    size_t size = 1;
    json_dump_callback(row, measure_piece, &size, DUMP_FLAGS | JSON_ENCODE_ANY);
    if (size > rows->room) {
        rows->room = 0;
        json_decref(row);
        return false;
    }
    rows->room -= size;
    if (!rows->rows)
        rows->rows = json_array();
    json_array_append_new(rows->rows, row);
    return true;
}

json_t *page_rows_end(struct page_rows *rows, size_t total)
{
    return json_pack("{so sI}", "rows", rows->rows ? rows->rows : json_array(), "total", (json_int_t)total);
}

bool page_may_replace(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return true;
    int fd = S_ISREG(status.st_mode) ? open_regular(path) : -1;
    if (fd < 0)
        return false;
    char start[sizeof OPENING] = {0};
    ssize_t size = read_at(fd, start, sizeof start - 1, 0);
    close(fd);
    return size == 0 || strcmp(start, OPENING) == 0;
}
