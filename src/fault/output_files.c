#include "fault/output_files.h"

#include "base/file.h"
#include "base/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

static bool is_taken(const char *root, const char *name, const char *suffix)
{
    char *path = formatted("%s/%s%s", root, name, suffix);
    bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

char *free_output_name(const struct staging *staging)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now); /* The clock of the staging's second. */
    for (long millisecond = now.tv_nsec / 1000000;; millisecond++) {
        char *name = formatted("asys_output_%s%03ld", staging->stamp, millisecond);
        if (!is_taken(staging->root, name, "") && !is_taken(staging->root, name, ".tar.gz"))
            return name;
        free(name);
    }
}

/* copy_file_range() shares blocks where it can. It fails between file systems, and then does not tell which
 * side is at fault. */
int copy_bytes(int from, int to, uint64_t size, uint64_t *copied)
{
    enum { STEP = 16 << 20, BUFFER = 256 << 10 };
    off_t done = 0, end = (off_t)size;
    for (ssize_t got;
         done < end && (got = copy_file_range(from, &done, to, NULL, MIN(end - done, STEP), 0)) > 0;)
        progress_add(got);
    char *buffer = resize(NULL, BUFFER, 1);
    int error = 0;
    for (ssize_t got;
         !error && done < end && (got = read_at(from, buffer, MIN(end - done, BUFFER), done)) > 0;
         done += got) {
        error = write_whole(to, buffer, got);
        progress_add(got);
    }
    free(buffer);
    *copied = done;
    return error;
}

int copy_file(const char *from, const char *to)
{
    int source = open_regular(from);
    if (source < 0)
        return source;
    uint64_t size = lseek(source, 0, SEEK_END), copied = 0;
    int copy = open(to, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0640);
    int error = copy < 0 ? -errno : copy_bytes(source, copy, size, &copied);
    if (copy >= 0 && close(copy) != 0 && !error)
        error = -errno;
    close(source);
    return !error && copied < size ? -EIO : error;
}
