#include "base/bulk_file.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

enum { BOUNDARY = 128 << 10, LONGEST_STEP = 32 << 20 };

struct bulk_file bulk_create(const char *path)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0640);
    return (struct bulk_file){.fd = fd, .error = fd < 0 ? -errno : 0};
}

/* Only a little ahead, so that a nearly full disk still takes what fits. The write reports a failure. */
static void reserve(struct bulk_file *file, uint64_t end)
{
    if (end <= file->reserved)
        return;
    file->reserved = end + MIN(file->written / 8, LONGEST_STEP);
    fallocate(file->fd, FALLOC_FL_KEEP_SIZE, (off_t)file->written, (off_t)(file->reserved - file->written));
}

void bulk_write(struct bulk_file *file, const char *data, size_t size)
{
    size_t held = file->tail.count, whole = (held + size) / BOUNDARY * BOUNDARY,
           taken = whole ? whole - held : 0;
    if (file->error)
        return;
    if (whole) {
        reserve(file, file->written + whole);
        ssize_t put = writev(file->fd, (struct iovec[]){{file->tail.items, held}, {(char *)data, taken}}, 2);
        size_t done = MAX(put, 0), of_tail = MIN(done, held);
        if (of_tail < held)
            file->error = write_whole(file->fd, file->tail.items + of_tail, held - of_tail);
        if (!file->error)
            file->error = write_whole(file->fd, data + (done - of_tail), taken - (done - of_tail));
        file->written += whole;
        file->tail.count = 0;
    }
    vec_append(&file->tail, data + taken, size - taken);
}

int bulk_close(struct bulk_file *file)
{
    if (!file->error)
        file->error = write_whole(file->fd, file->tail.items, file->tail.count);
    file->written += file->tail.count;
    if (!file->error && file->reserved > file->written && ftruncate(file->fd, (off_t)file->written) != 0)
        file->error = -errno;
    if (file->fd >= 0 && close(file->fd) != 0 && !file->error)
        file->error = -errno;
    vec_free(&file->tail);
    file->fd = -1;
    return file->error;
}
