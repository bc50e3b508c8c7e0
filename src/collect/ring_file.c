#include "collect/ring_file.h"

#include "collect/clock.h"
#include "collect/files.h"
#include "collect/names_file.h"

#include <fcntl.h>
#include <glob.h>
#include <linux/magic.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { SMALLEST_PAGE = 4096, XFS_MAGIC = 0x58465342 };
/* A pool takes at most this fraction of a place's free space; data loaders need /dev/shm too. */
enum { SHARE_OF_PLACE = 4, FEWEST_BLOCKS = 4 * RING_RESERVE };

static const char *const places[] = {"/dev/shm", "/tmp"};
enum { PLACE_COUNT = sizeof places / sizeof *places };

static bool name_file(char path[PATH_MAX], const char *place, const char *capture)
{
    return format_path(path, "%s/cairn-%s.rings", place, basename(capture));
}

static bool name_names(char names[PATH_MAX], const char *path)
{
    return format_path(names, "%s.names", path);
}

/* The names go first: only ring files are looked for. */
static void remove_files(const char *path)
{
    char names[PATH_MAX];
    if (name_names(names, path))
        unlink(names);
    unlink(path);
}

/* How many blocks may lie there. Only file systems that are local and that keep allocated space will do:
 * elsewhere a store may block or fault. */
static uint64_t room_in(const char *place)
{
    struct statfs system;
    struct rlimit limit;
    if (statfs(place, &system) != 0 || getrlimit(RLIMIT_FSIZE, &limit) != 0 ||
        limit.rlim_cur < sizeof(struct ring_pool))
        return 0;
    bool is_local = system.f_type == TMPFS_MAGIC || system.f_type == EXT4_SUPER_MAGIC ||
                    system.f_type == XFS_MAGIC || system.f_type == OVERLAYFS_SUPER_MAGIC;
    return is_local ? system.f_bavail * (uint64_t)system.f_bsize / SHARE_OF_PLACE / RING_BLOCK_SIZE : 0;
}

static size_t size_with(uint32_t blocks)
{
    return offsetof(struct ring_pool, blocks) + (size_t)blocks * RING_BLOCK_SIZE;
}

