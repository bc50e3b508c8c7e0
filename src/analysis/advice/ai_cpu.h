/* What the rules on the AI CPU share: which operators run there, and how long they run alone. */
#pragma once

#include "model/profile.h"

/* Level 0 has no task types, but the runtime's type tells as much. */
static inline bool is_on_ai_cpu(const struct profile *profile, const struct work *work)
{
    return work->task_type == NAME_NA ? text_is(name_text(profile, work->runtime_type), "KERNEL_AICPU")
                                      : text_is(name_text(profile, work->task_type), "AI_CPU");
}

/* The time that tasks cover, which come in order of start. */
struct cover {
    int64_t until, ns;
};
#define NOTHING_COVERED ((struct cover){INT64_MIN, 0})

static inline void cover(struct cover *c, const struct task *task)
{
    if (task->end > c->until) {
        c->ns += task->end - MAX(task->start, c->until);
        c->until = task->end;
    }
}
