#include "collect/sample_json.h"

#include "base/text.h"
#include "collect/channels.h"
#include "collect/files.h"
#include "format/profiler_abi.h"

#include <errno.h>

static void print_switch(FILE *out, const char *key, bool is_on)
{
    print_json_member(out, key, is_on ? "on" : "off");
}

static void print_table(FILE *out, const struct settings *settings)
{
    for (enum switch_id id = ASCENDCL; id < SWITCH_COUNT; id++) {
        const struct switch_row *row = &switch_table[id];
        for (struct text keys = text_of(row->keys ? row->keys : ""); keys.size;) {
            struct text key = text_cut(&keys, '|');
            fprintf(out, "\"%.*s\":", (int)key.size, key.data);
            if (row->kind == TAKES_NUMBER)
                fprintf(out, "%u,", settings_period_ms(settings, id));
            else
                fputs(settings->values[id] ? "\"on\"," : "\"off\",", out);
        }
    }
}

static void print_events(FILE *out, const struct event_group *group)
{
    for (int i = 0; i < group->count; i++)
        fprintf(out, "%s0x%x", i ? "," : "", group->events[i]);
}

static void print_metrics(FILE *out, const struct settings *settings, const struct chip *chip, bool cube)
{
    const char *cores = cube ? "ai_core" : "aiv";
    struct event_group group = {.name = ""};
    if (chip && settings->values[AI_CORE])
        group = settings_events(settings, chip, cube);
    fprintf(out, "\"%s_profiling_mode\":\"%s-based\",\"%s_metrics\":\"%s\",\"%s_profiling_events\":\"", cores,
            settings->values[AIC_MODE] == AIC_SAMPLED ? "sample" : "task", cores, group.name, cores);
    print_events(out, &group);
    fputs("\",", out);
}

static void print_l2(FILE *out, const struct chip *chip)
{
    const struct event_group *events = &chip_sources(chip)->l2_events;
    fputs("\"l2CacheTaskProfilingEvents\":\"", out);
    print_events(out, events);
    if (chip_has(chip, HAS_SOC_PMU)) {
        fputs("\",\"npuEvents\":\"HA:", out);
        print_events(out, events);
        fputs(";SMMU:", out);
        print_events(out, &smmu_events);
    }
    fputs("\",", out);
}

static void print_tasks(FILE *out, const struct settings *settings, const struct chip *chip)
{
    static const char *const levels[] = {"off", "level1", "level0", "level1", "level2", "level3"};
    static const char *const ge_levels[] = {"off", "l0", "l1"};
    static const char *const logs[] = {[DIALECT_TIMELINE] = "ts_timeline",
                                       [DIALECT_HWTS] = "hwts_log",
                                       [DIALECT_STARS] = "stars_acsq_task",
                                       [DIALECT_WIDE_STARS] = "stars_acsq_task"};
    const uint32_t *values = settings->values;
    print_json_member(out, "prof_level", levels[values[TASK_TIME]]);
    print_json_member(out, "geApi", ge_levels[values[GE_API]]);
    print_switch(out, "ts_keypoint", settings->has_application);
    print_switch(out, "communicationAlone", values[HCCL] && !values[TASK_TIME]); /* Ours. */
    print_switch(out, "taskBlockShink", values[TASK_BLOCK] == BLOCKS_SHRUNK);
    print_metrics(out, settings, chip, true);
    print_metrics(out, settings, chip, false);
    if (!chip)
        return;
    print_switch(out, logs[chip->dialect], settings_log_tasks(settings));
    print_switch(out, "ai_core_lpm", channels_log_core_clock(settings, chip));
    print_switch(out, "ccuInstr", chip_has(chip, HAS_CCU) && settings->switches & SWITCH_TASK_L1);
    if (values[L2])
        print_l2(out, chip);
}

static void print_system(FILE *out, const struct settings *settings, const struct chip *chip)
{
    const uint32_t *values = settings->values;
    const char *llc = values[LLC_PROFILING] == LLC_OF_WRITES ? "write" : "read";
    /* The vendor's parser insists on one that the chip has, even when nothing is sampled. */
    print_json_member(out, "llc_profiling", !chip || chip_has(chip, HAS_LLC) ? llc : "capacity");
    print_json_member(out, "llc_profiling_events", values[HARDWARE_MEM] ? llc : "");
    print_json_member(out, "ddr_profiling_events", values[HARDWARE_MEM] ? "read,write" : "");
    print_json_member(out, "hbm_profiling_events", values[HARDWARE_MEM] ? "read,write" : "");
    print_json_member(out, "ts_cpu_profiling_events", values[CPU_PROFILING] ? DEVICE_CPU_EVENTS : "");
    print_json_member(out, "ai_ctrl_cpu_profiling_events", values[CPU_PROFILING] ? DEVICE_CPU_EVENTS : "");
    print_switch(out, "appMemProfiling", settings->has_application);
    print_switch(out, "ubProfiling", values[IO_PROFILING] || values[INTERCONNECTION]);
    fprintf(out, "\"ubInterval\":%u,\"hardware_mem_sampling_interval\":%u,\"sysLpFreq\":%u,",
            settings_period_ms(settings, values[INTERCONNECTION] ? INTERCONNECTION_FREQ : IO_FREQ),
            settings_period_us(settings, HARDWARE_MEM_FREQ), settings_period_us(settings, SYS_LP_FREQ));
    fprintf(out, "\"ddr_master_id\":0,\"instrProfilingFreq\":%u,\"profiling_period\":%d,", values[INSTR_FREQ],
            values[SYS_PERIOD] ? (int)values[SYS_PERIOD] : -1);
}

static void print_host(FILE *out, const struct settings *settings)
{
    const uint32_t *values = settings->values;
    print_switch(out, "host_cpu_profiling", values[HOST_SYS] & HOST_CPU);
    print_switch(out, "host_mem_profiling", values[HOST_SYS] & HOST_MEM);
    print_switch(out, "host_disk_profiling", values[HOST_SYS] & HOST_DISK);
    print_switch(out, "host_network_profiling", values[HOST_SYS] & HOST_NETWORK);
    print_switch(out, "host_osrt_profiling", values[HOST_SYS] & HOST_OSRT);
    print_switch(out, "hostAllPidCpuProfiling", values[HOST_USAGE] & HOST_CPU);
    print_switch(out, "hostAllPidMemProfiling", values[HOST_USAGE] & HOST_MEM);
    fprintf(out, "\"host_disk_freq\":%u,\"host_sys_pid\":%d,", values[HOST_FREQ], settings_watched(settings));
}

void sample_json_print(FILE *out, const struct settings *settings, const struct chip *chip, uint32_t device)
{
    fputc('{', out);
    print_table(out, settings);
    print_tasks(out, settings, chip);
    print_system(out, settings, chip);
    print_host(out, settings);
    print_json_member(out, "profMode", settings->has_application ? "" : "system");
    print_json_member(out, "app", settings->has_application ? program_invocation_short_name : "");
    if (settings->values[DELAY])
        fprintf(out, "\"delayTime\":\"%u\",", settings->values[DELAY]);
    if (settings->values[DURATION])
        fprintf(out, "\"durationTime\":\"%u\",", settings->values[DURATION]);
    print_json_member(out, "result_dir", settings->output);
    fprintf(out, "\"devices\":\"%u\",\"job_id\":\"%u\",\"hostProfiling\":%s}", device, device,
            device == DEVICE_LIMIT ? "true" : "false");
}
