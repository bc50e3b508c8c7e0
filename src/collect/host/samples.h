/* The host's samplers. Each writes text as the vendor's collector, or the tool that it runs, does. */
#pragma once

#include "collect/host/proc.h"
#include "collect/host/sampler.h"
#include "collect/settings.h"
#include "collect/slices.h"

/* What they share. For one thread at a time. */
struct host_samples {
    const struct settings *settings;
    pid_t watched;
    uint64_t capture_began_ns, now_ns; /* CLOCK_MONOTONIC_RAW */
    uint64_t index;                    /* Of this round of samples. */
    uint64_t periods;                  /* Since the last round; more than one after a delay. */
    struct slice_set *slices;
    struct ledger *ledger;
    struct proc_buffer file;
    FILE *out; /* Takes one sample. */
    char *text;
    size_t size;

    struct disk_totals {
        uint64_t ns, read, written, waited_ticks;
    } disk;
    struct usage_files usage;
    struct sampled_process *processes; /* By rising id. */
    struct call_trace *calls;
};

/* Moves what was printed to `out` into the stream. */
void samples_save(struct host_samples *samples, struct slice_stream *stream);

/* --host-sys */
void sample_threads(struct host_samples *samples);
void sample_memory(struct host_samples *samples);
void sample_disk(struct host_samples *samples);
void sample_network(struct host_samples *samples);
void sample_calls(struct host_samples *samples);
void end_calls(struct host_samples *samples);

/* --host-sys-usage */
void sample_usage(struct host_samples *samples);
void end_usage(struct host_samples *samples);