static struct ring_pool *map(void *address, int fd, int protection)
{
    int flags =
        (fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE : MAP_SHARED) | (address ? MAP_FIXED : 0);
    void *memory = mmap(address, sizeof(struct ring_pool), protection, flags, fd, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

static void create_in(struct ring_file *file, const char *place, const char *capture)
{
    file->block_limit = room_in(place);
    if (file->block_limit < FEWEST_BLOCKS || !name_file(file->path, place, capture))
        return;
    file->fd = open(file->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file->fd < 0)
        return;
    /* This kind of lock ends with the process and is not inherited, so it tells whether the owner lives. */
    struct flock lock = {.l_type = F_WRLCK};
    if (fcntl(file->fd, F_SETLK, &lock) == 0 && posix_fallocate(file->fd, 0, (off_t)size_with(0)) == 0)
        file->pool = map(NULL, file->fd, PROT_READ | PROT_WRITE);
    if (!file->pool)
        ring_file_close(file, true);
}

static bool supply(void *context, uint32_t block)
{
    struct ring_file *file = context;
    /* A store into a hole of a full file system raises SIGBUS, so the space is claimed first. */
    if (file->fd >= 0 && (block >= file->block_limit ||
                          posix_fallocate(file->fd, (off_t)size_with(block), RING_BLOCK_SIZE) != 0))
        return false;
    volatile char *bytes = (volatile char *)&file->pool->blocks[block];
    for (size_t at = 0; at < RING_BLOCK_SIZE; at += SMALLEST_PAGE)
        bytes[at] = 0;
    return true;
}

static void keep_names(struct ring_file *file)
{
    char path[PATH_MAX];
    int fd = name_names(path, file->path) ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;
    if (fd < 0)
        file->pool->names_are_broken = true;
    else
        names_file_start(fd, &file->pool->names_are_broken);
}

bool ring_file_create(struct ring_file *file, const char *capture)
{
    *file = (struct ring_file){.fd = -1};
    for (int i = 0; capture && i < PLACE_COUNT && !file->pool; i++)
        create_in(file, places[i], capture);
    if (!file->pool)
        file->pool = map(NULL, -1, PROT_READ | PROT_WRITE);
    if (!file->pool)
        return false;
    file->pool->version = RING_VERSION;
    file->pool->alive_ns = clock_ns(CLOCK_REALTIME);
    format_path(file->pool->capture, "%s", capture ? capture : "");
    if (file->fd >= 0)
        keep_names(file);
    memcpy(file->pool->magic, RING_MAGIC, sizeof file->pool->magic);
    ring_start(file->pool, supply, file);
    ring_keep_free(file->pool, RING_RESERVE);
    return true;
}

/* A thread may be in the middle of a record. Untouched memory at the same address keeps it safe. */
void ring_pool_free(struct ring_pool *pool)
{
    map(pool, -1, PROT_READ | PROT_WRITE);
}

void ring_file_close(struct ring_file *file, bool remove)
{
    if (file->pool && file->fd >= 0)
        names_file_stop(!remove);
    if (file->pool && !file->is_lent)
        ring_pool_free(file->pool);
    if (file->fd >= 0) {
        if (remove)
            remove_files(file->path);
        close(file->fd);
    }
    file->pool = NULL;
    file->fd = -1;
}

static void map_remains(struct ring_remains *remains, const struct stat *status)
{
    size_t size = (size_t)status->st_size;
    struct ring_pool *pool = size >= size_with(0) ? map(NULL, remains->fd, PROT_READ) : NULL;
    remains->last_alive = status->st_mtime;
    remains->is_blank = !size || (pool && !pool->magic[0] && size == size_with(0));
    if (pool && memcmp(pool->magic, RING_MAGIC, sizeof pool->magic) == 0 && pool->version == RING_VERSION &&
        pool->block_count <= RING_BLOCK_LIMIT && size_with(pool->block_count) <= size) {
        remains->pool = pool;
        remains->last_alive = (time_t)(pool->alive_ns / NS_PER_SECOND);
    } else if (pool) {
        munmap(pool, sizeof *pool);
    }
}

enum ring_owner ring_remains_open(struct ring_remains *remains, const char *path, uid_t user, bool alone)
{
    *remains = (struct ring_remains){.fd = -1};
    if (format_path(remains->path, "%s", path) && name_names(remains->names_path, path))
        remains->fd = open(path, (alone ? O_RDWR : O_RDONLY) | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (remains->fd < 0)
        return RING_OWNER_FINISHED;
    struct stat status;
    bool is_locked = fcntl(remains->fd, F_SETLK, &(struct flock){.l_type = alone ? F_WRLCK : F_RDLCK}) == 0;
    bool counts = fstat(remains->fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink &&
                  (status.st_uid == user || status.st_uid == geteuid());
    if (counts && is_locked) {
        map_remains(remains, &status);
        return RING_OWNER_DIED;
    }
    close(remains->fd);
    return counts ? RING_OWNER_RUNNING : RING_OWNER_FINISHED;
}

enum ring_owner ring_remains_find(struct ring_remains *remains, const char *capture, uid_t user, bool alone)
{
    enum ring_owner owner = RING_OWNER_FINISHED;
    char path[PATH_MAX];
    for (int i = 0; i < PLACE_COUNT && owner == RING_OWNER_FINISHED; i++)
        if (name_file(path, places[i], capture))
            owner = ring_remains_open(remains, path, user, alone);
    return owner;
}

void ring_remains_close(struct ring_remains *remains, bool remove)
{
    if (remains->pool)
        munmap((void *)remains->pool, sizeof *remains->pool);
    if (remove)
        remove_files(remains->path);
    close(remains->fd);
}

void ring_files_each(void (*visit)(const char *path))
{
    for (int i = 0; i < PLACE_COUNT; i++) {
        char pattern[PATH_MAX];
        glob_t found = {0};
        if (name_file(pattern, places[i], "PROF_*") && glob(pattern, GLOB_NOSORT, NULL, &found) == 0)
            for (size_t at = 0; at < found.gl_pathc; at++)
                visit(found.gl_pathv[at]);
        globfree(&found);
    }
}
