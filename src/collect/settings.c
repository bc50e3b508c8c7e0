#include "collect/settings.h"

#include "collect/clock.h"
#include "collect/files.h"
#include "format/profiler_abi.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#define METRICS (SWITCH_CUBE_METRICS | SWITCH_VECTOR_METRICS)
#define TASK_TIME_L1 (SWITCH_TASK_TIME | SWITCH_TASK_TRACK | SWITCH_TASK_L1)
#define ALWAYS (SWITCH_STEP_TRACE | SWITCH_OP_DETAIL | SWITCH_AICPU_MODEL | SWITCH_MODEL_LOAD)
#define DEFAULT_SWITCHES (SWITCH_ACL_API | TASK_TIME_L1 | METRICS | ALWAYS)

static_assert(DEFAULT_SWITCHES == UINT64_C(0xC0000000A4000847), "what the vendor's msprof sends by default");

/* Keys of the settings object that say "on" or "off". */
static const struct {
    const char *key;
    uint64_t bit;
} switch_keys[] = {
    {"acl", SWITCH_ACL_API},
    {"runtimeApi", SWITCH_RUNTIME_API},
    {"hcclTrace", SWITCH_HCCL},
    {"aicpuTrace", SWITCH_AICPU},
    {"msproftx", SWITCH_MSPROFTX},
    {"l2CacheTaskProfiling", SWITCH_L2_CACHE},
    {"taskTime", SWITCH_TASK_TIME},
    {"taskTrace", SWITCH_TASK_TIME},
    {"stars_acsq_task", SWITCH_TASK_TIME},
    {"ts_memcpy", SWITCH_TASK_TIME},
    {"runtimeTrace", SWITCH_TASK_TRACK},
    {"ts_keypoint", SWITCH_STEP_TRACE},
    {"ai_core_profiling", SWITCH_CUBE_METRICS},
    {"ai_core_lpm", SWITCH_CUBE_METRICS},
    {"aiv_profiling", SWITCH_VECTOR_METRICS},
};

void settings_new_run_tag(char tag[RUN_TAG_LENGTH + 1])
{
    uint64_t bits = 0;
    if (getrandom(&bits, sizeof bits, GRND_NONBLOCK) != sizeof bits)
        bits = clock_ns(CLOCK_REALTIME);
    for (int i = 0; i < RUN_TAG_LENGTH; i++, bits /= 26)
        tag[i] = (char)('A' + bits % 26);
    tag[RUN_TAG_LENGTH] = '\0';
}

bool settings_from_environment(struct settings *settings)
{
    const char *output = secure_getenv(OUTPUT_VARIABLE);
    const char *tag = secure_getenv(RUN_VARIABLE);
    if (!output || !*output)
        return false;
    *settings = (struct settings){.output = strdup(output), .switches = DEFAULT_SWITCHES};
    if (tag && strlen(tag) == RUN_TAG_LENGTH && strspn(tag, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == RUN_TAG_LENGTH)
        memcpy(settings->run_tag, tag, sizeof settings->run_tag);
    else
        settings_new_run_tag(settings->run_tag);
    return settings->output != NULL;
}

const struct event_group *settings_events(const struct chip *chip, bool cube)
{
    const struct event_group *group = chip_group(chip, chip->default_group);
    return cube ? chip_cube_group(chip, group) : group;
}

static void print_metrics(FILE *out, const char *cores, const struct event_group *group)
{
    fprintf(out, "\"%s_profiling_mode\":\"task-based\",\"%s_metrics\":\"%s\",\"%s_profiling_events\":\"",
            cores, cores, group->name, cores);
    for (int i = 0; i < group->count; i++)
        fprintf(out, "%s0x%x", i ? "," : "", group->events[i]);
    fputs("\",", out);
}

void settings_print(FILE *out, const struct settings *settings, const struct chip *chip, uint32_t device)
{
    fputc('{', out);
    for (size_t i = 0; i < sizeof switch_keys / sizeof *switch_keys; i++)
        fprintf(out, "\"%s\":\"%s\",", switch_keys[i].key,
                settings->switches & switch_keys[i].bit ? "on" : "off");
    print_metrics(out, "ai_core", settings_events(chip, true));
    print_metrics(out, "aiv", settings_events(chip, false));
    print_json_member(out, "prof_level", settings->switches & SWITCH_TASK_L1 ? "level1" : "level0");
    print_json_member(out, "app", program_invocation_short_name);
    print_json_member(out, "result_dir", settings->output);
    /* The vendor's parser insists on llc_profiling and the intervals even when nothing is sampled. */
    fprintf(out,
            "\"devices\":\"%u\",\"job_id\":\"%u\",\"hostProfiling\":%s,\"llc_profiling\":\"read\","
            "\"aicore_sampling_interval\":10,\"aiv_sampling_interval\":10}",
            device, device, device == DEVICE_LIMIT ? "true" : "false");
}
