/* The way of a host record from the reporting thread to the poller.
 *
 * A thread's ring is a chain of blocks from one pool, so a busy thread can use what idle ones do not.
 * A thread alone writes its block, and the poller alone reads and recycles. The poller keeps a reserve of
 * free blocks; a thread that outruns it enlarges the pool itself, and at the pool's limit the record is
 * dropped and counted. No thread ever waits for a slice to be written. The pool is a file (ring_file.h). */
#pragma once

#include <assert.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum record_kind {
    RECORD_API,
    RECORD_COMPACT,
    RECORD_ADDITIONAL,
    RECORD_VARIABLE,
    RECORD_MARK,
    RECORD_EVENT, /* For the second reader alone. */
    RECORD_KINDS
};

/* As in the names of slices. */
extern const char *const record_kind_names[RECORD_KINDS];

#define RING_FULL_CAUSE "reported faster than the capture could be written"

#define RING_MAGIC "CAIRNRNG"
enum {
    RING_VERSION = 5,            /* Of the whole layout, with struct host_state and struct mark_event. */
    RING_BLOCK_SIZE = 68 * 1024, /* Holds the largest record. */
    RING_BLOCK_LIMIT = 4096,
    RING_RESERVE = 256,           /* The pool grows, up to its limit, to keep this many blocks free. */
    RING_STATE_SIZE = 352 * 1024, /* See ring_next_state(). */
};

/* Followed by the record, padded to 8 bytes. */
struct ring_entry {
    uint32_t size;
    uint16_t kind; /* enum record_kind */
    uint16_t aging;
};

struct ring_block {
    _Atomic uint32_t used;   /* Stored with release, so the entries below it are whole. */
    _Atomic uint32_t sealed; /* Stored with release after the last `used`. */
    _Alignas(64) unsigned char data[RING_BLOCK_SIZE - 64];
};

struct ring_reading {
    uint32_t block, read;
    bool finished;
};

/* How far the rings had been read when all that was read had been written. */
struct ring_checkpoint {
    uint64_t seen;
    uint32_t count;
    struct ring_reading readings[RING_BLOCK_LIMIT];
    _Alignas(8) unsigned char state[RING_STATE_SIZE]; /* Of the streams at that moment. */
};

struct ring_pool {
    char magic[8];
    uint32_t version;
    _Atomic uint32_t block_count;
    _Atomic uint64_t alive_ns; /* When the process was last known to live, by the wall clock. */
    atomic_bool names_are_broken;
    atomic_bool at_limit; /* Spares threads the attempt to enlarge the pool for each dropped record. */
    _Atomic uint64_t dropped[RECORD_KINDS]; /* For want of a block. */
    /* Free blocks are queue[taken..offered), modulo its size. The order of taking is the order of reading. */
    _Alignas(64) _Atomic uint64_t taken;
    _Alignas(64) _Atomic uint64_t offered;
    _Atomic uint32_t queue[RING_BLOCK_LIMIT];
    char capture[PATH_MAX];
    _Atomic uint32_t checkpoint; /* The one that holds. The other is the next, and may be half written. */
    struct ring_checkpoint checkpoints[2];
    uint32_t parked; /* One more than the block that last gave its memory back. Its data names the next. */
    _Alignas(4096) struct ring_block blocks[RING_BLOCK_LIMIT];
};

static_assert(sizeof(struct ring_block) == RING_BLOCK_SIZE, "blocks are whole pages");

static inline uint32_t ring_entry_span(uint32_t size)
{
    return (uint32_t)sizeof(struct ring_entry) + ((size + 7) & ~UINT32_C(7));
}

/* The pool */

/* Backs a block with memory. False when there is no room. */
typedef bool ring_supplier(void *context, uint32_t block);

/* From now on, all threads' records go into `pool`. */
void ring_start(struct ring_pool *pool, ring_supplier *supply, void *context);
/* In a forked child too, where another thread may have been enlarging the pool. */
void ring_stop(bool in_child);

/* Enlarges the current pool by what is missing to that many free blocks. False if it cannot. */
__attribute__((nonnull)) bool ring_keep_free(struct ring_pool *pool, uint32_t blocks);

/* Writing */

/* Null while nothing is collected. A pool's address is never used again, so it also tells a stale writer. */
extern __attribute__((visibility("hidden"))) struct ring_pool *_Atomic ring_current;

struct ring_writer {
    struct ring_pool *pool;
    struct ring_block *block;
    uint32_t used;
};

/* initial-exec spares a call to __tls_get_addr for each record. */
extern __attribute__((tls_model("initial-exec"))) _Thread_local struct ring_writer ring_writer;

/* Seals this thread's block and takes another. False, with the drop counted, when there is none. */
__attribute__((nonnull)) bool ring_next_block(struct ring_pool *pool, enum record_kind kind);

/* Room for a record, to be filled and then published. Null if the record is dropped. */
static inline __attribute__((always_inline)) unsigned char *
ring_claim(struct ring_pool *pool, enum record_kind kind, bool aging, uint32_t size)
{
    struct ring_writer *writer = &ring_writer;
    uint32_t span = ring_entry_span(size);
    if (__builtin_expect(writer->pool != pool || writer->used + span > sizeof writer->block->data, 0) &&
        !ring_next_block(pool, kind))
        return NULL;
    unsigned char *at = writer->block->data + writer->used;
    writer->used += span;
    struct ring_entry entry = {size, kind, aging};
    memcpy(at, &entry, sizeof entry);
    return at + sizeof entry;
}

static inline __attribute__((always_inline)) void ring_publish(void)
{
    atomic_store_explicit(&ring_writer.block->used, ring_writer.used, memory_order_release);
}

/* False if the record was dropped. */
static inline __attribute__((always_inline)) bool ring_put(enum record_kind kind, bool aging,
                                                           const void *record, uint32_t size)
{
    struct ring_pool *pool = atomic_load_explicit(&ring_current, memory_order_acquire);
    if (!pool)
        return true;
    unsigned char *room = ring_claim(pool, kind, aging, size);
    if (!room)
        return false;
    memcpy(room, record, size);
    ring_publish();
    return true;
}

/* Reading, by one thread at a time */

struct ring_reader {
    struct ring_pool *pool;
    bool shrinks;  /* Gives back the memory that a burst has added. Not for a pool in a file. */
    uint64_t seen; /* Of pool->taken. */
    uint32_t count;
    struct ring_reading readings[RING_BLOCK_LIMIT]; /* The blocks that threads have taken, oldest first. */
};

typedef void ring_visitor(void *context, const struct ring_entry *entry, const void *record);

/* Visits new records, each thread's in the order of reporting. True if it stopped at about `budget` bytes. */
bool ring_read(struct ring_reader *reader, size_t budget, ring_visitor *visit, void *context);
/* Room for the state that the next ring_release() saves. It holds the state before the last. */
void *ring_next_state(struct ring_pool *pool);
/* Declares what was visited to be saved, in one store, and recycles the blocks that are done with. */
void ring_release(struct ring_reader *reader);

/* For a dead process's pool: the state that was last saved, and the records since, in the order of reading.
 * Trusts no offset, and is false if one was wrong. */
const void *ring_saved_state(const struct ring_pool *pool);
bool ring_read_leftovers(const struct ring_pool *pool, ring_visitor *visit, void *context);
