/* Where the time went, over the whole run and in its steps. */
#include "base/sort.h"
#include "model/from_csv.h"
#include "sinks/statistics.h"

#include <math.h>

enum { SLOWEST_STEPS = 3 };
#define STANDS_OUT 1.05 /* Times the median. */
#define FILLS_SPAN 0.8

static const struct sheet_column device_columns[] = {
    {"device", "Device", SHOW_ID},
    {"kernels", "Kernels", SHOW_COUNT},
    {"start_us", NULL, SHOW_TIME},
    {"span_us", "Span", SHOW_TIME},
    {"computing_us", "Computing", SHOW_TIME},
    {"computing_percent", "", SHOW_BAR},
    {"communication_us", "Communication", SHOW_TIME},
    {"exposed_communication_us", "Exposed", SHOW_TIME},
    {"exposed_communication_percent", "", SHOW_SHARE},
    {"idle_us", "Idle", SHOW_TIME},
    {"idle_percent", "", SHOW_SHARE},
    {"operators_span_us", NULL, SHOW_TIME},
};

static bool communicates(const struct profile *profile)
{
    vec_each (device, &profile->devices)
        if (device->overlap[OVERLAP_COMMUNICATION].count)
            return true;
    return false;
}

enum { MOST_COLUMNS = 16 };

/* Text leaves out the columns of communication where there is none. `room` must last as long as the table. */
static void begin_table(const struct statistics_page *page, const char *key, const char *title,
                        const struct sheet_column *columns, size_t count,
                        struct sheet_column room[MOST_COLUMNS])
{
    for (size_t i = 0; i < count; i++) {
        room[i] = columns[i];
        if (room[i].key && strstr(room[i].key, "communication") && !communicates(page->statistics->profile))
            room[i].heading = NULL;
    }
    sheet_table(page->sheet, key, title, room, count);
}

static bool knows_gaps(const struct profile *profile)
{
    return !profile->csv || profile->csv->has_gaps;
}

/* A CSV file without start times has its tasks end to end, and what overlaps is not known. */
static double if_placed(const struct profile *profile, int64_t ns)
{
    return knows_gaps(profile) ? (double)ns : NAN;
}

static struct sheet_value since_origin(const struct statistics_page *page, int64_t time)
{
    return sheet_number(time ? if_placed(page->statistics->profile, time - page->origin) : NAN);
}

/* Setting a device up can take longer than all its operators, and would pass for a starved device. */
static void note_idle_ends(const struct statistics_page *page, const struct device *device)
{
    int64_t whole = page->statistics->breakdowns[device - page->statistics->profile->devices.items].total;
    struct breakdown b = breakdown_of_operators(device);
    if (!b.total || (double)b.total >= FILLS_SPAN * (double)whole)
        return;
    sheet_note(page->sheet,
               "  Device %d's operators span only %s, %s of it idle. --from=%lldus --to=%lldus selects that.",
               device->id, shown(SHOW_TIME, (double)b.total).text,
               shown(SHOW_SHARE, 100 * (double)b.ns[OVERLAP_FREE] / (double)b.total).text,
               (long long)((b.span.start - page->origin) / 1000),
               (long long)((b.span.end - page->origin + 999) / 1000));
}

void print_breakdowns(const struct statistics_page *page)
{
    const struct profile *profile = page->statistics->profile;
    struct sheet_column columns[MOST_COLUMNS];
    begin_table(page, "devices", "Where the time went", device_columns, COUNT_OF(device_columns), columns);
    vec_each (device, &profile->devices) {
        const struct breakdown *b = &page->statistics->breakdowns[device - profile->devices.items];
        double total = if_placed(profile, b->total), computing = (double)b->ns[OVERLAP_COMPUTING];
        double exposed = if_placed(profile, b->ns[OVERLAP_EXPOSED]),
               idle = if_placed(profile, b->ns[OVERLAP_FREE]);
        if (!device->tasks.count)
            continue;
        sheet_row(page->sheet, sheet_number(device->id), sheet_number((double)device->operators),
                  since_origin(page, b->span.start), sheet_number(total), sheet_number(computing),
                  sheet_share(computing, total), sheet_number((double)b->ns[OVERLAP_COMMUNICATION]),
                  sheet_number(exposed), sheet_share(exposed, total), sheet_number(idle),
                  sheet_share(idle, total),
                  sheet_number(if_placed(profile, breakdown_of_operators(device).total)));
    }
    sheet_end_table(page->sheet);
    vec_each (device, &profile->devices)
        if (knows_gaps(profile))
            note_idle_ends(page, device);
    if (!knows_gaps(profile))
        sheet_note(page->sheet, "  The file has neither start times nor waits, so idle time is not known.");
}

static const struct sheet_column summary_columns[] = {
    {"device", "Device", SHOW_ID},
    {"source", NULL, SHOW_TEXT},
    {"origin", NULL, SHOW_TEXT},
    {"count", "Steps", SHOW_COUNT},
    SPREAD_COLUMNS,
    {"between_p50_us", "Between", SHOW_TIME},
    {"computing_percent", "Computing", SHOW_SHARE},
    {"exposed_communication_percent", "Exposed", SHOW_SHARE},
    {"idle_percent", "Idle", SHOW_SHARE},
};

