#include "collect/host/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { PATH_SIZE = 128, PAGE = 4096 };

static bool make_room(struct proc_buffer *buffer, size_t used)
{
    if (buffer->capacity > used + PAGE)
        return true;
    size_t capacity = 2 * (used + PAGE);
    char *bytes = realloc(buffer->bytes, capacity);
    if (bytes)
        *buffer = (struct proc_buffer){bytes, capacity};
    return bytes != NULL;
}

struct text proc_read(struct proc_buffer *buffer, const char *format, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return text_of("");
    size_t size = 0;
    ssize_t got = 1;
    while (got > 0 && make_room(buffer, size)) {
        got = read(fd, buffer->bytes + size, buffer->capacity - size - 1);
        size += got > 0 ? (size_t)got : 0;
    }
    int cause = errno;
    close(fd);
    errno = cause;
    if (got != 0)
        return text_of("");
    buffer->bytes[size] = '\0';
    return (struct text){buffer->bytes, size};
}

uint64_t proc_number(struct text file, const char *label)
{
    const char *found = strstr(file.data, label);
    return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

struct proc_stat proc_read_stat(struct proc_buffer *buffer, pid_t process, pid_t thread)
{
    struct text line = thread ? proc_read(buffer, "/proc/%d/task/%d/stat", process, thread)
                              : proc_read(buffer, "/proc/%d/stat", process);
    char *open = line.size ? strchr(buffer->bytes, '(') : NULL, *close = open ? strrchr(open, ')') : NULL;
    if (!close)
        return (struct proc_stat){text_of(""), text_of("")};
    for (char *letter = open + 1; letter < close; letter++)
        if ((unsigned char)*letter <= ' ' || (unsigned char)*letter > '~' || strchr("()", *letter))
            *letter = '_';
    return (struct proc_stat){line, {open + 1, (size_t)(close - open - 1)}};
}

uint64_t proc_stat_field(struct proc_stat stat, int number)
{
    struct text rest = stat.line;
    while (--number)
        text_cut(&rest, ' ');
    return strtoull(rest.data, NULL, 10);
}

DIR *proc_list(pid_t process)
{
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "/proc/%d/task", process);
    return opendir(process ? path : "/proc");
}

pid_t proc_next(DIR *list)
{
    if (!list)
        return 0;
    for (const struct dirent *entry; (entry = readdir(list));) {
        pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
        if (id > 0)
            return id;
    }
    closedir(list);
    return 0;
}
