/* {ai,ctrl,ts}_cpu_{pmu_events,top_function}. */
#include "model/cpu_profile.h"

#include "base/sort.h"
#include "views/views.h"

#include <inttypes.h>
#include <stdio.h>

enum { SCHEDULER_FUNCTIONS = 5 };

/* A tally's keys, the highest sum first. */
struct ranking {
    const struct tally *tally;
    double total;
    uint32_t ids[];
};

DEFINE_SORT(sort_ids, uint32_t, ((const uint64_t *)context)[*a] > ((const uint64_t *)context)[*b])

static const struct ranking *rank(struct catalog *catalog, const struct tally *tally)
{
    struct ranking *ranking =
        arena_zeroed(&catalog->arena, 1, sizeof *ranking + tally->sums.count * sizeof *ranking->ids);
    ranking->tally = tally;
    for (uint32_t i = 0; i < tally->sums.count; i++) {
        ranking->ids[i] = i;
        ranking->total += (double)tally->sums.items[i];
    }
    sort_ids(ranking->ids, tally->sums.count, tally->sums.items);
    return ranking;
}

static const void *key_at(const struct ranking *ranking, size_t place)
{
    return interned(&ranking->tally->keys, ranking->ids[place]);
}

static uint64_t sum_at(const struct ranking *ranking, size_t place)
{
    return ranking->tally->sums.items[ranking->ids[place]];
}

static void event_rows(const struct range *range, struct row *row)
{
    for (size_t i = range->from; i < range->to; i++) {
        uint64_t event = *(const uint64_t *)key_at(range->data, i);
        char number[24];
        snprintf(number, sizeof number, "0x%" PRIx64, event);
        row_emit(row, cell_integer(range->device->id), cell_text(number),
                 cell_text(cpu_event_name(event) ? cpu_event_name(event) : "N/A"),
                 cell_unsigned(sum_at(range->data, i)));
    }
}

static void end_with_cycles(struct row *row, const struct ranking *ranking, size_t place)
{
    row_emit(row, cell_unsigned(sum_at(ranking, place)),
             cell_real((double)sum_at(ranking, place) * 100 / ranking->total));
}

static void function_rows(const struct range *range, struct row *row)
{
    const struct intern *texts = &range->device->cpu_profile->texts;
    for (size_t i = range->from; i < range->to; i++) {
        const struct cpu_function *key = key_at(range->data, i);
        row_add(row, cell_integer(range->device->id));
        row_add(row, cell_text(interned(texts, key->function)));
        row_add(row, cell_text(interned(texts, key->module)));
        end_with_cycles(row, range->data, i);
    }
}

static void address_rows(const struct range *range, struct row *row)
{
    for (size_t i = range->from; i < range->to; i++) {
        char address[24];
        snprintf(address, sizeof address, "0x%" PRIx64, *(const uint64_t *)key_at(range->data, i));
        row_add(row, cell_integer(range->device->id));
        row_add(row, cell_text(address));
        end_with_cycles(row, range->data, i);
    }
}

void view_cpu_profile(struct catalog *catalog)
{
    static const char *const names[PROFILED_CPUS][2] = {{"ai_cpu_pmu_events", "ai_cpu_top_function"},
                                                        {"ctrl_cpu_pmu_events", "ctrl_cpu_top_function"},
                                                        {"ts_cpu_pmu_events", "ts_cpu_top_function"}};
    for (size_t cpu = 0; cpu < PROFILED_CPUS; cpu++) {
        bool has_symbols = cpu != PROFILED_SCHEDULER;
        struct table *events = add_report(catalog, names[cpu][0], "Device_id,Event,Name,Count");
        struct table *functions = add_report(catalog, names[cpu][1],
                                             has_symbols ? "Device_id,Function,Module,Cycles,Cycles(%)"
                                                         : "Device_id,Function,Cycles,Cycles(%)");
        vec_each (device, &catalog->profile->devices) {
            const char *key = has_symbols ? "aiCtrlCpuProfiling" : "tsCpuProfiling";
            if (strcmp(meta_text(device->side->sample, key), "on") == 0)
                events->why_empty = functions->why_empty = "the device sent no samples of this CPU";
            if (!device->cpu_profile)
                continue;
            const struct tally *counts = &device->cpu_profile->events[cpu];
            const struct tally *cycles = &device->cpu_profile->cycles[cpu];
            add_rows(events, event_rows, counts->sums.count, device, rank(catalog, counts));
            add_rows(functions, has_symbols ? function_rows : address_rows,
                     has_symbols ? cycles->sums.count : MIN(cycles->sums.count, SCHEDULER_FUNCTIONS), device,
                     rank(catalog, cycles));
        }
    }
}
