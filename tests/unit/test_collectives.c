/* The listener that makes COMMUNICATION records, with this file in the place of the poller. */
#include "format/communication_records.h"
#include "format/profiler_abi.h"
#include "mspti/activity.h"
#include "mspti/communication.h"
#include "mspti/correlation.h"
#include "mspti/id_map.h"
#include "seeded.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

enum { THREAD = 7, STREAM = 3, TYPE_TRACK = 802 };

_Atomic uint32_t cairn_mspti_kinds = 1 << MSPTI_ACTIVITY_KIND_COMMUNICATION;
static msptiActivityCommunication last;
static uint64_t emitted, dropped, now = 1;

void activity_emit(const void *record)
{
    last = *(const msptiActivityCommunication *)record;
    emitted++;
}

void activity_drop(uint64_t count)
{
    dropped += count;
}

uint64_t correlation_new(uint32_t thread)
{
    return thread;
}

struct task_ids reader_track_ids(const struct task_track_record *track)
{
    return (struct task_ids){track->stream, track->task};
}

static void report(enum record_kind kind, const void *record, uint32_t size)
{
    communication_listener.on_host(&(struct ring_entry){size, kind, true}, record);
}

static void span(uint16_t level, uint32_t type, uint64_t begin)
{
    struct api_record record = {{HOST_MAGIC, level, type, THREAD}, .begin = begin, .end = ++now};
    report(RECORD_API, &record, sizeof record);
}

static uint64_t track(void)
{
    struct task_track_record record = {{{HOST_MAGIC, LEVEL_RUNTIME, TYPE_TRACK, THREAD}, .time = ++now},
                                       .stream = STREAM};
    report(RECORD_COMPACT, &record, sizeof record);
    return now;
}

static void details(uint64_t time, uint64_t count)
{
    struct hccl_op_record record = {{{HOST_MAGIC, LEVEL_NODE, NODE_TYPE_HCCL_OP, THREAD}, .time = time},
                                    .op.count = count};
    report(RECORD_COMPACT, &record, sizeof record);
}

static void finish(uint64_t tracked, uint64_t start, uint64_t end, bool is_context)
{
    communication_listener.on_task(&(struct finished_task){
        0, {STREAM, 0}, start, end, is_context, {.time = tracked, .thread = THREAD, .stream = STREAM}});
}

/* Task `i` lasts from 100 * (i + 1) for 90, and its contexts from 10 to 70 of that. */
static void run(uint64_t tracked, uint64_t i, bool has_contexts)
{
    uint64_t start = 100 * (i + 1);
    if (has_contexts) {
        finish(tracked, start + 20, start + 30, true);
        finish(tracked, start + 10, start + 70, true);
    }
    finish(tracked, start, start + 90, false);
}

static void times_hold_whenever_the_device_reports(void **state)
{
    (void)state;
    for (uint64_t round = 1; round <= 5000; round++) {
        uint64_t tracks[5], count = 1 + random_below(5), done = 0, begin = ++now;
        bool has_contexts = random_below(2), details_first = random_below(2);
        emitted = 0;
        for (uint64_t i = 0; i < count; i++) {
            tracks[i] = track();
            for (; done <= i && random_below(2); done++)
                run(tracks[done], done, has_contexts);
            span(LEVEL_COMMUNICATION, HCCL_TYPE_MASTER, tracks[i]);
        }
        if (details_first)
            details(begin + 1, round);
        span(LEVEL_NODE, NODE_TYPE_LAUNCH, begin);
        if (!details_first)
            details(begin + 1, round);
        for (; done < count; done++)
            run(tracks[done], done, has_contexts);
        assert_int_equal(emitted, 1);
        assert_int_equal(last.count, round);
        assert_int_equal(last.ds.streamId, STREAM);
        assert_int_equal(last.start, has_contexts ? 110 : 100);
        assert_int_equal(last.end, 100 * count + (has_contexts ? 70 : 90));
    }
}

static void operators_that_never_finish_are_counted(void **state)
{
    (void)state;
    for (int i = 0; i < 65536 + 10; i++) {
        uint64_t begin = track();
        span(LEVEL_COMMUNICATION, HCCL_TYPE_MASTER, begin);
        details(begin, 1);
        span(LEVEL_NODE, NODE_TYPE_LAUNCH, begin);
    }
    assert_int_equal(dropped, 10);
}

static void a_map_agrees_with_an_array(void **state)
{
    (void)state;
    struct id_map map = {0};
    uint64_t values[500] = {0};
    for (uint64_t step = 1; step <= 100000; step++) {
        uint64_t i = random_below(500), id = (i + 1) * (i + 1) << 9;
        const struct id_slot *found = id_map_find(&map, id);
        assert_int_equal(found ? found->number : 0, values[i]);
        if (random_below(2)) {
            id_map_add(&map, id)->number = values[i] = step;
        } else {
            assert_int_equal(id_map_remove(&map, id), values[i] != 0);
            values[i] = 0;
        }
    }
    id_map_clear(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(times_hold_whenever_the_device_reports),
                                       cmocka_unit_test(operators_that_never_finish_are_counted),
                                       cmocka_unit_test(a_map_agrees_with_an_array)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
