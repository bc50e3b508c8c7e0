/* The host's API calls: the CANN lane and CANN_API. */
#include "format/host_records.h"
#include "views/timeline.h"
#include "views/views.h"

static struct text prefix_of(uint32_t level)
{
    switch (level) {
    case LEVEL_ACL:
        return text_of("AscendCL@");
    case LEVEL_RUNTIME:
        return text_of("Runtime@");
    case LEVEL_MODEL:
        return text_of("Model@");
    case LEVEL_NODE:
        return text_of("Node@");
    case LEVEL_COMMUNICATION:
        return text_of("Communication@");
    default:
        return text_of("Api@");
    }
}

static void thread_events(const struct range *range, struct event *event)
{
    const struct profile *profile = range->profile;
    bool *is_shown = zeroed(profile->sites.count, sizeof *is_shown);
    vec_each (call, &profile->calls)
        is_shown[call->site] |= !call->early;
    struct intern threads = {0};
    for (size_t i = 0; i < profile->sites.count; i++)
        if (is_shown[i])
            intern(&threads, &profile->sites.items[i].thread, sizeof(uint32_t));
    emit_lane(event, profile, &api_lane, NULL);
    emit_numbered_threads(event, lane_pid(profile, &api_lane, NULL), "Thread", &threads);
    intern_free(&threads);
    free(is_shown);
}

static void call_events(const struct range *range, struct event *event)
{
    const struct profile *profile = range->profile;
    uint32_t pid = lane_pid(profile, &api_lane, NULL);
    range_each (call, range, &profile->calls) {
        if (call->early)
            continue;
        const struct site *site = call_site(profile, call);
        uint32_t connection = call - profile->calls.items;
        span_begin(event, pid, site->thread, cell_name(site->title), call->start, call->end);
        event->prefix = prefix_of(site->level);
        event_arg(event, "Thread Id", cell_integer(site->thread));
        event_arg(event, "Mode", cell_name(site->family));
        event_arg(event, "level", cell_name(site->level_name));
        event_arg(event, "id", site->level == LEVEL_ACL ? cell_name(site->type_name) : cell_text("0"));
        event_arg(event, "item_id", cell_name(site->item_name));
        event_arg(event, "connection_id", cell_integer(connection));
        event_end(event);
        bool starts_at_launch = site->level == LEVEL_NODE && has_older_timeline(profile);
        if ((site->reaches_device && !starts_at_launch) || call->copies)
            emit_flow(event, PHASE_FLOW_START, pid, site->thread, call->start, call_flow(connection));
    }
}

static void rows(const struct range *range, struct row *row)
{
    const struct profile *profile = range->profile;
    range_each (call, range, &profile->calls) {
        const struct site *site = call_site(profile, call);
        if (!call->early)
            row_emit(row, cell_time(call->start), cell_time(call->end), cell_integer(site->level),
                     cell_unsigned((uint64_t)profile->pid << 32 | site->thread),
                     cell_integer(call - profile->calls.items), cell_name(site->title));
    }
}

void view_api_calls(struct catalog *catalog)
{
    catalog->topic = "cann";
    size_t count = catalog->profile->calls.count;
    struct table *table = add_database_table(catalog, "CANN_API",
                                             "startNs INTEGER,endNs INTEGER,type INTEGER,globalTid "
                                             "INTEGER,connectionId INTEGER PRIMARY KEY,name INTEGER");
    add_rows(table, rows, count, NULL, NULL);
    add_events(catalog, thread_events, count > 0, NULL, NULL);
    add_events(catalog, call_events, count, NULL, NULL);
}
