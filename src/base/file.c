#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

int open_regular(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return -errno;
    struct stat status;
    int error = fstat(fd, &status)        ? errno
                : S_ISREG(status.st_mode) ? 0
                : S_ISDIR(status.st_mode) ? EISDIR
                                          : ESPIPE;
    if (error)
        close(fd);
    return error ? -error : fd;
}

ssize_t read_at(int fd, void *data, size_t size, uint64_t offset)
{
    size_t done = 0;
    while (done < size) {
        ssize_t got = pread(fd, (char *)data + done, size - done, (off_t)(offset + done));
        if (got < 0 && errno != EINTR)
            return -errno;
        if (got == 0)
            break;
        done += MAX(got, 0);
    }
    return (ssize_t)done;
}

int read_file(const char *path, size_t limit, bytes *content)
{
    int fd = open_regular(path);
    if (fd < 0)
        return fd;
    size_t size = lseek(fd, 0, SEEK_END);
    ssize_t got = -EFBIG;
    if (size <= limit) {
        vec_reserve(content, size + 1);
        got = read_at(fd, content->items + content->count, size, 0);
        content->count += MAX(got, 0);
        content->items[content->count] = '\0';
    }
    close(fd);
    return (int)MIN(got, 0);
}

/* Entries may be passed over while others go, so it lists again until a pass removes nothing. */
static int remove_at(int parent, const char *name)
{
    if (unlinkat(parent, name, 0) == 0)
        return 0;
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    for (bool removed = fd >= 0; removed; lseek(fd, 0, SEEK_SET)) {
        removed = false;
        _Alignas(struct dirent64) char list[512];
        for (long size; (size = syscall(SYS_getdents64, fd, list, sizeof list)) > 0;)
            for (const struct dirent64 *entry = (void *)list; (const char *)entry < list + size;
                 entry = (const void *)((const char *)entry + entry->d_reclen))
                if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
                    removed |= remove_at(fd, entry->d_name) == 0;
    }
    if (fd >= 0)
        close(fd);
    return unlinkat(parent, name, AT_REMOVEDIR) ? -errno : 0;
}

int remove_tree(const char *path)
{
    return remove_at(AT_FDCWD, path);
}
