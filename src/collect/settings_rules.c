/* Which switches go together and on which chips, and what follows from them. */
#include "collect/settings.h"

#include "base/text.h"
#include "format/profiler_abi.h"

/* As the vendor's collector adds them to every START. */
#define ALWAYS (SWITCH_STEP_TRACE | SWITCH_OP_DETAIL | SWITCH_AICPU_MODEL | SWITCH_MODEL_LOAD)

enum { USUAL_HIGHEST_HZ = 100 };

/* Turning something off asks nothing of the chip or of other switches. */
static bool is_asked_for(const struct settings *settings, enum switch_id id)
{
    const struct switch_row *row = &switch_table[id];
    return settings_given(settings, id) && (settings->values[id] || strncmp(row->value, "off|", 4) != 0);
}

static bool check_without_application(struct settings *settings, struct refusal *refusal)
{
    const uint32_t *values = settings->values;
    for (enum switch_id id = ASCENDCL; id < HOST_SYS; id++) {
        const char *name = switch_table[id].name;
        if (id <= MSPROFTX && is_asked_for(settings, id))
            return settings_refuse(refusal, "--%s needs an application to profile", name);
        if (id != SYS_PERIOD && !settings->devices && is_asked_for(settings, id))
            return settings_refuse(refusal, "--%s needs an application, or --sys-devices=all|ID,ID", name);
    }
    if (values[AIC_MODE] == AIC_BY_TASK)
        return settings_refuse(refusal,
                               "--aic-mode=task-based needs an application; system data is sample-based");
    if (!settings->devices && !values[HOST_SYS] && !values[HOST_USAGE])
        return settings_refuse(refusal, "--sys-period needs --sys-devices, --host-sys or --host-sys-usage");
    if (values[HOST_SYS] & ~HOST_NETWORK && !values[HOST_SYS_PID])
        return settings_refuse(refusal, "--host-sys needs an application, or --host-sys-pid=PID");
    settings->values[AI_CORE] &= settings->devices != 0;
    return values[SYS_PERIOD] ||
           settings_refuse(refusal, "system data needs an application, or --sys-period=SECONDS");
}

bool settings_check(struct settings *settings, struct refusal *refusal)
{
    for (enum switch_id id = ASCENDCL; id < SWITCH_COUNT; id++) {
        const struct switch_row *row = &switch_table[id], *needed = &switch_table[row->needs];
        if (row->needs && is_asked_for(settings, id) && !settings->values[row->needs])
            return settings_refuse(refusal, "--%s needs --%s=%s", row->name, needed->name,
                                   needed->kind == TAKES_LIST ? needed->value : "on");
    }
    if (settings_given(settings, HOST_FREQ) && !settings->values[HOST_SYS] && !settings->values[HOST_USAGE])
        return settings_refuse(refusal, "--host-sys-usage-freq needs --host-sys-usage or --host-sys");
    static const enum switch_id not_dynamic[] = {DELAY, DURATION, SYS_DEVICES, SYS_PERIOD, CPU_PROFILING};
    for (size_t i = 0; settings->values[DYNAMIC] && i < sizeof not_dynamic / sizeof *not_dynamic; i++)
        if (is_asked_for(settings, not_dynamic[i]))
            return settings_refuse(refusal, "--%s does not go with --dynamic=on; leave one out",
                                   switch_table[not_dynamic[i]].name);
    return settings->has_application || check_without_application(settings, refusal);
}

static void append(struct refusal *refusal, const char *separator, struct text word)
{
    size_t used = strlen(refusal->text);
    snprintf(refusal->text + used, sizeof refusal->text - used, "%s%.*s", separator, (int)word.size,
             word.data);
}

static bool has(const struct chip *chip, uint32_t needs)
{
    return !needs || chip_has(chip, needs);
}

