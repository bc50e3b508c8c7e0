/* The simulated driver, as a collector sees it. */
#include "driver/hardware.h"
#include "format/device_records.h"
#include "format/driver_abi.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

static int start(unsigned device, unsigned channel, void *config, uint32_t size)
{
    return prof_drv_start(device, channel,
                          &(struct channel_start){.real_time = 1, .config = config, .config_size = size});
}

static int start_log(unsigned device)
{
    struct stars_log_config config = {.tasks = 1, .contexts = 1};
    return start(device, CHANNEL_STARS_LOG, &config, sizeof config);
}

static struct sim_span run(uint32_t device, uint16_t stream, uint16_t id, struct sim_work work)
{
    return cairn_sim_run(
        &(struct sim_task){work, device, .id = id, .stream = stream, .logged = true, .counted = true});
}

static const struct sim_work tiny = {TASK_VECTOR, 1, .fixed_ns = 1000};

static size_t flush_and_read(unsigned device, unsigned channel, void *buffer, unsigned size)
{
    unsigned pending = 0;
    assert_int_equal(halProfDataFlush(device, channel, &pending), DRIVER_OK);
    assert_int_equal(prof_channel_read(device, channel, buffer, size), pending);
    return pending;
}

static void wrong_calls_get_the_drivers_codes(void **state)
{
    (void)state;
    struct channel_ready ready;
    char byte = 0;
    assert_int_equal(prof_channel_poll(&ready, 1, 1), DRIVER_STOPPED);
    assert_int_equal(prof_channel_read(0, CHANNEL_STARS_LOG, &byte, 1), DRIVER_STOPPED);
    assert_int_equal(prof_stop(0, CHANNEL_STARS_LOG), DRIVER_WRONG_STATE);
    assert_int_equal(start(0, 159, NULL, 0), DRIVER_UNSUPPORTED);
    assert_int_equal(start(0, CHANNEL_STARS_LOG, &byte, 1), DRIVER_BAD_VALUE);
    assert_int_equal(start_log(SIM_DEVICE_LIMIT), DRIVER_BAD_VALUE);
    assert_int_equal(start_log(0), DRIVER_OK);
    assert_int_equal(start_log(0), DRIVER_WRONG_STATE);
    assert_int_equal(prof_stop(0, CHANNEL_STARS_LOG), DRIVER_OK);
}

static void records_are_held_until_a_flush(void **state)
{
    (void)state;
    struct stars_log_record records[4];
    struct channel_ready ready[2];
    assert_int_equal(start_log(3), DRIVER_OK);
    struct sim_span span = run(3, 7, 9, tiny);
    assert_int_equal(prof_channel_read(3, CHANNEL_STARS_LOG, (char *)records, sizeof records), 0);

    assert_int_equal(flush_and_read(3, CHANNEL_STARS_LOG, records, sizeof records), 2 * sizeof *records);
    assert_int_equal(prof_channel_poll(ready, 2, 1), 1);
    assert_int_equal(ready[0].device, 3);
    assert_int_equal(ready[0].channel, CHANNEL_STARS_LOG);
    assert_int_equal(records[0].time, span.start);
    assert_int_equal(records[1].time, span.start + 50); /* 1 us at 50 MHz. */
    assert_int_equal(prof_stop(3, CHANNEL_STARS_LOG), DRIVER_OK);
}

enum { TASKS = 20000 };

struct reading {
    struct stars_log_record records[4 * TASKS];
    size_t size;
};

static void read_all(struct reading *reading)
{
    int size = 0;
    do {
        reading->size += (size_t)size;
        size = prof_channel_read(0, CHANNEL_STARS_LOG, (char *)reading->records + reading->size,
                                 (unsigned)(sizeof reading->records - reading->size));
    } while (size > 0);
}

static void *read_until_stopped(void *reading)
{
    struct channel_ready ready;
    while (prof_channel_poll(&ready, 1, 1) != DRIVER_STOPPED)
        read_all(reading);
    return NULL;
}

