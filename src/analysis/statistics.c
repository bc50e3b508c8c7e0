#include "analysis/statistics.h"

#include "base/parallel.h"

static void find_section(void *context, size_t section, unsigned worker)
{
    (void)worker;
    struct statistics *s = context;
    const struct profile *profile = s->profile;
    if (!s->wanted[section])
        return;
    switch (section) {
    case SECTION_TIME:
        vec_each (device, &profile->devices)
            s->breakdowns[device - profile->devices.items] = breakdown_of(device);
        break;
    case SECTION_FINDINGS:
        s->advice = advise(profile);
        break;
    case SECTION_STEPS:
        vec_each (device, &profile->devices)
            s->steps[device - profile->devices.items] = steps_of(profile, device, s->step_range);
        break;
    case SECTION_TORCH:
        s->torch = group_by_torch(profile);
        break;
    case SECTION_COMMUNICATION:
        s->communication = group_communication(profile);
        break;
    case SECTION_API:
        s->api = group_api_calls(profile);
        break;
    case SECTION_MEMORY:
        s->memory = find_memory_peaks(profile);
        break;
    default:
        s->operators[section - SECTION_TYPES] = group_operators(profile, NULL, section - SECTION_TYPES);
    }
}

void statistics_find(struct statistics *statistics)
{
    const struct profile *profile = statistics->profile;
    statistics->breakdowns = zeroed(profile->devices.count + 1, sizeof *statistics->breakdowns);
    statistics->steps = zeroed(profile->devices.count + 1, sizeof *statistics->steps);
    size_t size = profile->calls.count;
    vec_each (device, &profile->devices)
        size += device->tasks.count;
    (size > WORTH_THREADS ? parallel_for : serial_for)(SECTION_COUNT, find_section, statistics);
}

void statistics_free(struct statistics *statistics)
{
    for (size_t i = 0; i < statistics->profile->devices.count; i++)
        steps_free(&statistics->steps[i]);
    free(statistics->steps);
    free(statistics->breakdowns);
    advice_free(&statistics->advice);
    for (size_t key = 0; key < OPERATOR_KEYS; key++)
        operator_groups_free(&statistics->operators[key]);
    torch_groups_free(&statistics->torch);
    vec_free(&statistics->communication);
    vec_free(&statistics->api);
    vec_free(&statistics->memory);
}
