/* trace_view.json: the Python process in front of msprof's timeline, and arrows from operators to kernels. */
#include "views/timeline.h"
#include "model/graphs.h"
#include "model/torch.h"
#include "views/torch/views.h"

enum { GC_LANE = 1 };

static void emit_arrow_end(struct event *event, enum phase phase, uint32_t pid, int64_t tid, int64_t time,
                           uint64_t flow, const char *title, const char *category)
{
    event_begin(event, phase, pid, tid, cell_text(title));
    event->category = text_of(category);
    event->start = time;
    event->flow = flow;
    event->has_numeric_flow = true;
    event_end(event);
}

static void emit_op_arrow(struct event *event, enum phase phase, const struct torch *torch, uint32_t op,
                          uint64_t flow, const char *title, const char *category)
{
    const struct torch_op *found = &torch->ops.items[op];
    emit_arrow_end(event, phase, torch->pid, torch_op_site(torch, found)->thread, found->start, flow, title,
                   category);
}

static void note_thread(struct intern *threads, uint32_t *last, uint32_t thread)
{
    if (thread != *last || !intern_count(threads))
        intern(threads, &thread, sizeof thread);
    *last = thread;
}

/* Threads that only empty the queue go last. */
static void thread_events(const struct range *range, struct event *event)
{
    const struct torch *torch = range->profile->torch;
    struct intern threads = {0}, dequeuers = {0};
    uint32_t last = 0, highest = 0;
    vec_each (dequeue, &torch->dequeues)
        note_thread(&dequeuers, &last, dequeue->thread);
    vec_each (site, &torch->sites)
        note_thread(&threads, &last, site->thread);
    vec_each (frame, &torch->frames)
        note_thread(&threads, &last, frame->thread);
    vec_each (enqueue, &torch->enqueues)
        note_thread(&threads, &last, enqueue->thread);
    for (uint32_t i = 0; i < intern_count(&dequeuers); i++)
        intern(&threads, interned(&dequeuers, i), sizeof(uint32_t));
    for (uint32_t i = 0; i < intern_count(&threads); i++)
        highest = MAX(highest, *(const uint32_t *)interned(&threads, i));

    emit_process(event, torch->pid, "Python", "CPU", 0);
    for (uint32_t i = 0; i < intern_count(&threads); i++) {
        uint32_t thread = *(const uint32_t *)interned(&threads, i);
        char *title = formatted("Thread %u", thread);
        emit_thread(event, torch->pid, thread, cell_text(title),
                    intern_find(&dequeuers, &thread, sizeof thread) == NONE ? thread : (int64_t)highest + 1);
        free(title);
    }
    intern_free(&threads);
    intern_free(&dequeuers);
}

/* A list with a line for each item. `lines` holds its text until the event is emitted. */
static void add_list(struct event *event, const struct profile *profile, const char *key, name list,
                     bytes *lines)
{
    if (list == NAME_NA)
        return;
    struct text rest = name_text(profile, list);
    lines->count = 0;
    for (const char *end; (end = memchr(rest.data, ';', rest.size));) {
        size_t size = end + 1 - rest.data;
        vec_append(lines, rest.data, size);
        vec_append(lines, "\r\n", 2);
        rest = (struct text){end + 1, rest.size - size};
    }
    if (!lines->count) {
        event_arg(event, key, cell_name(list));
        return;
    }
    vec_append(lines, rest.data, rest.size);
    event_arg(event, key, (struct cell){CELL_TEXT, (uint32_t)lines->count, .text = lines->items});
}

static void op_events(const struct range *range, struct event *event)
{
    const struct profile *profile = range->profile;
    bytes shapes = {0}, types = {0}, stack = {0};
    range_each (op, range, &profile->torch->ops) {
        const struct torch_site *site = torch_op_site(profile->torch, op);
        span_begin(event, profile->torch->pid, site->thread, cell_name(site->title), op->start, op->end);
        event->category = text_of("cpu_op");
        event_arg(event, "Sequence number", cell_integer(op->sequence));
        event_arg(event, "Fwd thread id", cell_unsigned(site->forward_thread));
        add_list(event, profile, "Input Dims", site->shapes, &shapes);
        add_list(event, profile, "Input type", site->data_types, &types);
        add_list(event, profile, "Call stack", site->stack, &stack);
        if (site->modules != NAME_NA)
            event_arg(event, "Module Hierarchy", cell_name(site->modules));
        if (site->flops != NAME_NA)
            event_arg(event, "flops", cell_name(site->flops));
        event_end(event);
    }
    vec_free(&shapes);
    vec_free(&types);
    vec_free(&stack);
}

