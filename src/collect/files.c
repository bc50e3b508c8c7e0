#include "collect/files.h"

#include "base/plain.h"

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
    bool written = write_whole(fd, text, size) == 0;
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

void print_json_text(FILE *out, const char *text)
{
    fputc('"', out);
    for (const unsigned char *at = (const unsigned char *)text, *end = at + strlen(text); at < end;) {
        size_t length = utf8_character_size(at, (size_t)(end - at));
        if (*at < ' ' || *at == '"' || *at == '\\')
            fprintf(out, "\\u%04x", *at);
        else if (length)
            fwrite(at, 1, length, out);
        else
            fputc('?', out);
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