static bool fit_switch(struct settings *settings, enum switch_id id, const struct chip *chip,
                       struct refusal *refusal)
{
    const struct switch_row *row = &switch_table[id];
    const char *name = chip_sources(chip)->name;
    if (!has(chip, row->chip_needs)) {
        if (row->kind == TAKES_CHOICE && !is_asked_for(settings, id))
            settings->values[id] = 0;
        return !is_asked_for(settings, id) ||
               settings_refuse(refusal, "--%s is not available on %s; leave it out", row->name, name);
    }
    if (row->kind != TAKES_CHOICE || has(chip, row->choice_needs[settings->values[id]]))
        return true;
    settings_refuse(refusal, "that value of --%s is not available on %s; the choices are", row->name, name);
    struct text choices = text_of(row->value);
    for (int place = 0; choices.size; place++) {
        struct text choice = text_cut(&choices, '|');
        if (has(chip, row->choice_needs[place]))
            append(refusal, place ? "|" : " ", choice);
    }
    return false;
}

static bool fit_metrics(struct settings *settings, const struct chip *chip, struct refusal *refusal)
{
    const struct chip_sources *sources = chip_sources(chip);
    const struct event_group *custom = &settings->custom;
    bool fits = custom->count <= chip->counters;
    for (int i = 0; i < custom->count; i++)
        fits &= custom->events[i] <= sources->highest_event;
    if (custom->count)
        return fits ||
               settings_refuse(
                   refusal, "--aic-metrics=%s is not valid on %s; give up to %d registers from 0x1 to 0x%X",
                   settings->metrics, sources->name, chip->counters, sources->highest_event);
    const char *asked = *settings->metrics ? settings->metrics : chip->default_group;
    settings_refuse(refusal, "--aic-metrics=%s is not valid on %s; the choices are ", asked, sources->name);
    for (const struct event_group *group = chip->groups; group->name; group++) {
        if (strcasecmp(group->name, asked) == 0) {
            snprintf(settings->metrics, sizeof settings->metrics, "%s", group->name);
            return true;
        }
        append(refusal, group == chip->groups ? "" : "|", text_of(group->name));
    }
    append(refusal, "|", text_of("Custom:REGISTERS"));
    return false;
}

static uint64_t switch_mask(const struct settings *settings)
{
    uint64_t mask = settings->has_application ? ALWAYS | settings->further_bits : 0;
    for (enum switch_id id = ASCENDCL; id < SWITCH_COUNT; id++)
        if (switch_table[id].kind == TAKES_CHOICE)
            mask |= switch_table[id].bits[settings->values[id]];
    /* With task time the modules report model runs anyway, and this bit would add the detail of --ge-api=l1.
     */
    if (settings->values[MODEL_EXECUTION] && !settings->values[TASK_TIME])
        mask |= SWITCH_MODEL_EXECUTION;
    return mask;
}

bool settings_fit(struct settings *settings, const struct chip *chip, struct refusal *refusal)
{
    /* A task's counters have no report without its times, so they are off then unless asked for. */
    if (settings->has_application && !settings->values[TASK_TIME] &&
        settings->values[AIC_MODE] == AIC_BY_TASK && !settings_given(settings, AI_CORE) &&
        !settings_given(settings, AIC_METRICS))
        settings->values[AI_CORE] = 0;
    settings->switches = switch_mask(settings);
    if (!chip)
        return true;
    for (enum switch_id id = ASCENDCL; id < SWITCH_COUNT; id++)
        if (!fit_switch(settings, id, chip, refusal))
            return false;
    if (settings->values[HARDWARE_MEM_FREQ] > USUAL_HIGHEST_HZ && !chip_has(chip, HAS_FAST_SAMPLING))
        return settings_refuse(refusal, "--sys-hardware-mem-freq=%u is not valid on %s; give 1 to %d",
                               settings->values[HARDWARE_MEM_FREQ], chip_sources(chip)->name,
                               USUAL_HIGHEST_HZ);
    return fit_metrics(settings, chip, refusal);
}

struct event_group settings_events(const struct settings *settings, const struct chip *chip, bool cube)
{
    if (settings->custom.count) {
        struct event_group custom = settings->custom;
        custom.name = settings->metrics;
        return custom;
    }
    const struct event_group *group = chip_group(chip, settings->metrics);
    return cube ? *chip_cube_group(chip, group) : *group;
}
