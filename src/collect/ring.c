#include "collect/ring.h"

#include <pthread.h>

const char *const record_kind_names[RECORD_KINDS] = {"api_event", "compact", "additional", "variable"};

struct ring_pool *_Atomic ring_current;
__attribute__((tls_model("initial-exec"))) _Thread_local struct ring_writer ring_writer;

static pthread_key_t thread_end_key;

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

bool ring_next_block(struct ring_pool *pool, enum record_kind kind)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    seal(&ring_writer);
    uint64_t ticket = atomic_load(&pool->taken);
    while (ticket < atomic_load(&pool->offered)) {
        /* Read before the ticket is won: afterwards the poller may use the slot again. */
        uint32_t block = atomic_load(&pool->queue[ticket % RING_BLOCK_LIMIT]);
        if (atomic_compare_exchange_weak(&pool->taken, &ticket, ticket + 1)) {
            ring_writer = (struct ring_writer){pool, &pool->blocks[block], 0};
            pthread_once(&once, make_key);
            pthread_setspecific(thread_end_key, &ring_writer);
            return true;
        }
    }
    atomic_fetch_add_explicit(&pool->dropped[kind], 1, memory_order_relaxed);
    return false;
}

/* The slot is never one that the reader has yet to see: unseen, free and read blocks together are at most
 * RING_BLOCK_LIMIT, and this one is neither unseen nor free. */
static void offer(struct ring_pool *pool, uint32_t index)
{
    struct ring_block *block = &pool->blocks[index];
    atomic_store(&block->used, 0);
    atomic_store(&block->sealed, 0);
    block->saved = 0;
    atomic_store(&pool->queue[atomic_load(&pool->offered) % RING_BLOCK_LIMIT], index);
    atomic_fetch_add(&pool->offered, 1);
}

void ring_add_block(struct ring_pool *pool)
{
    offer(pool, pool->block_count++);
}

uint32_t ring_free_blocks(const struct ring_pool *pool)
{
    return (uint32_t)(atomic_load(&pool->offered) - atomic_load(&pool->taken));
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

void ring_read(struct ring_reader *reader, ring_visitor *visit, void *context)
{
    struct ring_pool *pool = reader->pool;
    /* A thread seals a block before it takes the next, so an older block is read to its end first. */
    for (uint64_t taken = atomic_load(&pool->taken); reader->seen < taken; reader->seen++)
        reader->readings[reader->count++] =
            (struct ring_reading){.block = atomic_load(&pool->queue[reader->seen % RING_BLOCK_LIMIT])};

    for (struct ring_reading *reading = reader->readings; reading < reader->readings + reader->count;
         reading++) {
        struct ring_block *block = &pool->blocks[reading->block];
        reading->finished = atomic_load_explicit(&block->sealed, memory_order_acquire);
        reading->read = visit_block(block, reading->read, visit, context);
    }
}

void ring_release(struct ring_reader *reader)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < reader->count; i++) {
        struct ring_reading reading = reader->readings[i];
        if (reading.finished) {
            offer(reader->pool, reading.block);
        } else {
            reader->pool->blocks[reading.block].saved = reading.read;
            reader->readings[kept++] = reading;
        }
    }
    reader->count = kept;
}

void ring_read_leftovers(const struct ring_pool *pool, uint32_t blocks, ring_visitor *visit, void *context)
{
    for (uint32_t i = 0; i < blocks; i++)
        visit_block(&pool->blocks[i], pool->blocks[i].saved, visit, context);
}