static inline void emit_queued(const struct range *range, struct event *event, const torch_queue *queue,
                               const char *prefix, const char *category, enum phase arrow)
{
    uint32_t pid = range->profile->torch->pid;
    range_each (span, range, queue) {
        bool is_nameless = span->title == NAME_NA && arrow == PHASE_FLOW_START;
        span_begin(event, pid, span->thread, is_nameless ? cell_text("Enqueue") : cell_name(span->title),
                   span->start, span->end);
        if (!is_nameless)
            event->prefix = text_of(prefix);
        event->category = text_of(category);
        event_arg(event, "correlation_id", cell_unsigned(span->id));
        event_end(event);
        emit_arrow_end(event, arrow, pid, span->thread, span->start, span->id, "enqueue_to_dequeue",
                       "async_task_queue");
    }
}

static void enqueue_events(const struct range *range, struct event *event)
{
    emit_queued(range, event, &range->profile->torch->enqueues, "Enqueue@", "enqueue", PHASE_FLOW_START);
}

static void dequeue_events(const struct range *range, struct event *event)
{
    emit_queued(range, event, &range->profile->torch->dequeues, "Dequeue@", "dequeue", PHASE_FLOW_END);
}

static void gradient_events(const struct range *range, struct event *event)
{
    const struct torch *torch = range->profile->torch;
    range_each (pair, range, &torch->gradients) {
        const struct torch_op *forward = &torch->ops.items[pair->forward],
                              *backward = &torch->ops.items[pair->backward];
        if (torch_op_site(torch, forward)->thread == torch_op_site(torch, backward)->thread)
            continue;
        emit_op_arrow(event, PHASE_FLOW_START, torch, pair->forward, forward->sequence, "fwdbwd", "fwdbwd");
        emit_op_arrow(event, PHASE_FLOW_END, torch, pair->backward, forward->sequence, "fwdbwd", "fwdbwd");
    }
}

static void frame_events(const struct range *range, struct event *event)
{
    const struct torch *torch = range->profile->torch;
    range_each (frame, range, &torch->frames) {
        span_begin(event, torch->pid, frame->thread, cell_name(frame->title), frame->start, frame->end);
        event->category = text_of("python_function");
        event_arg(event, "Python id", cell_integer(frame->id));
        event_arg(event, "Python parent id",
                  cell_integer(frame->parent == NONE ? 0 : torch->frames.items[frame->parent].id));
        if (frame->module != NONE)
            event_arg(event, "Python module id", cell_integer(frame->module));
        event_end(event);
    }
}

static void collection_events(const struct range *range, struct event *event)
{
    const struct profile *profile = range->profile;
    uint32_t thread = profile->torch->pid;
    uint32_t pid = numbered_pid(profile, GC_LANE, profile->devices.count ? profile->devices.items[0].id : 0);
    if (!range->from) {
        emit_process(event, pid, "Python GC", "CPU", GC_LANE);
        emit_thread(event, pid, thread, cell_text("Python GC"), thread);
    }
    range_each (span, range, &profile->torch->collections) {
        span_begin(event, pid, thread, cell_text("GC"), span->start, span->end);
        event->category = text_of("GC");
        event_end(event);
    }
}

/* Readers find an arrow's kernel by its id, which is the kernel's start. */
static void emit_launch(struct event *event, const struct torch *torch, uint32_t call, uint32_t pid,
                        int64_t tid, int64_t start)
{
    uint32_t op = torch_call_op(torch, call);
    if (op == NONE)
        return;
    emit_op_arrow(event, PHASE_FLOW_START, torch, op, start, "torch_to_npu", "async_npu");
    emit_arrow_end(event, PHASE_FLOW_END, pid, tid, start, start, "torch_to_npu", "async_npu");
}

