/* analysis.db and the two communication files. torch_npu bounds a step differently for each: the files follow
 * its operators to their kernels, and the database takes the launches made while the step ran on the host. */
#include "model/step_times.h"
#include "views/torch/tables.h"
#include "views/torch/views.h"
#include "views/transit.h"

static step_spans spans_by_operators(const struct profile *profile)
{
    step_spans spans = {0};
    vec_each (step, &profile->torch->steps)
        if (step->launches)
            vec_push(&spans, {step->number, step->span});
    if (!spans.count)
        vec_push(&spans, WHOLE_CAPTURE_SPAN);
    if (spans.count == 1) /* A lone step takes everything. */
        spans.items->time = WHOLE_CAPTURE_SPAN.time;
    return spans;
}

static void step_rows(const struct range *range, struct row *row)
{
    step_time_list steps = step_times_by_launches(range->profile, range->device);
    vec_each (step, &steps) {
        row_add(row, cell_integer(range->device->id));
        row_add(row, step->span.number == NO_STEP ? cell_none() : cell_integer(step->span.number));
        for (size_t at = 0; at < STEP_TIMES; at++)
            row_add(row, cell_real((double)step->ns[at] / 1000));
        row_end(row);
    }
    vec_free(&steps);
}

static void add_step_times(struct catalog *catalog)
{
    struct table *table =
        add_database_table(catalog, "StepTraceTime",
                           "deviceId INTEGER,step TEXT,computing NUMERIC,communication_not_overlapped "
                           "NUMERIC,overlapped NUMERIC,"
                           "communication NUMERIC,free NUMERIC,stage NUMERIC,bubble NUMERIC,"
                           "communication_not_overlapped_and_exclude_receive NUMERIC,preparing NUMERIC");
    vec_each (device, &catalog->profile->devices)
        if (device->overlap[OVERLAP_COMPUTING].count || device->overlap[OVERLAP_COMMUNICATION].count)
            add_rows(table, step_rows, 1, device, NULL);
}

static void note_strays(struct torch_catalog *all, const struct transit_steps *steps, const char *files)
{
    if (steps->strays)
        add_note(all->findings,
                 "%zu communication operator%s started outside every step, and so not in %s. "
                 "COMMUNICATION_OP in the database lists all",
                 steps->strays, plural(steps->strays), files);
}

static void add_communication(struct torch_catalog *all, const step_spans *database_spans)
{
    const struct profile *profile = all->catalog.profile;
    all->communication = analyze_communication(profile, NULL);
    if (!all->communication.ops.count)
        return;
    if (!profile->detailed) {
        add_absence(all->findings, "communication.json",
                    "Level0 records no sizes or links; profile with ProfilerLevel.Level1");
        return;
    }
    step_spans spans = spans_by_operators(profile);
    all->file_transits = transits_by_step(profile, &all->communication, &spans);
    all->database_transits = transits_by_step(profile, &all->communication, database_spans);
    vec_free(&spans);
    add_step_transit_tables(&all->analysis, &all->database_transits);
    note_strays(all, &all->file_transits, "communication.json");
    note_strays(all, &all->database_transits, "analysis.db");
}

void view_torch_analysis_tables(struct torch_catalog *all)
{
    const struct profile *profile = all->catalog.profile;
    if (!profile->torch || profile->torch->directory->level == TORCH_LEVEL_NONE)
        return;
    step_spans spans = spans_by_launches(profile);
    add_communication(all, &spans);
    add_step_times(&all->analysis);
    vec_free(&spans);
}
