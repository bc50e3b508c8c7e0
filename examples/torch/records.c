#include "records.h"

#include "../example.h"
#include "format/driver_abi.h"

#include <limits.h>
#include <pthread.h>
#include <search.h>
#include <stddef.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum file { RANGES, MARKS, MEMORY, CALLS, NAMES, COLLECTIONS, FILES };
enum { RECORD_LIMIT = 8192 };

static const char *const file_names[FILES] = {
    "op_range", "op_mark", "memory_usage", "python_tracer_func", "python_tracer_hash", "gc_record",
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char directory[PATH_MAX];
static FILE *files[FILES];
static uint64_t pid;
static int64_t khz;
static void *names; /* A tree of the names that have a key. */

struct record {
    size_t size;
    char bytes[RECORD_LIMIT];
};

int64_t counter_khz(void)
{
    return khz;
}

static uint64_t read_counter(void)
{
    if (khz) {
#if defined(__aarch64__)
        uint64_t count;
        __asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
        return count;
#else
        return __builtin_ia32_rdtsc();
#endif
    }
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC_RAW, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

/* PyTorch takes longer than this between two records, so a parent never starts with its child. */
uint64_t now(void)
{
    enum { LEAST_NS = 100 };
    static _Thread_local uint64_t last;
    uint64_t earliest = last + (khz ? (uint64_t)khz * LEAST_NS / 1000000 : LEAST_NS);
    do
        last = read_counter();
    while (last < earliest);
    return last;
}

uint64_t this_thread(void)
{
    static _Thread_local uint64_t id;
    if (!id)
        id = (uint64_t)syscall(SYS_gettid);
    return id;
}

void records_open(const char *capture)
{
    if (halGetDeviceInfo(0, DRIVER_SYSTEM, INFO_HOST_COUNTER_KHZ, &khz) != 0)
        khz = 0;
    pid = (uint64_t)getpid();
    CHECK(snprintf(directory, sizeof directory, "%s/FRAMEWORK", capture) >= (int)sizeof directory);
    CHECK(mkdir(directory, 0750));
}

void records_close(void)
{
    for (size_t i = 0; i < FILES; i++)
        CHECK(files[i] ? fclose(files[i]) : 0);
    tdestroy(names, free);
}

/* As in torch_npu, a file without records does not exist. */
static void append(enum file file, const void *bytes, size_t size)
{
    pthread_mutex_lock(&lock);
    if (!files[file]) {
        char path[PATH_MAX + 32];
        (void)snprintf(path, sizeof path, "%s/torch.%s", directory, file_names[file]);
        files[file] = fopen(path, "wb");
        CHECK(!files[file]);
    }
    CHECK(fwrite(bytes, size, 1, files[file]) != 1);
    pthread_mutex_unlock(&lock);
}

static void put(struct record *record, const void *bytes, size_t size)
{
    CHECK(size > RECORD_LIMIT - record->size);
    memcpy(record->bytes + record->size, bytes, size);
    record->size += size;
}

static void begin(struct record *record, const void *bytes, size_t size)
{
    record->size = sizeof(struct torch_tlv);
    put(record, bytes, size);
}

static void put_text(struct record *record, uint16_t type, const char *text)
{
    struct torch_tlv head = {type, (uint32_t)strlen(text)};
    put(record, &head, sizeof head);
    put(record, text, head.length);
}

static void finish(struct record *record, enum file file, enum torch_record_type type)
{
    struct torch_tlv head = {(uint16_t)type, (uint32_t)(record->size - sizeof head)};
    memcpy(record->bytes, &head, sizeof head);
    append(file, record->bytes, record->size);
}

void record_range(const struct torch_range_record *range, const char *const texts[TORCH_TEXTS])
{
    struct record record;
    struct torch_range_record fixed = *range;
    fixed.pid = pid;
    begin(&record, &fixed, job.layout->range_size - 1U);
    put(&record, &fixed.is_async, 1);
    for (size_t i = 0; i < TORCH_TEXTS; i++)
        if (texts[i] && job.layout->texts[i])
            put_text(&record, job.layout->texts[i], texts[i]);
    finish(&record, RANGES, TORCH_RECORD_RANGE);
}

void record_mark(enum torch_mark_kind kind, uint64_t correlation, const char *name)
{
    struct record record;
    struct torch_mark_record mark = {(int64_t)now(), kind, correlation, this_thread(), pid};
    begin(&record, &mark, sizeof mark);
    put_text(&record, job.layout->mark_name, name);
    finish(&record, MARKS, TORCH_RECORD_MARK);
}

void record_memory(const struct torch_memory_record *memory)
{
    size_t missing = sizeof *memory - job.layout->memory_size;
    bool has_action = missing <= 2;
    if ((missing && memory->component != TORCH_COMPONENT_CACHING) ||
        (!has_action && memory->action == TORCH_ACTION_BLOCK_FREE))
        return;
    struct record record;
    begin(&record, memory,
          has_action ? offsetof(struct torch_memory_record, device_type)
                     : offsetof(struct torch_memory_record, active));
    put(&record, &memory->device_type, 1);
    put(&record, &memory->device, 1);
    put(&record, &memory->component, missing == 0);
    put(&record, &memory->action, has_action);
    put(&record, &memory->allocator, missing <= 1);
    put(&record, (uint64_t[]){this_thread(), pid}, 2 * sizeof(uint64_t));
    finish(&record, MEMORY, TORCH_RECORD_MEMORY);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

/* The address of the name's one copy. Only the thread that stands for Python calls this. */
static uint64_t key_of(const char *name)
{
    char *const *found = (char *const *)tfind(name, &names, compare_names);
    if (found)
        return (uintptr_t)*found;
    char *copy = strdup(name);
    CHECK(!copy || !tsearch(copy, &names, compare_names));
    uint64_t key = (uintptr_t)copy;
    struct record record;
    begin(&record, &key, sizeof key);
    put_text(&record, TORCH_HASH_TEXT, name);
    finish(&record, NAMES, TORCH_RECORD_NAME);
    return key;
}

void record_call(enum torch_call_tag tag, const char *name)
{
    struct torch_call_record call = {now(), this_thread(), pid, name ? key_of(name) : 0, (uint8_t)tag};
    append(CALLS, &call, sizeof call);
}

void record_gc(uint64_t start)
{
    struct torch_gc_record collection = {pid, start, now()};
    append(COLLECTIONS, &collection, sizeof collection);
}
