/* When a device has nothing to do between two of its operators, and what the host does meanwhile. */
#pragma once

#include "model/profile.h"

/* The host's and the device's clocks may disagree by this much. */
enum { CLOCK_SLACK_NS = 20000 };

struct gap {
    struct interval time;
    uint32_t operators; /* That started before it. */
    bool is_queued;     /* What ended it had long been launched, so the host is not to blame. */
};
typedef VEC(struct gap) gap_list;

/* Those of at least `least_ns`, in order. Copies and communication count as work, waits for events do not. */
gap_list find_gaps(const struct profile *profile, const struct device *device, int64_t least_ns);

/* For each gap the API that fills most of it, or NAME_NA where none fills a third. The caller frees them. */
name *calls_behind(const struct profile *profile, const gap_list *gaps);
