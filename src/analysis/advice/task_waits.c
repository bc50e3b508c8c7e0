/* The vendor's rule on Task Wait Time. */
#include "analysis/advice/advice.h"
#include "model/communication.h"

#include <inttypes.h>

static const struct rule task_waits = {"task-waits", "Operators wait long for their turn", GROUP_SCHEDULE,
                                       NULL,
                                       "Look at what comes before these operators in the timeline. If the "
                                       "host launches them late, use graph mode or fuse them."};

/* op_summary counts a wait from the end of the row before. Here it counts from the latest end of all rows
 * before, since time that another stream fills cannot be saved. */
void check_task_waits(struct advising *a)
{
    enum { LONG_NS = 10000 };
    const struct profile *profile = a->profile;
    const struct communication_of_device *communication = a->device->communication;
    double *by_work = zeroed(profile->works.count, sizeof *by_work), long_ns = 0, all_ns = a->operators_ns;
    uint64_t count = 0;
    int64_t until = INT64_MIN;
    size_t next = 0;
    vec_each (task, &a->device->tasks) {
        size_t work = task_work(profile, a->device, task) - profile->works.items;
        if (!a->uses[work].count)
            continue;
        for (; communication && next < communication->ops.count &&
               communication->ops.items[next].time.start < task->start;
             next++) {
            struct interval time = communication->ops.items[next].time;
            all_ns += (double)(time.end - time.start);
            until = MAX(until, time.end);
        }
        double wait = until != INT64_MIN && task->start > until ? (double)(task->start - until) : 0;
        until = MAX(until, task->end);
        all_ns += wait;
        if (wait > LONG_NS) {
            by_work[work] += wait;
            long_ns += wait;
            count++;
        }
    }
    if (long_ns > 0.03 * all_ns)
        add_finding(a, &task_waits, (struct claim){long_ns, all_ns, by_work},
                    "Waits of over 10 us come to %s before %" PRIu64
                    " run%s, %.0f%% of all running and waiting.",
                    time_text(&a->advice.arena, long_ns), count, plural(count), 100 * long_ns / all_ns);
    free(by_work);
}
