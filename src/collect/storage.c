/* The account is a small file beside the captures, read and written under a lock. It is not mapped, since a
 * full disk would then raise SIGBUS. It lasts while a process uses it; the next one counts the slices anew.
 */
#include "collect/storage.h"

#include "collect/ageing.h"
#include "collect/clock.h"
#include "collect/files.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

enum {
    CREDIT = 256 << 10,         /* What a process takes at once, to visit the account seldom. */
    CAPTURE_OVERHEAD = 1 << 19, /* Directories and metadata, for eight devices. */
    VITAL_ROOM = 1 << 20,
    DISK_RESERVE = 20 << 20,
    LEAST_ROOM = 8 << 20, /* Whoever filled the disk, the run keeps its last moments. */
    GENERATIONS = 16,
    LOOK_INTERVAL_NS = 10 * 1000 * 1000,
};

/* The bytes that are locked. Such locks end with their process, and a child does not inherit them. */
enum { TURN, PRESENCE };

struct account {
    uint64_t limit, used;
    uint64_t generation, in_generation;
};

static struct storage {
    pthread_mutex_t lock;
    bool is_joined;
    int fd; /* Without the file, `account` is this process's alone. */
    struct account account;
    uint64_t credit;
    uint64_t joined_count, joined_ns; /* One moment on the host clock and in epoch time. */
    uint64_t next_look_ns, next_ageing_ns;
    char output[PATH_MAX];
    char run_tag[RUN_TAG_LENGTH + 1];
} storage = {.lock = PTHREAD_MUTEX_INITIALIZER, .fd = -1};

static bool set_lock(int fd, int command, short type, off_t byte)
{
    struct flock lock = {.l_type = type, .l_start = byte, .l_len = 1};
    while (fcntl(fd, command, &lock) != 0)
        if (errno != EINTR)
            return false;
    return true;
}

static bool name_account(char path[PATH_MAX], const char *output, const char *run_tag)
{
    return format_path(path, "%s/.cairn-%s.storage", output, run_tag);
}

static int open_account(void)
{
    char path[PATH_MAX];
    while (name_account(path, storage.output, storage.run_tag)) {
        int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, CAPTURE_FILE_MODE);
        struct stat status;
        if (fd < 0 || !set_lock(fd, F_SETLKW, F_RDLCK, PRESENCE) || fstat(fd, &status) != 0 ||
            status.st_nlink)
            return fd;
        close(fd); /* Its last user has just removed it. */
    }
    return -1;
}

static void close_account(int fd, const char *output, const char *run_tag)
{
    char path[PATH_MAX];
    if (fd < 0)
        return;
    set_lock(fd, F_SETLK, F_UNLCK, PRESENCE);
    if (set_lock(fd, F_SETLK, F_WRLCK, PRESENCE) && name_account(path, output, run_tag))
        unlink(path);
    close(fd);
}

static void read_account(void)
{
    struct account account;
    if (pread(storage.fd, &account, sizeof account, 0) == sizeof account)
        storage.account = account;
}

static void begin_turn(void)
{
    set_lock(storage.fd, F_SETLKW, F_WRLCK, TURN);
    read_account();
}

static void end_turn(void)
{
    /* Only the first write needs space. If it fails, the copy in memory serves. */
    ssize_t written = pwrite(storage.fd, &storage.account, sizeof storage.account, 0);
    (void)written;
    set_lock(storage.fd, F_SETLK, F_UNLCK, TURN);
}

static uint64_t free_space(void)
{
    struct statvfs disk;
    /* Some network and FUSE file systems give no sizes. */
    return statvfs(storage.output, &disk) == 0 && disk.f_blocks ? (uint64_t)disk.f_bavail * disk.f_frsize
                                                                : UINT64_MAX / 2;
}

void storage_join(const struct settings *settings)
{
    struct account *account = &storage.account;
    pthread_mutex_lock(&storage.lock);
    snprintf(storage.output, sizeof storage.output, "%s", settings->output);
    memcpy(storage.run_tag, settings->run_tag, sizeof storage.run_tag);
    *account = (struct account){0};
    storage.credit = 0;
    storage.joined_count = host_clock_now();
    storage.joined_ns = clock_ns(CLOCK_REALTIME);
    storage.fd = open_account();
    begin_turn();
    if (!account->limit) {
        struct stock stock = ageing_take_stock(storage.output, storage.run_tag);
        uint64_t given = (uint64_t)settings->values[STORAGE_LIMIT] << 20;
        account->used = stock.bytes + stock.captures * CAPTURE_OVERHEAD;
        account->limit = given ? given : MAX((free_space() + stock.bytes) / 10 * 9, LEAST_ROOM);
    }
    account->used += CAPTURE_OVERHEAD;
    end_turn();
    storage.is_joined = true;
    pthread_mutex_unlock(&storage.lock);
}

