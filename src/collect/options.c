#include "collect/options.h"

#include "base/text.h"
#include "collect/json_members.h"

#include <stdlib.h>

static bool is_among(const char *word, const char *list)
{
    for (struct text rest = text_of(list); rest.size;)
        if (text_is(text_cut(&rest, '|'), word))
            return true;
    return false;
}

/* A key is a flag with underscores. */
static enum switch_id switch_named(const char *key)
{
    char name[sizeof((struct json_member *)0)->key];
    snprintf(name, sizeof name, "%s", key);
    for (char *at = name; (at = strchr(at, '_'));)
        *at = '-';
    for (enum switch_id id = ASCENDCL; id < SWITCH_COUNT; id++)
        if (strcasecmp(name, switch_table[id].name) == 0)
            return id;
    return NO_SWITCH;
}

bool options_set(struct settings *settings, const char *key, const char *value, struct refusal *refusal)
{
    if (is_among(key, "task_tsfw|sys_mem_serviceflow|optype|nts_metrics")) {
        if (*value && strcasecmp(value, "off") != 0)
            fprintf(stderr, "msprof: %s has no effect: Cairn's collector does not collect it\n", key);
        return true;
    }
    enum switch_id id = strcmp(key, "task_trace") == 0 ? TASK_TIME : switch_named(key);
    if (!id)
        return settings_refuse(refusal,
                               "\"%s\" is no option. The options are msprof's switches with _ for -, "
                               "such as task_time; see msprof --help",
                               key);
    if (id == DELAY || id == DURATION || id == DYNAMIC)
        return settings_refuse(refusal, "\"%s\" works only as msprof's --%s", key, switch_table[id].name);
    const struct switch_row *row = &switch_table[id];
    if (id == AIC_METRICS) /* Empty stands for the chip's usual group. */
        return settings_set(settings, AI_CORE, "on", refusal) &&
               (!*value || settings_set(settings, id, value, refusal));
    bool turns_on = row->kind == TAKES_NUMBER && row->needs >= HARDWARE_MEM && row->needs <= SYS_LP;
    return settings_set(settings, id, value, refusal) &&
           (!turns_on || settings_set(settings, row->needs, "on", refusal));
}

bool options_check(struct settings *settings, struct refusal *refusal)
{
    const uint32_t *values = settings->values;
    for (enum switch_id id = ASCENDCL; id < SWITCH_COUNT; id++) {
        enum switch_id needs = switch_table[id].needs;
        if (id == HOST_FREQ ? !values[HOST_SYS] && !values[HOST_USAGE] : needs && !values[needs]) {
            settings->given &= ~(UINT64_C(1) << id);
            settings->values[id] = switch_table[id].usual;
        }
    }
    return settings_check(settings, refusal);
}

static bool read_option(const struct json_member *member, void *context, struct refusal *refusal)
{
    struct options *options = context;
    const char *key = member->key, *value = member->value;
    if (strcasecmp(key, "output") == 0)
        return snprintf(options->output, sizeof options->output, "%s", value) >= 0;
    if (strcasecmp(key, "switch") == 0) {
        options->is_on = strcasecmp(value, "on") == 0;
        return options->is_on || strcasecmp(value, "off") == 0 ||
               settings_refuse(refusal, "\"switch\": \"%s\" is not valid; the choices are off|on", value);
    }
    /* Step points are always collected, and the graph engine places them. */
    return is_among(key, "training_trace|fp_point|bp_point") ||
           (!*value && strcmp(key, "storage_limit") == 0) ||
           options_set(&options->settings, key, value, refusal);
}

static void begin(struct options *options, bool is_on)
{
    *options = (struct options){.is_on = is_on};
    settings_init(&options->settings, true);
}

bool options_from_acl_json(struct options *options, const char *text, size_t size, struct refusal *refusal)
{
    begin(options, false);
    options->settings.values[RUNTIME_API] = true;
    return json_each_member(text, size, read_option, options, refusal) &&
           options_check(&options->settings, refusal);
}

bool options_from_graph_engine(struct options *options, const char *text, size_t size,
                               struct refusal *refusal)
{
    begin(options, true);
    options->settings.values[AI_CORE] = false;
    return json_each_member(text, size, read_option, options, refusal) &&
           options_check(&options->settings, refusal);
}

