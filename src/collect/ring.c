#include "collect/ring.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

const char *const record_kind_names[RECORD_KINDS] = {"api_event", "compact",  "additional",
                                                     "variable",  "msproftx", "mspti"};

struct ring_pool *_Atomic ring_current;
__attribute__((tls_model("initial-exec"))) _Thread_local struct ring_writer ring_writer;

static pthread_key_t thread_end_key;

/* Held to put a block into the queue. Taking one needs no lock. */
static pthread_mutex_t offering = PTHREAD_MUTEX_INITIALIZER;
static ring_supplier *supplier;
static void *supplier_context;

void ring_start(struct ring_pool *pool, ring_supplier *supply, void *context)
{
    pthread_mutex_lock(&offering);
    supplier = supply;
    supplier_context = context;
    ring_current = pool;
    pthread_mutex_unlock(&offering);
}

void ring_stop(bool in_child)
{
    if (in_child)
        offering = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    ring_start(NULL, NULL, NULL);
}

static void seal(void *thread_writer)
{
    struct ring_writer *writer = thread_writer;
    if (writer->block)
        atomic_store_explicit(&writer->block->sealed, 1, memory_order_release);
    *writer = (struct ring_writer){0};
}

static void make_key(void)
{
    pthread_key_create(&thread_end_key, seal);
}

static struct ring_block *take(struct ring_pool *pool)
{
    uint64_t ticket = atomic_load(&pool->taken);
    while (ticket < atomic_load(&pool->offered)) {
        /* Read before the ticket is won: afterwards the slot may be used again. */
        uint32_t block = atomic_load(&pool->queue[ticket % RING_BLOCK_LIMIT]);
        if (atomic_compare_exchange_weak(&pool->taken, &ticket, ticket + 1))
            return &pool->blocks[block];
    }
    return NULL;
}

bool ring_next_block(struct ring_pool *pool, enum record_kind kind)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    seal(&ring_writer);
    struct ring_block *block = take(pool);
    while (!block && !atomic_load(&pool->at_limit) && ring_keep_free(pool, 1))
        block = take(pool);
    if (!block) {
        atomic_fetch_add_explicit(&pool->dropped[kind], 1, memory_order_relaxed);
        return false;
    }
    ring_writer = (struct ring_writer){pool, block, 0};
    pthread_once(&once, make_key);
    pthread_setspecific(thread_end_key, &ring_writer);
    return true;
}

/* The slot is never one that the reader has yet to see: unseen, free and read blocks together are at most
 * RING_BLOCK_LIMIT, and this one is neither unseen nor free. */
static void offer(struct ring_pool *pool, uint32_t index)
{
    struct ring_block *block = &pool->blocks[index];
    atomic_store(&block->used, 0);
    atomic_store(&block->sealed, 0);
    atomic_store(&pool->queue[atomic_load(&pool->offered) % RING_BLOCK_LIMIT], index);
    atomic_fetch_add(&pool->offered, 1);
}

/* Keeps only the page with the block's head. */
static void park(struct ring_pool *pool, uint32_t index)
{
    struct ring_block *block = &pool->blocks[index];
    uintptr_t page = (uintptr_t)getpagesize();
    uintptr_t from = ((uintptr_t)block + page) & -page;
    uintptr_t to = (uintptr_t)(block + 1) & -page;
    if (from < to)
        madvise((void *)from, to - from, MADV_DONTNEED);
    memcpy(block->data, &pool->parked, sizeof pool->parked);
    pool->parked = index + 1;
    atomic_store(&pool->at_limit, false);
}

static bool add_block(struct ring_pool *pool)
{
    uint32_t index = pool->parked ? pool->parked - 1 : pool->block_count;
    if (pool->parked)
        memcpy(&pool->parked, pool->blocks[index].data, sizeof pool->parked);
    else if (index < RING_BLOCK_LIMIT && pool == ring_current && supplier &&
             supplier(supplier_context, index))
        pool->block_count++;
    else
        return false;
    offer(pool, index);
    return true;
}

