/* The Overlap Analysis lane and OVERLAP_ANALYSIS. */
#include "views/timeline.h"
#include "views/views.h"

static const struct lane lane = {"Overlap Analysis", {31, 20}};
static const char *const titles[OVERLAP_KINDS] = {"Computing", "Communication",
                                                  "Communication(Not Overlapped)", "Free"};

struct section_list {
    enum overlap_kind kind;
    size_t first_id;
};

static void lane_events(const struct range *range, struct event *event)
{
    emit_lane(event, range->profile, &lane, range->device);
    for (int kind = 0; kind < OVERLAP_KINDS; kind++)
        emit_thread(event, lane_pid(range->profile, &lane, range->device), kind, cell_text(titles[kind]),
                    has_older_timeline(range->profile) ? -1 : kind);
}

static void section_events(const struct range *range, struct event *event)
{
    const struct section_list *list = range->data;
    uint32_t pid = lane_pid(range->profile, &lane, range->device);
    struct cell title = cell_text(titles[list->kind]);
    range_each (section, range, &range->device->overlap[list->kind]) {
        span_begin(event, pid, list->kind, title, section->start, section->end);
        event_end(event);
    }
}

static void rows(const struct range *range, struct row *row)
{
    const struct section_list *list = range->data;
    const intervals *sections = &range->device->overlap[list->kind];
    range_each (section, range, sections)
        row_emit(row, cell_unsigned(list->first_id + (section - sections->items)),
                 cell_integer(range->device->id), cell_time(section->start), cell_time(section->end),
                 cell_integer(list->kind));
}

void view_overlap(struct catalog *catalog)
{
    catalog->topic = "overlap_analyse";
    struct table *table = add_database_table(
        catalog, "OVERLAP_ANALYSIS",
        "id INTEGER PRIMARY KEY,deviceId INTEGER,startNs NUMERIC,endNs NUMERIC,type INTEGER");
    size_t id = 0;
    vec_each (device, &catalog->profile->devices) {
        bool was_busy =
            device->overlap[OVERLAP_COMPUTING].count || device->overlap[OVERLAP_COMMUNICATION].count;
        bool is_drawn = was_busy || (!has_older_timeline(catalog->profile) && device->tasks.count);
        add_events(catalog, lane_events, is_drawn, device, NULL);
        for (enum overlap_kind kind = 0; kind < OVERLAP_KINDS; kind++) {
            const struct section_list *list =
                arena_copy(&catalog->arena, &(struct section_list){kind, id}, sizeof *list);
            add_rows(table, rows, device->overlap[kind].count, device, list);
            add_events(catalog, section_events, is_drawn ? device->overlap[kind].count : 0, device, list);
            id += device->overlap[kind].count;
        }
    }
}