/* The launcher's keys that the table's `keys` do not settle. */
static const struct launcher_key {
    const char *key, *flag;
    uint32_t per_second; /* For a period: how many of its units make a second. */
    uint32_t bit;        /* For an item of a list. */
} launcher_keys[] = {
    {"geApi", .flag = "ge-api"},
    {"ai_core_profiling_mode", .flag = "aic-mode"},
    {"ai_core_metrics", .flag = "aic-metrics"},
    {"instrProfilingFreq", .flag = "instr-profiling-freq"},
    {"mstxDomainInclude", .flag = "mstx-domain-include"},
    {"mstxDomainExclude", .flag = "mstx-domain-exclude"},
    {"storageLimit", .flag = "storage-limit"},
    {"delayTime", .flag = "delay"},
    {"durationTime", .flag = "duration"},
    {"llc_profiling", .flag = "llc-profiling"},
    {"hardware_mem_sampling_interval", "sys-hardware-mem-freq", .per_second = 1000000},
    {"sysLpFreq", "sys-lp-freq", .per_second = 1000000},
    {"host_cpu_profiling", "host-sys", .bit = HOST_CPU},
    {"host_mem_profiling", "host-sys", .bit = HOST_MEM},
    {"host_disk_profiling", "host-sys", .bit = HOST_DISK},
    {"host_network_profiling", "host-sys", .bit = HOST_NETWORK},
    {"host_osrt_profiling", "host-sys", .bit = HOST_OSRT},
    {"hostAllPidCpuProfiling", "host-sys-usage", .bit = HOST_CPU},
    {"hostAllPidMemProfiling", "host-sys-usage", .bit = HOST_MEM},
};

static struct launcher_key launcher_key(const char *key)
{
    for (size_t i = 0; i < sizeof launcher_keys / sizeof *launcher_keys; i++)
        if (strcmp(key, launcher_keys[i].key) == 0)
            return launcher_keys[i];
    for (enum switch_id id = ASCENDCL; id < SWITCH_COUNT; id++) {
        const struct switch_row *row = &switch_table[id];
        struct text keys = text_of(row->keys && id != HARDWARE_MEM_FREQ ? row->keys : "");
        if (keys.size && text_is(text_cut(&keys, '|'), key))
            return (struct launcher_key){key, row->name, .per_second = row->kind == TAKES_NUMBER ? 1000 : 0};
    }
    return (struct launcher_key){.flag = ""};
}

struct launcher_reading {
    struct options *options;
    bool shrinks_blocks;
    char vector_metrics[METRICS_NAME_SIZE]; /* As the user gave them; the cube's may be a variant. */
};

/* The launcher writes every key, whatever the chip, and has checked the user's own. */
static bool read_launcher_key(const struct json_member *member, void *context, struct refusal *refusal)
{
    struct launcher_reading *reading = context;
    struct options *options = reading->options;
    struct settings *settings = &options->settings;
    const char *value = member->value;
    if (strcmp(member->key, "result_dir") == 0)
        snprintf(options->output, sizeof options->output, "%s", value);
    if (strcmp(member->key, "msprofBinPid") == 0)
        snprintf(options->launcher, sizeof options->launcher, "%lu", strtoul(value, NULL, 10) & INT32_MAX);
    if (strcmp(member->key, "aiv_metrics") == 0)
        snprintf(reading->vector_metrics, METRICS_NAME_SIZE, "%.*s", METRICS_NAME_SIZE - 1, value);
    reading->shrinks_blocks |= strcmp(member->key, "taskBlockShink") == 0 && strcmp(value, "on") == 0;

    struct launcher_key meaning = launcher_key(member->key);
    enum switch_id id = switch_named(meaning.flag);
    if (!id || !*value || (id == LLC_PROFILING && strcmp(value, "write") != 0))
        return true;
    if (meaning.bit) {
        settings->values[id] |= strcmp(value, "on") == 0 ? meaning.bit : 0;
        return true;
    }
    char hertz[24];
    unsigned long period = strtoul(value, NULL, 10);
    if (meaning.per_second > 1000 && period < 100) /* Older launchers give these in ms too. */
        meaning.per_second = 1000;
    if (meaning.per_second && period) {
        snprintf(hertz, sizeof hertz, "%lu", meaning.per_second / period);
        value = hertz;
    }
    if (!settings_set(settings, id, value, refusal))
        return false;
    if (switch_table[id].chip_needs && settings->values[id] == switch_table[id].usual)
        settings->given &= ~(UINT64_C(1) << id);
    return true;
}

bool options_from_launcher(struct options *options, const char *text, size_t size, struct refusal *refusal)
{
    struct launcher_reading reading = {.options = options};
    begin(options, true);
    if (!json_each_member(text, size, read_launcher_key, &reading, refusal) ||
        (*reading.vector_metrics &&
         !settings_set(&options->settings, AIC_METRICS, reading.vector_metrics, refusal)))
        return false;
    uint32_t *blocks = &options->settings.values[TASK_BLOCK];
    if (*blocks && !reading.shrinks_blocks)
        *blocks = BLOCKS_ALL;
    return options_check(&options->settings, refusal);
}
