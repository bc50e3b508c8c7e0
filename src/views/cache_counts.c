/* l2_cache, soc_pmu and page_fault: a row for each record of a task. */
#include "model/cache_counts.h"

#include "views/views.h"

struct listing {
    enum cache_unit unit;
    bool has_names;
};

static void rows(const struct range *range, struct row *row)
{
    const struct listing *listing = range->data;
    range_each (count, range, &range->device->cache_counts->units[listing->unit]) {
        row_add(row, cell_integer(range->device->id));
        row_add(row, cell_integer(count->stream));
        row_add(row, cell_integer(count->id));
        if (listing->unit == CACHE_PAGE_FAULTS) {
            row_add(row, cell_unsigned(count->faults));
        } else {
            row_add(row, cell_decimals(count->hit_rate, 6));
            row_add(row, cell_decimals(count->miss_rate, 6));
        }
        if (listing->has_names)
            row_add(row, cell_name(count->op_name));
        row_end(row);
    }
}

static bool knows_operators(const struct profile *profile)
{
    vec_each (work, &profile->works)
        if (work->is_op)
            return true;
    return false;
}

void view_cache_counts(struct catalog *catalog)
{
    static const char *const reports[CACHE_UNITS][2] = {
        {"l2_cache", "Device_id,Stream Id,Task Id,Hit Rate,Victim Rate"},
        {"soc_pmu", "Device_id,Stream Id,Task Id,TLB Hit Rate,TLB Miss Rate"},
        {"page_fault", "Device Id,Stream Id,Task Id,Page Fault Num"},
    };
    bool has_names = knows_operators(catalog->profile);
    for (enum cache_unit unit = 0; unit < CACHE_UNITS; unit++) {
        struct listing *listing = arena_zeroed(&catalog->arena, 1, sizeof *listing);
        *listing = (struct listing){unit, has_names || unit == CACHE_PAGE_FAULTS};
        struct table *table = add_report(
            catalog, reports[unit][0],
            arena_text(&catalog->arena, "%s%s", reports[unit][1], listing->has_names ? ",Op Name" : ""));
        vec_each (device, &catalog->profile->devices) {
            if (unit == CACHE_L2 &&
                strcmp(meta_text(device->side->sample, "l2CacheTaskProfiling"), "on") == 0)
                table->why_empty =
                    "no kernel ran on an AI Core, or the driver has no channel for the L2 cache";
            if (device->cache_counts)
                add_rows(table, rows, device->cache_counts->units[unit].count, device, listing);
        }
    }
}
