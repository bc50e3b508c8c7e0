/* Finds the lines of a log that tell why profiling failed. */
#pragma once

#include "analysis/doctor/schedule.h"
#include "base/text.h"

/* A process's first line with a symptom. */
struct symptom {
    uint32_t sign; /* enum sign */
    uint64_t pid, line_number;
    const char *line;
    const char *rest; /* What follows the sign's words, over line ends too. */
};

enum sign {
    SIGN_INIT,
    SIGN_SET_DEVICE,
    SIGN_NO_TEMPORARY,
    SIGN_ITERATION_GONE,
    SIGN_STOP_IN_WARMUP,
    SIGN_STOP_IN_RECORD,
    SIGN_STOP_IN_RECORD_AND_SAVE,
    SIGN_SKIPPED_SAVE,
    SIGN_STEP_AFTER_STOP,
    SIGN_DISK_FULL,
    SIGN_DEVICE_BUSY,
    SIGN_STARTED_TWICE,
    SIGN_CHANNEL_REFUSED,
    SIGNS
};

/* Of one log. Zeroed but for `name` at first. */
struct symptoms {
    const char *name;
    struct arena arena;
    VEC(struct symptom) list;
    bytes window;
    size_t searched;     /* Of the window. */
    uint64_t lines_gone; /* Before the window. */
};

/* Pieces may be cut anywhere. */
void symptoms_feed(struct symptoms *log, struct text piece);
void symptoms_end(struct symptoms *log);
void symptoms_free(struct symptoms *log);

/* What many logs repeat, as the ranks of a job do, is told once. */
void diagnose_logs(struct diagnoses *all, struct symptoms *const *logs, size_t count,
                   const struct scheduling *run);