static void add_summary(const struct statistics_page *page, const struct device *device,
                        const struct steps *steps)
{
    const struct profile *profile = page->statistics->profile;
    int64_t sums[OVERLAP_KINDS] = {0}, *pauses = resize(NULL, steps->all.count, sizeof *pauses);
    vec_each (step, &steps->all) {
        struct breakdown b = breakdown_within(device, step->time);
        for (size_t kind = 0; kind < OVERLAP_KINDS; kind++)
            sums[kind] += b.ns[kind];
        if (step > steps->all.items)
            pauses[step - steps->all.items - 1] = MAX(step->time.start - step[-1].time.end, 0);
    }
    struct spread between = spread_of(pauses, steps->all.count - 1);
    free(pauses);
    double total = knows_gaps(profile) ? steps->spread.total : NAN;
    sheet_row(
        page->sheet, sheet_number(device->id), sheet_string(step_source_name(steps->source)),
        sheet_string(steps->origin), sheet_number((double)steps->all.count), SPREAD_VALUES(steps->spread),
        sheet_number(between.count ? if_placed(profile, between.p50) : NAN),
        sheet_share((double)sums[OVERLAP_COMPUTING], total),
        sheet_share((double)sums[OVERLAP_EXPOSED], total), sheet_share((double)sums[OVERLAP_FREE], total));
}

static const struct sheet_column step_columns[] = {
    {"device", "Device", SHOW_ID},         {"step", "Step", SHOW_ID},
    {"start_us", "At", SHOW_TIME},         {"duration_us", "Duration", SHOW_TIME},
    {NULL, "Against p50", SHOW_CHANGE},    {"computing_us", "Computing", SHOW_TIME},
    {"communication_us", NULL, SHOW_TIME}, {"exposed_communication_us", "Exposed", SHOW_TIME},
    {"idle_us", "Idle", SHOW_TIME},
};

struct ranked_step {
    const struct step *step;
    int64_t duration;
    size_t device;
};

DEFINE_SORT(sort_slowest, struct ranked_step, a->duration > b->duration)

/* All of them in order, or the slowest if not all fit. The first screen has only those that stand out. */
static void print_each_step(const struct statistics_page *page)
{
    const struct statistics *s = page->statistics;
    VEC(struct ranked_step) ranked = {0};
    bool only_slow = !page->is_chosen && !page->top && !page->sheet->is_json;
    for (size_t i = 0; i < s->profile->devices.count; i++)
        vec_each (step, &s->steps[i].all) {
            int64_t duration = step->time.end - step->time.start;
            if (!only_slow || (double)duration > STANDS_OUT * (double)s->steps[i].spread.p50)
                vec_push(&ranked, {step, duration, i});
        }
    size_t count = rows_shown(page, ranked.count, SLOWEST_STEPS);
    bool is_ranked = only_slow || count < ranked.count;
    if (is_ranked)
        sort_slowest(ranked.items, ranked.count, NULL);
    struct sheet_column columns[MOST_COLUMNS];
    begin_table(page, "steps", is_ranked ? "Slowest steps" : "Each step", step_columns,
                COUNT_OF(step_columns), columns);
    ranked.count = count;
    vec_each (at, &ranked) {
        const struct device *device = &s->profile->devices.items[at->device];
        struct breakdown b = breakdown_within(device, at->step->time);
        int64_t median = s->steps[at->device].spread.p50;
        sheet_row(page->sheet, sheet_number(device->id), sheet_number(at->step->number),
                  since_origin(page, at->step->time.start), sheet_number((double)at->duration),
                  sheet_share((double)(at->duration - median), (double)median),
                  sheet_number((double)b.ns[OVERLAP_COMPUTING]),
                  sheet_number((double)b.ns[OVERLAP_COMMUNICATION]),
                  sheet_number(if_placed(s->profile, b.ns[OVERLAP_EXPOSED])),
                  sheet_number(if_placed(s->profile, b.ns[OVERLAP_FREE])));
    }
    sheet_end_table(page->sheet);
    vec_free(&ranked);
}

void print_steps(const struct statistics_page *page)
{
    const struct statistics *s = page->statistics;
    const struct steps *first = NULL, *end = s->steps + s->profile->devices.count;
    for (const struct steps *steps = s->steps; steps < end && !first; steps++)
        first = steps->all.count ? steps : NULL;
    char *title = formatted("Steps, from %s", first ? first->origin : "");
    struct sheet_column columns[MOST_COLUMNS];
    begin_table(page, "step_summary", title, summary_columns, COUNT_OF(summary_columns), columns);
    free(title);
    for (const struct steps *steps = s->steps; steps < end; steps++)
        if (steps->all.count)
            add_summary(page, &s->profile->devices.items[steps - s->steps], steps);
    for (const struct steps *steps = first; steps && steps < end; steps++)
        if (steps->all.count && strcmp(steps->origin, first->origin) != 0)
            sheet_note(page->sheet, "  Device %d's are from %s.",
                       s->profile->devices.items[steps - s->steps].id, steps->origin);
    if (first && !knows_gaps(s->profile))
        sheet_note(page->sheet, "  Without start times, a step's time is the sum of its kernels'.");
    print_each_step(page);
    if (first || !page->is_chosen)
        return;
    sheet_heading(page->sheet, "Steps");
    sheet_note(page->sheet, "  No whole step: nothing marks one, and no graph, range or sequence repeats.");
}