bool ring_keep_free(struct ring_pool *pool, uint32_t blocks)
{
    bool can_grow = true;
    uint64_t wanted = atomic_load(&pool->taken) + blocks; /* Fixed, or busy threads could keep us here. */
    while (can_grow && atomic_load(&pool->offered) < wanted) {
        pthread_mutex_lock(&offering);
        can_grow = add_block(pool);
        atomic_store(&pool->at_limit, !can_grow);
        pthread_mutex_unlock(&offering);
    }
    return can_grow;
}

static uint32_t visit_block(const struct ring_block *block, uint32_t at, ring_visitor *visit, void *context)
{
    uint32_t used = atomic_load_explicit(&block->used, memory_order_acquire);
    while (used <= sizeof block->data && at < used && used - at >= sizeof(struct ring_entry)) {
        struct ring_entry entry;
        memcpy(&entry, block->data + at, sizeof entry);
        if (entry.kind >= RECORD_KINDS || entry.size > used - at - sizeof entry)
            break;
        visit(context, &entry, block->data + at + sizeof entry);
        at += ring_entry_span(entry.size);
    }
    return at;
}

bool ring_read(struct ring_reader *reader, size_t budget, ring_visitor *visit, void *context)
{
    struct ring_pool *pool = reader->pool;
    /* A thread seals a block before it takes the next, so an older block is read to its end first. */
    for (uint64_t taken = atomic_load(&pool->taken); reader->seen < taken; reader->seen++)
        reader->readings[reader->count++] =
            (struct ring_reading){.block = atomic_load(&pool->queue[reader->seen % RING_BLOCK_LIMIT])};

    size_t bytes = 0;
    for (uint32_t i = 0; i < reader->count && bytes < budget; i++) {
        struct ring_reading *reading = &reader->readings[i];
        struct ring_block *block = &pool->blocks[reading->block];
        uint32_t from = reading->read;
        reading->finished = atomic_load_explicit(&block->sealed, memory_order_acquire);
        reading->read = visit_block(block, from, visit, context);
        bytes += reading->read - from;
    }
    return bytes >= budget;
}

void *ring_next_state(struct ring_pool *pool)
{
    return pool->checkpoints[!pool->checkpoint].state;
}

void ring_release(struct ring_reader *reader)
{
    struct ring_pool *pool = reader->pool;
    struct ring_checkpoint *next = &pool->checkpoints[!pool->checkpoint];
    next->seen = reader->seen;
    next->count = 0;
    for (uint32_t i = 0; i < reader->count; i++)
        if (!reader->readings[i].finished)
            next->readings[next->count++] = reader->readings[i];
    pool->checkpoint = !pool->checkpoint;

    /* Only now, as the checkpoint before still needed these blocks. */
    for (uint32_t i = 0; i < reader->count; i++)
        if (reader->readings[i].finished) {
            pthread_mutex_lock(&offering);
            bool is_spare = reader->shrinks && pool->offered - pool->taken >= RING_RESERVE + RING_RESERVE / 4;
            (is_spare ? park : offer)(pool, reader->readings[i].block);
            pthread_mutex_unlock(&offering);
        }
    reader->count = next->count;
    memcpy(reader->readings, next->readings, next->count * sizeof *next->readings);
}

const void *ring_saved_state(const struct ring_pool *pool)
{
    return pool->checkpoints[pool->checkpoint & 1].state;
}

static bool visit_rest(const struct ring_pool *pool, uint32_t block, uint32_t from, ring_visitor *visit,
                       void *context)
{
    return block < pool->block_count && from % 8 == 0 &&
           visit_block(&pool->blocks[block], from, visit, context) == pool->blocks[block].used;
}

bool ring_read_leftovers(const struct ring_pool *pool, ring_visitor *visit, void *context)
{
    const struct ring_checkpoint *saved = &pool->checkpoints[pool->checkpoint & 1];
    if (saved->count > RING_BLOCK_LIMIT || pool->taken - saved->seen > RING_BLOCK_LIMIT)
        return false;
    bool sound = true;
    for (uint32_t i = 0; i < saved->count; i++)
        sound &= visit_rest(pool, saved->readings[i].block, saved->readings[i].read, visit, context);
    for (uint64_t ticket = saved->seen; ticket < pool->taken; ticket++)
        sound &= visit_rest(pool, pool->queue[ticket % RING_BLOCK_LIMIT], 0, visit, context);
    return sound;
}
