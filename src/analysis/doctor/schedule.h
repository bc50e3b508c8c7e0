/* torch_npu.profiler.schedule(), as torch_npu/profiler/scheduler.py of Ascend/pytorch defines it. */
#pragma once

#include "analysis/doctor/diagnosis.h"

struct schedule {
    uint64_t wait, warmup, active, repeat, skip_first, skip_first_wait;
};

enum { MOST_STEPS = 1000 * 1000 * 1000 };

enum schedule_state { STATE_NONE, STATE_WARMUP, STATE_RECORD, STATE_RECORD_AND_SAVE };

/* Reads "wait=1,active=2", or the call as a program has it. Returns null, or what is wrong, to be freed. */
char *schedule_parse(const char *text, struct schedule *schedule);

/* From profiler_info*.json. False if it names none. `is_absent` is then set if the run had none. */
bool schedule_load(const char *path, struct schedule *schedule, bool *is_absent);

/* What is known of a run's schedule. */
struct scheduling {
    struct schedule schedule;
    bool is_known, is_absent, has_steps;
    uint64_t steps; /* Calls of prof.step(). */
};

/* What the schedule will do, or without `has_steps` what it needs. */
void diagnose_schedule(struct diagnoses *all, const struct scheduling *run);

/* The warning that the profiler was stopped in `state`. */
void diagnose_stop(struct diagnoses *all, const char *where, enum schedule_state state,
                   const struct scheduling *run);

/* Compares the steps that PyTorch recorded beside profiler_info*.json at `path` with the schedule's. */
void diagnose_recorded_steps(struct diagnoses *all, const char *path, const struct schedule *schedule);
