/* What to collect and where to put it, and how that travels from msprof to the application's process. */
#pragma once

#include "collect/switches.h"

#include <stdio.h>
#include <unistd.h>

/* The directory that captures are made in. The collector is idle without it. */
#define OUTPUT_VARIABLE "CAIRN_OUTPUT"
/* The letters that end the name of every capture of one run of msprof, which finds them by it. */
#define RUN_VARIABLE "CAIRN_RUN"
/* The switches that were given, as name=value, parted by spaces. */
#define SWITCHES_VARIABLE "CAIRN_SWITCHES"
/* Stands for a space within a value in the environment. */
#define INNER_SPACE '\x1F'
enum { RUN_TAG_LENGTH = 8, METRICS_NAME_SIZE = 96 };

#define ALL_DEVICES UINT64_MAX

struct settings {
    char *output;
    char run_tag[RUN_TAG_LENGTH + 1];
    bool has_application;
    uint64_t given; /* A bit for each switch. */
    uint32_t values[SWITCH_COUNT];
    char metrics[METRICS_NAME_SIZE]; /* --aic-metrics, or empty for the chip's usual group. */
    struct event_group custom;       /* Has a count if those are Custom. */
    char domains[256];               /* --mstx-domain-include or --mstx-domain-exclude. */
    uint64_t devices;                /* --sys-devices, a bit for each. */
    uint64_t further_bits; /* Asked of the modules by aclprofStart; they need no channel and have no flag. */
    uint64_t switches;     /* The SWITCH_ bits that follow, from settings_fit(). */
};

/* Why settings cannot be used, as a sentence for the user. */
struct refusal {
    char text[512];
};

/* Settings are made in this order: the defaults, any switches, the check, and the fit to a chip. */
void settings_init(struct settings *settings, bool has_application);
bool settings_set(struct settings *settings, enum switch_id id, const char *value, struct refusal *refusal);
bool settings_check(struct settings *settings, struct refusal *refusal);
/* `chip` is null where only the host is sampled. */
bool settings_fit(struct settings *settings, const struct chip *chip, struct refusal *refusal);

/* Fills the refusal and returns false. */
__attribute__((format(printf, 2, 3))) bool settings_refuse(struct refusal *refusal, const char *format, ...);

static inline bool settings_given(const struct settings *settings, enum switch_id id)
{
    return settings->given >> id & 1;
}

static inline uint32_t settings_period_us(const struct settings *settings, enum switch_id frequency)
{
    return 1000000 / settings->values[frequency];
}

/* Whatever is set up in ms is sampled at 100 Hz at most. */
static inline uint32_t settings_period_ms(const struct settings *settings, enum switch_id frequency)
{
    return settings->values[frequency] < 100 ? 1000 / settings->values[frequency] : 10;
}

/* Whether the device logs its tasks: all of them matter, or those of communication. */
static inline bool settings_log_tasks(const struct settings *settings)
{
    return settings->values[TASK_TIME] || settings->values[HCCL];
}

/* The process that --host-sys samples. */
static inline pid_t settings_watched(const struct settings *settings)
{
    return settings->values[HOST_SYS_PID] ? (pid_t)settings->values[HOST_SYS_PID] : getpid();
}

/* The events that the cube or the vector cores count. */
struct event_group settings_events(const struct settings *settings, const struct chip *chip, bool cube);

/* The value of SWITCHES_VARIABLE. */
void settings_print_switches(FILE *out, const struct settings *settings);
/* Up to the check. False when this process is not being profiled. Free `output` afterwards. */
bool settings_from_environment(struct settings *settings);
/* The same from the values of the three variables, of which the last two may be null. */
bool settings_from_text(struct settings *settings, const char *output, const char *tag, const char *switches,
                        struct refusal *refusal);

void settings_new_run_tag(char tag[RUN_TAG_LENGTH + 1]);