void storage_leave(void)
{
    pthread_mutex_lock(&storage.lock);
    if (storage.is_joined) {
        begin_turn();
        storage.account.used -= MIN(storage.credit, storage.account.used);
        end_turn();
        close_account(storage.fd, storage.output, storage.run_tag);
    }
    storage.is_joined = false;
    storage.fd = -1;
    pthread_mutex_unlock(&storage.lock);
}

void storage_abandon(void)
{
    if (storage.fd >= 0)
        close(storage.fd);
    storage = (struct storage){.lock = PTHREAD_MUTEX_INITIALIZER, .fd = -1};
}

void storage_settle(const char *output, const char *run_tag, uint64_t limit_mb)
{
    struct stock stock = ageing_take_stock(output, run_tag);
    uint64_t used = stock.bytes + stock.captures * CAPTURE_OVERHEAD;
    if (used > limit_mb << 20)
        ageing_delete_oldest(output, run_tag, used - (limit_mb << 20), false);
}

void storage_tidy(const char *output, const char *run_tag)
{
    char path[PATH_MAX];
    if (name_account(path, output, run_tag))
        close_account(open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW), output, run_tag);
}

/* Frees a generation's worth beyond what is lacking, so that the slices are listed seldom. */
static void age(uint64_t lacking, uint64_t room)
{
    struct account *account = &storage.account;
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    if (now < storage.next_ageing_ns)
        return;
    uint64_t freed = ageing_delete_oldest(storage.output, storage.run_tag, lacking + room / GENERATIONS,
                                          room < account->limit);
    account->used -= MIN(freed, account->used);
    if (freed < lacking) {
        account->generation++;
        storage.next_ageing_ns = now + LOOK_INTERVAL_NS;
    }
}

static void take_credit(uint64_t size, bool is_vital)
{
    struct account *account = &storage.account;
    begin_turn();
    uint64_t on_disk = MAX(account->used + free_space(), DISK_RESERVE + LEAST_ROOM) - DISK_RESERVE;
    uint64_t room = MIN(account->limit, on_disk);
    if (account->used + size + VITAL_ROOM > room)
        age(account->used + size + VITAL_ROOM - room, room);
    if (account->used + size + (is_vital ? 0 : VITAL_ROOM) <= (is_vital ? account->limit : room)) {
        account->used += size;
        storage.credit += size;
        account->in_generation += size;
    }
    if (account->in_generation >= room / GENERATIONS) {
        account->generation++;
        account->in_generation = 0;
    }
    end_turn();
}

bool storage_claim(size_t size, bool is_vital)
{
    pthread_mutex_lock(&storage.lock);
    if (storage.is_joined && storage.credit < size)
        take_credit(is_vital ? size : MAX(size, CREDIT), is_vital);
    bool has_room = !storage.is_joined || storage.credit >= size;
    storage.credit -= has_room ? MIN(size, storage.credit) : 0;
    pthread_mutex_unlock(&storage.lock);
    return has_room;
}

void storage_refund(size_t size)
{
    pthread_mutex_lock(&storage.lock);
    storage.credit += size;
    pthread_mutex_unlock(&storage.lock);
}

uint64_t storage_generation(void)
{
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    pthread_mutex_lock(&storage.lock);
    if (storage.is_joined && now >= storage.next_look_ns) {
        read_account(); /* Out of turn: a torn read would at worst close slices early. */
        storage.next_look_ns = now + LOOK_INTERVAL_NS;
    }
    uint64_t generation = storage.account.generation;
    pthread_mutex_unlock(&storage.lock);
    return generation;
}

struct timespec storage_date(uint64_t count)
{
    struct timespec date = {.tv_nsec = UTIME_NOW};
    pthread_mutex_lock(&storage.lock);
    if (storage.is_joined) {
        uint64_t now = host_clock_now();
        uint64_t since = (count >= storage.joined_count && count <= now ? count : now) - storage.joined_count;
        double ns_in_a_count = host_clock_khz() ? 1e6 / (double)host_clock_khz() : 1;
        date = timespec_of(storage.joined_ns + (uint64_t)((double)since * ns_in_a_count));
    }
    pthread_mutex_unlock(&storage.lock);
    return date;
}
