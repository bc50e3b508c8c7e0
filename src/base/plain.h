/* What the collector shares with the programs. Nothing here allocates, so nothing can end the application. */
#pragma once

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Returns 0 or a negative errno, and leaves errno set. Part of the bytes may have been written. */
static inline int write_whole(int fd, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t put = write(fd, (const char *)data + done, size - done);
        if (put < 0 && errno != EINTR)
            return -errno;
        done += put > 0 ? (size_t)put : 0;
    }
    return 0;
}

/* Like mkdir -p. Returns 0 or a negative errno, and leaves errno set. */
static inline int make_directories(const char *path, mode_t mode)
{
    char partial[PATH_MAX + 1];
    if ((size_t)snprintf(partial, sizeof partial, "%s/", path) >= sizeof partial) {
        errno = ENAMETOOLONG;
        return -ENAMETOOLONG;
    }
    for (char *slash = partial; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (access(partial, F_OK) != 0 && mkdir(partial, mode) != 0 && errno != EEXIST)
            return -errno;
    }
    return 0;
}

/* 0 unless a character of RFC 3629 starts here. glibc's converters also let through codes above U+10FFFF. */
static inline size_t utf8_character_size(const unsigned char *at, size_t left)
{
    if (*at < 0x80)
        return *at != 0;
    size_t size = *at < 0xC2 ? 0 : *at < 0xE0 ? 2 : *at < 0xF0 ? 3 : *at < 0xF5 ? 4 : 0;
    unsigned low = *at == 0xE0 ? 0xA0 : *at == 0xF0 ? 0x90 : 0x80;
    unsigned high = *at == 0xED ? 0x9F : *at == 0xF4 ? 0x8F : 0xBF;
    for (size_t i = 1; i < size; i++, low = 0x80, high = 0xBF)
        if (i >= left || at[i] < low || at[i] > high)
            return 0;
    return size;
}
