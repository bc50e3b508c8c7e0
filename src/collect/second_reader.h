/* Who reads the records beside a capture, or without one. It is MSPTI. */
#pragma once

#include "collect/channels.h"
#include "collect/ring.h"

struct second_reader {
    /* On the poller. */
    ring_visitor *on_host;
    ring_visitor *on_standing; /* At its start, for the records of standing.h. */
    void (*before_turn)(void);
    /* After each reading of the rings. `is_behind` if they hold more, and `is_drain` if somebody waits. */
    void (*on_turn)(bool is_behind, bool is_drain);
    /* On any thread. Records are whole, unless they are RECORDS_UNMARKED. */
    void (*on_channel)(uint32_t device, const struct channel_plan *plan, const char *records, size_t size);
    void (*on_loss)(uint64_t records);
    /* After the drain of an aclFinalize, with no lock held. */
    void (*on_finalize)(void);
    void (*on_fork)(void); /* In the child. */
};

struct reader_wants {
    uint64_t switches;               /* For the modules. */
    bool points, tasks;              /* From the devices. */
    char metrics[METRICS_NAME_SIZE]; /* As --aic-metrics, or empty for none. */
};
