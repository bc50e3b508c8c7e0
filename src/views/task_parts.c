/* The lanes that look inside a task: Block Detail and Fusion Task. */
#include "base/number.h"
#include "format/serial_records.h"
#include "model/serials.h"
#include "views/series.h"
#include "views/views.h"

static const struct lane block_lane = {"Block Detail", {34, 34}}, fusion_lane = {"Fusion Task", {35, 35}};

static void emit_block(const struct range *range, const struct task *task, const struct timed_block *block,
                       int64_t thread, struct event *event)
{
    static const char *const titles[] = {"AIC Earliest", "AIC Latest", "AIV Earliest", "AIV Latest"};
    uint32_t pid = lane_pid(range->profile, &block_lane, range->device);
    const struct work *work = task_work(range->profile, range->device, task);
    emit_thread(event, pid, thread, cell_text(titles[thread - 1]), -1);
    char stream[sizeof "Stream " + NUMBER_ROOM] = "Stream ",
                                   *end = put_signed(stream + strlen(stream), task->stream);
    *end++ = ' ';
    span_begin(event, pid, thread, cell_name(work->is_op ? work->op_name : NAME_EMPTY), block->start,
               block->end);
    event->prefix = (struct text){stream, end - stream};
    event_arg(event, "Physic Stream Id", cell_integer(task->stream));
    event_arg(event, "Task Id", cell_integer(task->id));
    event_arg(event, "Batch Id", cell_integer(task->batch));
    event_arg(event, "Subtask Id", cell_integer(task_context(task)));
    event_arg(event, "Core Id", cell_integer(block->core));
    event_end(event);
}

static void block_events(const struct range *range, struct event *event)
{
    range_each (blocks, range, &range->device->serials->blocks) {
        const struct task *task = &range->device->tasks.items[blocks->task];
        emit_block(range, task, &blocks->earliest, 2 * blocks->kind + 1, event);
        emit_block(range, task, &blocks->latest, 2 * blocks->kind + 2, event);
    }
}

static void fusion_thread(const struct range *range, struct event *event)
{
    emit_lane(event, range->profile, &fusion_lane, range->device);
    emit_thread(event, lane_pid(range->profile, &fusion_lane, range->device), 0, cell_text(fusion_lane.title),
                0);
}

static void part_events(const struct range *range, struct event *event)
{
    static const char *const titles[] = {"CPU", "AICPU", "AICORE", "CCU", "CCU"};
    uint32_t pid = lane_pid(range->profile, &fusion_lane, range->device);
    range_each (part, range, &range->device->serials->parts) {
        int unit = part->units ? 31 - __builtin_clz(part->units) : -1;
        struct cell title = cell_text(unit < 0 ? "UNKNOWN" : titles[unit]);
        span_begin(event, pid, 0, title, part->start, part->end);
        event->prefix = text_of("Fusion ");
        event_arg(event, "Task Id", cell_integer(part->id));
        event_arg(event, "Acc Id", cell_integer(part->accelerator));
        event_arg(event, "Task Type", cell_name(range->profile->sqe_names[part->type]));
        event_arg(event, "Fusion Task Type", title);
        if (unit >= FUSED_CCU_0) {
            event_arg(event, "Mission Id", cell_integer(part->mission));
            event_arg(event, "Ccu Die Id", cell_integer(unit - FUSED_CCU_0));
        }
        event_end(event);
    }
}

void view_task_parts(struct catalog *catalog)
{
    vec_each (device, &catalog->profile->devices) {
        const struct serials_of_device *serials = device->serials;
        if (!serials)
            continue;
        catalog->topic = "block_detail";
        if (serials->blocks.count)
            add_lane(catalog, &block_lane, device);
        add_events(catalog, block_events, serials->blocks.count, device, NULL);
        catalog->topic = "fusion_task";
        add_events(catalog, fusion_thread, serials->parts.count > 0, device, NULL);
        add_events(catalog, part_events, serials->parts.count, device, NULL);
    }
}
