#include "collect/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool format_path(char path[PATH_MAX], const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path, PATH_MAX, format, arguments);
    va_end(arguments);
    if (length >= 0 && length < PATH_MAX)
        return true;
    errno = ENAMETOOLONG;
    return false;
}

bool write_all(int fd, const void *bytes, size_t size)
{
    for (const char *at = bytes; size;) {
        ssize_t written = write(fd, at, size);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0) {
            at += written;
            size -= (size_t)written;
        }
    }
    return true;
}

static bool replace_file(const char *path, const char *text, size_t size)
{
    /* Readers find files by how their names start, so the temporary name starts otherwise. */
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    char temporary[PATH_MAX];
    if (!format_path(temporary, "%.*s.%s.new", (int)(name - path), path, name))
        return false;
    int fd = open(temporary, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, CAPTURE_FILE_MODE);
    if (fd < 0)
        return false;
    bool written = write_all(fd, text, size);
    if (close(fd) == 0 && written && rename(temporary, path) == 0)
        return true;
    int cause = errno;
    unlink(temporary);
    errno = cause;
    return false;
}

bool draft_open(struct draft *draft)
{
    *draft = (struct draft){0};
    draft->out = open_memstream(&draft->text, &draft->size);
    return draft->out != NULL;
}

bool draft_publish(struct draft *draft, const char *path)
{
    bool published = fclose(draft->out) == 0 && replace_file(path, draft->text, draft->size);
    int cause = errno;
    free(draft->text);
    errno = cause;
    return published;
}

bool mark_done(const char *path, size_t size, bool is_slice)
{
    char name[PATH_MAX];
    char text[80];
    int length =
        snprintf(text, sizeof text, "filesize:%zu\n%s", size, is_slice ? "starttime:0\nendtime  :0\n" : "");
    return format_path(name, "%s.done", path) && replace_file(name, text, (size_t)length);
}

/* The length of the well-formed sequence of two bytes or more at `at` (Unicode, table 3-7), else 0. */
static size_t utf8_length(const unsigned char *at)
{
    if (at[0] < 0xC2 || at[0] > 0xF4)
        return 0;
    size_t length = 2 + (at[0] >= 0xE0) + (at[0] >= 0xF0);
    for (size_t i = 1; i < length; i++)
        if ((at[i] & 0xC0) != 0x80)
            return 0;
    bool overlong = (at[0] == 0xE0 && at[1] < 0xA0) || (at[0] == 0xF0 && at[1] < 0x90);
    bool no_character = (at[0] == 0xED && at[1] >= 0xA0) || (at[0] == 0xF4 && at[1] >= 0x90);
    return overlong || no_character ? 0 : length;
}

void print_json_text(FILE *out, const char *text)
{
    fputc('"', out);
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        size_t length = utf8_length(at);
        if (length)
            fwrite(at, 1, length, out);
        else if (*at < ' ' || *at == '"' || *at == '\\')
            fprintf(out, "\\u%04x", *at);
        else
            fputc(*at < 0x80 ? *at : '?', out);
        at += length ? length : 1;
    }
    fputc('"', out);
}

void print_json_member(FILE *out, const char *key, const char *text)
{
    fprintf(out, "\"%s\":", key);
    print_json_text(out, text);
    fputc(',', out);
}
