/* os_runtime_statistic, the OS Runtime API lane and OSRT_API. */
#include "model/os_calls.h"

#include "base/sort.h"
#include "views/timeline.h"
#include "views/views.h"

static const struct lane lane = {"OS Runtime API", {13, 13}};

DEFINE_SORT(sort_sites, struct os_site, a->total > b->total)

struct statistic {
    double total;
    struct os_site sites[];
};

static void statistic_rows(const struct range *range, struct row *row)
{
    const struct statistic *all = range->data;
    for (const struct os_site *site = all->sites + range->from; site < all->sites + range->to; site++)
        /* Time(%) is a fraction of 1, as the vendor has it. */
        row_emit(row, cell_text("host"), cell_integer(range->profile->pid), cell_integer(site->thread),
                 cell_name(site->function), cell_decimals((double)site->total / all->total, 8),
                 cell_duration(site->total), cell_unsigned(site->count),
                 cell_real((double)site->total / (double)site->count / 1000), cell_duration(site->longest),
                 cell_duration(site->shortest));
}

static void call_rows(const struct range *range, struct row *row)
{
    const struct os_calls_of_host *os = range->profile->os_calls;
    range_each (call, range, &os->calls) {
        const struct os_site *site = &os->sites.items[call->site];
        row_emit(row, cell_name(site->function),
                 cell_unsigned((uint64_t)range->profile->pid << 32 | site->thread), cell_time(call->start),
                 cell_time(call->end));
    }
}

static void lane_events(const struct range *range, struct event *event)
{
    emit_lane(event, range->profile, &lane, NULL);
    uint32_t pid = lane_pid(range->profile, &lane, NULL);
    struct intern threads = {0};
    vec_each (site, &range->profile->os_calls->sites) {
        uint32_t known = intern_count(&threads);
        if (intern(&threads, &site->thread, sizeof site->thread) < known)
            continue;
        char *title = formatted("Thread %u", site->thread);
        emit_thread(event, pid, site->thread, cell_text(title),
                    has_older_timeline(range->profile) ? (int64_t)site->thread : -1);
        free(title);
    }
    intern_free(&threads);
}

static void call_events(const struct range *range, struct event *event)
{
    const struct os_calls_of_host *os = range->profile->os_calls;
    uint32_t pid = lane_pid(range->profile, &lane, NULL);
    range_each (call, range, &os->calls) {
        const struct os_site *site = &os->sites.items[call->site];
        if (call->end < host_lanes_begin(range->profile))
            continue;
        span_begin(event, pid, site->thread, cell_name(site->function), call->start, call->end);
        event_end(event);
    }
}

void view_os_calls(struct catalog *catalog)
{
    const struct os_calls_of_host *os = catalog->profile->os_calls;
    struct table *report =
        add_report(catalog, "os_runtime_statistic",
                   "Device_id,Process ID,Thread ID,Name,Time(%),Time(us),Count,Avg(us),Max(us),Min(us)");
    if (strcmp(meta_text(catalog->profile->capture->host.sample, "host_osrt_profiling"), "on") == 0)
        report->why_empty = "no system call or pthread call was traced";
    if (!os->sites.count)
        return;
    size_t size = os->sites.count * sizeof *os->sites.items;
    struct statistic *all = arena_zeroed(&catalog->arena, 1, sizeof *all + size);
    memcpy(all->sites, os->sites.items, size);
    sort_sites(all->sites, os->sites.count, NULL);
    vec_each (site, &os->sites)
        all->total += (double)site->total;
    add_rows(report, statistic_rows, os->sites.count, NULL, all);

    add_rows(add_database_table(catalog, "OSRT_API",
                                "name INTEGER,globalTid NUMERIC,startNs NUMERIC,endNs NUMERIC"),
             call_rows, os->calls.count, NULL, NULL);
    catalog->topic = "os_runtime_api";
    add_events(catalog, lane_events, 1, NULL, NULL);
    add_events(catalog, call_events, os->calls.count, NULL, NULL);
}
