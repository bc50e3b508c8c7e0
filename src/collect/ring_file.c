#include "collect/ring_file.h"

#include "collect/files.h"

#include <fcntl.h>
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

bool ring_file_create(struct ring_file *file, const char *capture)
{
    *file = (struct ring_file){.fd = -1};
    for (int i = 0; i < PLACE_COUNT && !file->pool; i++)
        create_in(file, places[i], capture);
    if (!file->pool)
        file->pool = map(NULL, -1, PROT_READ | PROT_WRITE);
    if (!file->pool)
        return false;
    memcpy(file->pool->magic, RING_MAGIC, sizeof file->pool->magic);
    file->pool->version = RING_VERSION;
    ring_start(file->pool, supply, file);
    ring_keep_free(file->pool, RING_RESERVE);
    return true;
}

void ring_file_close(struct ring_file *file, bool remove)
{
    /* A thread may be in the middle of a record. Untouched memory at the same address keeps it safe. */
    if (file->pool)
        map(file->pool, -1, PROT_READ | PROT_WRITE);
    if (file->fd >= 0) {
        if (remove)
            unlink(file->path);
        close(file->fd);
    }
    file->pool = NULL;
    file->fd = -1;
}

static void count_record(void *leftovers, const struct ring_entry *entry, const void *record)
{
    (void)record;
    ((struct ring_leftovers *)leftovers)->unsaved[entry->kind]++;
}

static void count_leftovers(int fd, size_t size, struct ring_leftovers *leftovers)
{
    struct ring_pool *pool = size >= size_with(0) ? map(NULL, fd, PROT_READ) : NULL;
    if (!pool)
        return;
    if (memcmp(pool->magic, RING_MAGIC, sizeof pool->magic) == 0 && pool->version == RING_VERSION &&
        pool->block_count <= RING_BLOCK_LIMIT && size_with(pool->block_count) <= size) {
        ring_read_leftovers(pool, pool->block_count, count_record, leftovers);
        for (int kind = 0; kind < RECORD_KINDS; kind++)
            leftovers->dropped[kind] = pool->dropped[kind];
    }
    munmap(pool, sizeof *pool);
}

enum ring_owner ring_file_reap(const char *capture, struct ring_leftovers *leftovers)
{
    *leftovers = (struct ring_leftovers){0};
    enum ring_owner owner = RING_OWNER_FINISHED;
    for (int i = 0; i < PLACE_COUNT && owner == RING_OWNER_FINISHED; i++) {
        char path[PATH_MAX];
        int fd = name_file(path, places[i], capture)
                     ? open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)
                     : -1;
        if (fd < 0)
            continue;
        struct stat status;
        struct flock lock = {.l_type = F_RDLCK};
        if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid())
            owner = fcntl(fd, F_SETLK, &lock) == 0 ? RING_OWNER_DIED : RING_OWNER_RUNNING;
        if (owner == RING_OWNER_DIED) {
            count_leftovers(fd, (size_t)status.st_size, leftovers);
            unlink(path);
        }
        close(fd);
    }
    return owner;
}
