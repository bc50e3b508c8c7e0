/* KERNEL records. */
#include "collect/dictionary.h"
#include "mspti/activity.h"
#include "mspti/reader.h"

static void on_task(const struct finished_task *task)
{
    const struct track *track = &task->track;
    if (!track->is_kernel || task->is_context || !activity_is_on(MSPTI_ACTIVITY_KIND_KERNEL))
        return;
    const struct definition *type = dictionary_find(DICTIONARY_TYPES, type_key(LEVEL_RUNTIME, track->type));
    const struct definition *name = dictionary_find(DICTIONARY_STRINGS, track->name);
    activity_emit(&(msptiActivityKernel){
        .kind = MSPTI_ACTIVITY_KIND_KERNEL,
        .start = task->start,
        .end = task->end,
        .ds = {task->device, track->stream},
        .correlationId = track->correlation,
        .type = type ? type->text : "",
        .name = name ? name->text : "",
    });
}

const struct listener kernels_listener = {.on_task = on_task};
