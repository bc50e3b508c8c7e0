#include "driver/cache_counts.h"
#include "driver/clock.h"
#include "driver/core_samples.h"
#include "driver/cpus.h"
#include "driver/link_copies.h"
#include "driver/model.h"
#include "driver/step_points.h"

#include <sys/param.h>

/* From the runtime's doorbell to the scheduler's seeing the task. */
enum { DOORBELL_NS = 3000 };

struct sim_span cairn_sim_run(const struct sim_task *task)
{
    struct sim_run run = {0};
    uint64_t duration = ns_to_ticks(model_work(&task->work, &run));
    uint64_t seen = cairn_sim_now(task->device) + ns_to_ticks(DOORBELL_NS);
    run.span.start = MAX(seen, task->earliest_start);
    run.span.end = MAX(run.span.start + duration, task->earliest_end);
    if (task->work.kind == TASK_STEP_POINT)
        log_step_point(task, run.span.start);
    if (task->work.kind == TASK_AI_CPU && task->traced)
        log_aicpu_run(task, run.span);
    if (!log_link_copy(task, seen, run.span))
        cairn_sim_card()->log_task(task, &run);
    add_to_core_samples(task, &run);
    log_cache_counts(task, &run);
    return run.span;
}
