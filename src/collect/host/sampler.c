#include "collect/host/sampler.h"

#include "collect/clock.h"
#include "collect/host/samples.h"
#include "collect/thread.h"

#include <stdlib.h>
#include <unistd.h>

struct sampler {
    struct sampler_plan plan;
    struct host_samples samples;
    uint64_t began_ns; /* CLOCK_MONOTONIC */
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t woken;
    bool stopping;
};

void samples_save(struct host_samples *samples, struct slice_stream *stream)
{
    if (fflush(samples->out) == 0 && stream)
        slice_append(stream, samples->text, samples->size, samples->size != 0);
    else
        ledger_drop(samples->ledger, "host samples", "out of memory", 1);
    rewind(samples->out);
}

static void take_samples(struct sampler *sampler)
{
    struct host_samples *samples = &sampler->samples;
    static const struct {
        enum switch_id list;
        uint32_t any_of;
        void (*take)(struct host_samples *samples);
    } rows[] = {
        {HOST_SYS, HOST_CPU, sample_threads}, {HOST_SYS, HOST_MEM, sample_memory},
        {HOST_SYS, HOST_DISK, sample_disk},   {HOST_SYS, HOST_NETWORK, sample_network},
        {HOST_SYS, HOST_OSRT, sample_calls},  {HOST_USAGE, HOST_CPU | HOST_MEM, sample_usage},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        if (sampler->plan.board ? rows[i].take == sample_usage
                                : samples->settings->values[rows[i].list] & rows[i].any_of) {
            samples->now_ns = clock_ns(CLOCK_MONOTONIC_RAW);
            rows[i].take(samples);
        }
    samples->index++;
}

/* False if it was stopped instead. */
static bool sleep_until(struct sampler *sampler, uint64_t ns)
{
    struct timespec deadline = timespec_of(ns);
    pthread_mutex_lock(&sampler->lock);
    while (!sampler->stopping && pthread_cond_timedwait(&sampler->woken, &sampler->lock, &deadline) == 0)
        continue;
    bool stopping = sampler->stopping;
    pthread_mutex_unlock(&sampler->lock);
    return !stopping;
}

static void *run(void *argument)
{
    struct sampler *sampler = argument;
    struct host_samples *samples = &sampler->samples;
    const uint32_t *values = samples->settings->values;
    uint64_t hz = sampler->plan.board ? sampler->plan.board_hz : values[HOST_FREQ];
    uint64_t period = NS_PER_SECOND / hz, beat = 0, flushed = 0;
    uint64_t last_beat = values[SYS_PERIOD] ? values[SYS_PERIOD] * hz : UINT64_MAX;
    for (bool goes_on = true; goes_on && beat < last_beat;) {
        goes_on = sleep_until(sampler, sampler->began_ns + (beat + 1) * period);
        samples->periods = (clock_ns(CLOCK_MONOTONIC) - sampler->began_ns) / period - beat;
        beat += samples->periods;
        if (samples->periods) /* A round that is due is taken even at a stop. */
            take_samples(sampler);
        /* Each second, since there may be two files for each process. */
        if (beat - flushed >= hz) {
            slice_set_flush(samples->slices);
            flushed = beat;
        }
    }
    end_calls(samples);
    if (beat >= last_beat && sampler->plan.on_period_end)
        sampler->plan.on_period_end(sampler->plan.context);
    return NULL;
}

static void release(struct sampler *sampler)
{
    struct host_samples *samples = &sampler->samples;
    end_calls(samples);
    end_usage(samples);
    slice_set_close(samples->slices);
    if (samples->out)
        fclose(samples->out);
    free(samples->text);
    free(samples->file.bytes);
    free(sampler);
}

static bool begin(struct sampler *sampler, struct sampler_plan plan)
{
    struct host_samples *samples = &sampler->samples;
    sampler->plan = plan;
    *samples =
        (struct host_samples){plan.settings, settings_watched(plan.settings), plan.capture_began_ns,
                              .slices = slice_set_new(plan.directory, plan.ledger), .ledger = plan.ledger};
    uint32_t usage = plan.settings->values[HOST_USAGE];
    samples->usage =
        plan.board ? *plan.board : (struct usage_files){usage, usage, "host_sys_cpu", "host_sys_mem", ""};
    samples->out = open_memstream(&samples->text, &samples->size);
    if (!samples->slices || !samples->out)
        return false;
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&sampler->woken, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(&sampler->lock, NULL);
    sampler->began_ns = clock_ns(CLOCK_MONOTONIC);
    take_samples(sampler);
    return thread_start(&sampler->thread, "cairn-sampler", run, sampler);
}

struct sampler *sampler_start(struct sampler_plan plan)
{
    const uint32_t *values = plan.settings->values;
    if (!plan.board && !values[HOST_SYS] && !values[HOST_USAGE] && !values[SYS_PERIOD])
        return NULL;
    struct sampler *sampler = calloc(1, sizeof *sampler);
    if (sampler && begin(sampler, plan))
        return sampler;
    ledger_note(plan.ledger, "the host was not sampled: %m");
    if (sampler)
        release(sampler);
    return NULL;
}

void sampler_stop(struct sampler *sampler)
{
    if (!sampler)
        return;
    pthread_mutex_lock(&sampler->lock);
    sampler->stopping = true;
    pthread_cond_signal(&sampler->woken);
    pthread_mutex_unlock(&sampler->lock);
    pthread_join(sampler->thread, NULL);
    release(sampler);
}
