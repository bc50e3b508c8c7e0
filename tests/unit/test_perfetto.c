/* Timelines that no capture gives yet. What is written is checked in e2e/test_trace.py. */
#include "sinks/perfetto.h"
#include "views/timeline.h"

#include <fcntl.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static void span(struct event *event, uint32_t pid, int64_t start, int64_t end)
{
    span_begin(event, pid, 1, cell_text("work"), start, end);
    event_end(event);
}

static void launching(const struct range *range, struct event *event)
{
    (void)range;
    span(event, 1, 10, 20);
    emit_flow(event, PHASE_FLOW_START, 1, 1, 15, 7);
}

static void running(const struct range *range, struct event *event)
{
    (void)range;
    span(event, 2, 30, 40);
    emit_flow(event, PHASE_FLOW_END, 2, 1, 30, 7);
}

static void impossible(const struct range *range, struct event *event)
{
    (void)range;
    span(event, 1, 20, 10);
    span(event, 1, -5, 5);
}

/* Each source is two parts, or one and a null. */
static struct perfetto_counts written(events_fn *const parts_of[][2], size_t count)
{
    struct catalog catalogs[2] = {0};
    struct perfetto_source sources[2] = {{&catalogs[0], "rank 0"}, {&catalogs[1], "rank 1"}};
    for (size_t i = 0; i < count; i++)
        for (size_t part = 0; part < 2; part++)
            add_events(&catalogs[i], parts_of[i][part], parts_of[i][part] != NULL, NULL, NULL);
    struct bulk_file out = {.fd = open("/dev/null", O_WRONLY)};
    struct perfetto_counts counts = perfetto_write(&out, sources, count);
    assert_int_equal(bulk_close(&out), 0);
    for (size_t i = 0; i < count; i++)
        catalog_free(&catalogs[i]);
    return counts;
}

static void equal_numbers_of_two_sources_stay_apart(void **state)
{
    (void)state;
    struct perfetto_counts both =
        written((events_fn *const[][2]){{launching, running}, {running, launching}}, 2);
    assert_int_equal(both.tracks, 4);
    assert_int_equal(both.flows, 2);
    assert_int_equal(written((events_fn *const[][2]){{launching, NULL}, {running, NULL}}, 2).flows, 0);
}

static void impossible_times_are_counted(void **state)
{
    (void)state;
    struct perfetto_counts counts = written((events_fn *const[][2]){{impossible, running}}, 1);
    assert_int_equal(counts.slices, 3);
    assert_int_equal(counts.mended, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(equal_numbers_of_two_sources_stay_apart),
                                       cmocka_unit_test(impossible_times_are_counted)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
