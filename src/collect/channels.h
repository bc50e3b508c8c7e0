/* The driver's channels that the switches call for on a chip, and how each is set up. */
#pragma once

#include "collect/settings.h"
#include "format/driver_abi.h"

/* In place of a record's size. */
enum { RECORDS_ARE_LINES = 0, RECORDS_UNMARKED = 1 };

/* How to open one channel on one chip, and where its bytes go. */
struct channel_plan {
    unsigned id;
    char stream[48]; /* The files' name, up to the device's number. */
    uint32_t record_size;
    enum channel_owner owner;
    uint32_t period_ms;
    /* What the user lacks if no channel that gives it opens; null if that is normal. */
    const char *gives;
    bool flushes;                  /* The device holds data back until it is asked. */
    bool appears_late;             /* Listed only once the device has started the process behind it. */
    bool samples_system;           /* Ends with --sys-period. */
    unsigned yields_to;            /* Not opened if the driver lists this one. */
    struct event_group counted[2]; /* By enum core_kind, on a channel of the cores' counters. */
    uint32_t config_size;
    _Alignas(8) char config[CHANNEL_CONFIG_LIMIT];
};

struct channel_plans {
    const struct settings *settings;
    const struct chip *chip;
    uint32_t cube_cores, vector_cores;
    size_t count;
    struct channel_plan items[CHANNEL_LIMIT];
};

/* Each adds its channels to `plans`. */
void channels_plan_tasks(struct channel_plans *plans);
void channels_plan_cores(struct channel_plans *plans);
void channels_plan_system(struct channel_plans *plans);

/* Of those, the ones that the second reader understands. */
void channels_plan_reader(struct channel_plans *plans);

/* Widens a capture's plan by the reader's. The cores count one group at a time, which is the capture's. */
void channels_share(struct channel_plan *plan, const struct channel_plan *readers);
/* Whether a channel that was started one way gives all that another plan asks for. */
bool channels_serves(const struct channel_plan *started, const struct channel_plan *plan);

/* For the planners. `config` may be null. */
void channels_add(struct channel_plans *plans, struct channel_plan plan, const void *config, size_t size);

/* The second word of the modules' switches, which tells them what the channels carry. */
uint64_t channels_high_switches(const struct settings *settings, const struct chip *chip);
bool channels_log_core_clock(const struct settings *settings, const struct chip *chip);

/* What --l2 counts in the memory management unit. */
extern const struct event_group smmu_events;

/* Arm's events for instructions and cycles. */
#define DEVICE_CPU_EVENTS "0x8,0x11"