static void launch_events(const struct range *range, struct event *event)
{
    const struct profile *profile = range->profile;
    uint32_t pid = lane_pid(profile, &task_lane, range->device);
    range_each (task, range, &range->device->tasks)
        if (task->leads_call)
            emit_launch(event, profile->torch, task_call(range->device, task), pid,
                        logical_stream(profile, task->stream), task->start);
}

/* Looks at the events of another part, which is the range's data. */
struct watch {
    struct event event;
    struct event *next;
    const struct profile *profile;
};

static void watch_part(const struct range *range, struct event *next, void (*emit)(struct event *))
{
    const struct part *part = range->data;
    struct range inner = {range->profile, range->device, part->data, range->from, range->to};
    part->events(&inner, &(&(struct watch){{.emit = emit}, next, range->profile})->event);
}

/* Only the Communication lane knows the thread of each of its operators, and its own arrows end there. */
static void follow_arrow(struct event *event)
{
    const struct watch *watch = (struct watch *)event;
    uint32_t call = flow_call(event->flow);
    const struct torch_launched *launched = watch->profile->torch->launched;
    if (event->phase == PHASE_FLOW_END && launched[call].collective && !launched[call].task)
        emit_launch(watch->next, watch->profile->torch, call, event->pid, event->tid, event->start);
}

static void collective_events(const struct range *range, struct event *event)
{
    watch_part(range, event, follow_arrow);
}

static bool has_topic(const struct part *part, const char *topic)
{
    return part->topic && strcmp(part->topic, topic) == 0;
}

static void add_torch_timeline(struct catalog *catalog)
{
    const struct profile *profile = catalog->profile;
    const struct torch *torch = profile->torch;
    parts of_msprof = catalog->timeline;
    catalog->timeline = (parts){0};
    catalog->topic = NULL;
    add_events(catalog, thread_events,
               torch->ops.count || torch->enqueues.count || torch->has_queue || torch->frames.count, NULL,
               NULL);
    add_events(catalog, op_events, torch->ops.count, NULL, NULL);
    add_events(catalog, dequeue_events, torch->dequeues.count, NULL, NULL);
    add_events(catalog, enqueue_events, torch->enqueues.count, NULL, NULL);
    add_events(catalog, gradient_events, torch->gradients.count, NULL, NULL);
    add_events(catalog, frame_events, torch->frames.count, NULL, NULL);
    add_events(catalog, collection_events, torch->collections.count, NULL, NULL);
    vec_append(&catalog->timeline, of_msprof.items, of_msprof.count);
    if (torch->ops.count) {
        vec_each (device, &profile->devices)
            add_events(catalog, launch_events, device->tasks.count, device, NULL);
        vec_each (part, &of_msprof)
            if (has_topic(part, "communication"))
                add_events(catalog, collective_events, part->size, part->device,
                           arena_copy(&catalog->arena, part, sizeof *part));
    }
    vec_free(&of_msprof);
}

/* At level 0 torch_npu leaves out the CANN lane's name and calls. It goes by how a name starts, and so also
 * loses kernels such as GEMM, which stay here. */
static void drop_call(struct event *event)
{
    const struct watch *watch = (struct watch *)event;
    bool is_dropped = event->phase == PHASE_SPAN
                          ? !text_is(event->prefix, "Api@")
                          : event->phase == PHASE_METADATA &&
                                text_is(cell_string(watch->profile, &event->name), "process_name");
    if (!is_dropped)
        pass_event(event, watch->next);
}

static void level_0_events(const struct range *range, struct event *event)
{
    watch_part(range, event, drop_call);
}

void view_torch_timeline(struct torch_catalog *torch)
{
    struct catalog *catalog = &torch->catalog;
    if (!catalog->profile->torch)
        return;
    vec_each (part, &catalog->timeline)
        if (has_topic(part, "cann") && catalog->profile->torch->directory->level == TORCH_LEVEL_0) {
            part->data = arena_copy(&catalog->arena, part, sizeof *part);
            part->events = level_0_events;
        }
    add_torch_timeline(catalog);
}
