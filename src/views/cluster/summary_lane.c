#include "views/cluster/timeline.h"
#include "views/timeline.h"

/* No lane of a capture has this number, so the two can stand side by side. */
enum { SUMMARY_LANE = 0, STEP_THREAD = 0, GROUP_THREADS = 2 };

static uint32_t summary_pid(const struct range *range)
{
    return numbered_pid(range->profile, SUMMARY_LANE, 0);
}

static void step_events(const struct range *range, struct event *event)
{
    const struct cluster_rank *rank = range->data;
    uint32_t pid = summary_pid(range);
    if (range->from == 0) {
        emit_process(event, pid, "Steps", "NPU", 0);
        emit_thread(event, pid, STEP_THREAD, cell_text("Steps"), 0);
    }
    for (size_t i = range->from; i < range->to; i++) {
        const struct cluster_step *step = &rank->steps[i];
        struct interval time = rank->summary.steps.items[i].time;
        span_begin(event, pid, STEP_THREAD, cell_integer(step->number), time.start, time.end);
        event->prefix = text_of(step->is_slow ? "Slow step " : "Step ");
        event_arg(event, "Compute(us)", cell_duration(step->time.compute));
        event_arg(event, "Communication(us)", cell_duration(step->time.communication));
        event_arg(event, "Wait(us)", cell_duration(step->time.wait));
        event_arg(event, "Idle(us)", cell_duration(step->time.idle));
        event_end(event);
    }
}

static void op_events(const struct range *range, struct event *event)
{
    const struct rank_summary *summary = range->data;
    uint32_t pid = summary_pid(range);
    for (uint32_t i = 0; range->from == 0 && i < summary->groups.count; i++)
        emit_thread(event, pid, GROUP_THREADS + i,
                    cell_text(summary_string(summary, summary->groups.items[i].title)), GROUP_THREADS + i);
    range_each (op, range, &summary->ops) {
        span_begin(event, pid, op->group == NONE ? GROUP_THREADS - 1 : GROUP_THREADS + op->group,
                   cell_text(summary_string(summary, op->type)), op->time.start, op->time.end);
        event_end(event);
    }
}

void add_summary_events(struct catalog *catalog, const struct cluster_rank *rank, bool with_operators)
{
    add_events(catalog, step_events, rank->summary.steps.count, NULL, rank);
    add_events(catalog, op_events, with_operators ? rank->summary.ops.count : 0, NULL, &rank->summary);
}
