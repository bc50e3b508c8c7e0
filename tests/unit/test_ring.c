#include "collect/ring.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

enum { THREADS = 6, RECORDS = 40000, LONGEST = 3000 };

struct record {
    uint32_t thread, number;
    unsigned char filling[LONGEST];
};
enum { HEAD = offsetof(struct record, filling) };

static struct ring_reader reader;
static uint32_t block_limit;
static struct tally {
    uint32_t next[THREADS];
    uint64_t records, faults;
} tally;

static bool supply(void *context, uint32_t block)
{
    (void)context;
    return block < block_limit;
}

static struct ring_pool *start_pool(uint32_t limit)
{
    struct ring_pool *pool =
        mmap(NULL, sizeof *pool, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_ptr_not_equal(pool, MAP_FAILED);
    block_limit = limit;
    reader = (struct ring_reader){.pool = pool};
    tally = (struct tally){0};
    ring_start(pool, supply, NULL);
    return pool;
}

static bool put(uint32_t thread, uint32_t number, uint32_t length)
{
    struct record record = {thread, number, {0}};
    memset(record.filling, (int)(number & 0xFF), length);
    return ring_put(RECORD_VARIABLE, number & 1, &record, HEAD + length);
}

/* A record must be whole, and later than its thread's last. */
static void check(void *context, const struct ring_entry *entry, const void *bytes)
{
    (void)context;
    const struct record *record = bytes;
    bool sound = record->number >= tally.next[record->thread] && entry->aging == (record->number & 1);
    for (uint32_t i = 0; i < entry->size - HEAD; i++)
        sound &= record->filling[i] == (record->number & 0xFF);
    tally.next[record->thread] = record->number + 1;
    tally.records++;
    tally.faults += !sound;
}

static bool drain(size_t budget)
{
    bool more = ring_read(&reader, budget, check, NULL);
    ring_release(&reader);
    return more;
}

static atomic_uint started, finished, refused;

static void *produce(void *unused)
{
    uint32_t thread = started++;
    unsigned seed = thread;
    for (uint32_t number = 0; number < RECORDS; number++)
        refused += !put(thread, number, rand_r(&seed) % (number % 50 ? 100 : LONGEST));
    finished++;
    return unused;
}

static uint64_t race(uint32_t limit)
{
    struct ring_pool *pool = start_pool(limit);
    started = finished = refused = 0;
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, produce, NULL), 0);
    for (unsigned seed = 1; finished < THREADS;)
        drain(1 + rand_r(&seed) % 200000);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    drain(SIZE_MAX);
    ring_stop(false);

    assert_int_equal(tally.faults, 0);
    assert_int_equal(pool->dropped[RECORD_VARIABLE], refused);
    assert_int_equal(tally.records + refused, THREADS * RECORDS);
    assert_int_equal(pool->offered - pool->taken, pool->block_count); /* Ended threads hold no block. */
    return refused;
}

static void with_room_every_record_arrives_in_order(void **state)
{
    (void)state;
    assert_int_equal(race(RING_BLOCK_LIMIT), 0);
}

static void without_room_every_record_arrives_or_is_counted(void **state)
{
    (void)state;
    race(3);
}

static void a_full_pool_drops_the_new_and_recovers(void **state)
{
    (void)state;
    struct ring_pool *pool = start_pool(2);
    uint32_t kept = 0;
    while (put(0, kept, 0))
        kept++;
    assert_int_equal(kept, 2 * sizeof pool->blocks->data / ring_entry_span(HEAD));
    assert_int_equal(pool->dropped[RECORD_VARIABLE], 1);
    drain(SIZE_MAX);
    assert_int_equal(tally.records, kept);
    assert_true(put(0, kept, 0));
    ring_stop(false);
}

static void leftovers_are_what_was_not_released(void **state)
{
    (void)state;
    struct ring_pool *pool = start_pool(4);
    for (uint32_t number = 0; number < 7; number++) {
        put(0, number, 5);
        if (number == 3)
            drain(SIZE_MAX);
    }
    ring_stop(false);
    assert_true(put(0, 7, 5)); /* Goes nowhere. */
    tally.records = 0;
    assert_true(ring_read_leftovers(pool, check, NULL));
    assert_int_equal(tally.records, 3);
    assert_int_equal(tally.faults, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_room_every_record_arrives_in_order),
        cmocka_unit_test(without_room_every_record_arrives_or_is_counted),
        cmocka_unit_test(a_full_pool_drops_the_new_and_recovers),
        cmocka_unit_test(leftovers_are_what_was_not_released),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