static void any_ids_arrive_in_order_through_a_stop(void **state)
{
    (void)state;
    static struct reading reading;
    static struct task_ids sent[TASKS];
    unsigned seed = 1;
    pthread_t reader = 0;
    assert_int_equal(start_log(0), DRIVER_OK);
    for (size_t i = 0; i < TASKS; i++) {
        if (i == TASKS / 2) {
            read_all(&reading);
            assert_int_not_equal(reading.size % sizeof *reading.records, 0);
            assert_int_equal(pthread_create(&reader, NULL, read_until_stopped, &reading), 0);
        }
        sent[i] = (struct task_ids){(uint32_t)rand_r(&seed) % 2048, (uint32_t)rand_r(&seed) % 65535};
        run(0, (uint16_t)sent[i].stream, (uint16_t)sent[i].task,
            (struct sim_work){i % 2 ? TASK_MIXED : TASK_CUBE, 1, .fixed_ns = 100});
    }
    assert_int_equal(prof_stop(0, CHANNEL_STARS_LOG), DRIVER_OK);
    assert_int_equal(pthread_join(reader, NULL), 0);

    assert_int_equal(reading.size, 3 * TASKS * sizeof *reading.records);
    size_t ended = 0;
    for (size_t i = 0; i < 3 * TASKS; i++) {
        const struct stars_head *head = &reading.records[i].head;
        assert_int_equal(head->magic, STARS_MAGIC);
        assert_int_equal(head->rolling_count, i % 16);
        assert_int_equal(stars_head_ids(head, true).stream, sent[ended].stream);
        assert_int_equal(stars_head_ids(head, true).task, sent[ended].task);
        ended += head->func == STARS_TASK_END;
    }
    assert_int_equal(ended, TASKS);
}

static void counters_follow_the_configured_events(void **state)
{
    (void)state;
    enum { BLOCKS = 4, MAC = 0x416, VECTOR = 0x8, FIXPIPE = 0x303 };
    struct pmu_config config = {
        .cores = PMU_CUBE | PMU_VECTOR,
        .cube = {.type = PMU_BY_TASK | PMU_BY_CONTEXT, .event_count = 2, .events = {FIXPIPE, MAC}},
        .vector = {.type = PMU_BY_TASK | PMU_BY_CONTEXT, .event_count = 1, .events = {VECTOR}},
    };
    struct stars_pmu_record records[16];
    assert_int_equal(start(0, CHANNEL_TASK_PMU, &config, sizeof config), DRIVER_OK);
    run(0, 1, 2, (struct sim_work){.kind = TASK_AI_CPU, .blocks = 1});
    run(0, 1, 3, (struct sim_work){TASK_MIXED, BLOCKS, .cube_flops = 8192 * 4000, .vector_ops = 128 * 800});

    assert_int_equal(flush_and_read(0, CHANNEL_TASK_PMU, records, sizeof records), 9 * sizeof *records);
    for (size_t i = 0; i < 8; i++) {
        assert_int_equal(records[i].head.func, STARS_BLOCK_PMU);
        assert_true(records[i].on_vector);
        assert_int_equal(records[i].counters[0], 100);
    }
    assert_int_equal(records[8].head.func, STARS_TASK_PMU);
    assert_int_equal(records[8].subtype, SUBTYPE_MIX_AIC);
    assert_int_equal(records[8].counters[0], 0);
    assert_int_equal(records[8].counters[1], 4000);
    assert_int_equal(records[8].cycles, BLOCKS * records[0].cycles);
    assert_int_equal(prof_stop(0, CHANNEL_TASK_PMU), DRIVER_OK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrong_calls_get_the_drivers_codes),
        cmocka_unit_test(records_are_held_until_a_flush),
        cmocka_unit_test(any_ids_arrive_in_order_through_a_stop),
        cmocka_unit_test(counters_follow_the_configured_events),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
