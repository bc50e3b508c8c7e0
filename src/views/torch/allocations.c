#include "views/torch/allocations.h"

static struct text op_title(const struct profile *profile, uint32_t op)
{
    return name_text(profile, torch_op_site(profile->torch, &profile->torch->ops.items[op])->title);
}

/* The allocator's own operators say nothing of who wanted the memory. */
static bool is_caller(struct text title)
{
    return strcmp(title.data, "empty_tensor") != 0 && strcmp(title.data, "malloc_workspace") != 0;
}

static bool is_framework_op(struct text title)
{
    return text_starts(title, "aten") || text_starts(title, "npu");
}

/* A workspace is taken on the queue's thread, for the operator that enqueued the launch. */
static name asking_op(const struct profile *profile, const struct torch_memory *taken)
{
    const struct torch *torch = profile->torch;
    const struct torch_queued *dequeue = torch_dequeue_at(torch, taken->time);
    bool is_queued = dequeue && dequeue->thread == taken->thread;
    uint32_t op = is_queued ? dequeue->op : torch_op_at(torch, taken->time, taken->thread);
    while (op != NONE && !(is_queued ? is_framework_op : is_caller)(op_title(profile, op)))
        op = torch->ops.items[op].parent;
    return op == NONE ? NAME_EMPTY : torch_op_site(torch, &torch->ops.items[op])->title;
}

static bool is_allocated(const struct torch_memory *record)
{
    return record->on_npu && record->is_inner;
}

const struct torch_allocation *find_allocations(const struct profile *profile, struct arena *arena,
                                                size_t *count)
{
    const struct torch *torch = profile->torch;
    size_t most = 0;
    vec_each (record, &torch->memory)
        most += is_allocated(record) && record->event == TORCH_MALLOC;
    struct torch_allocation *found = arena_zeroed(arena, most + 1, sizeof *found);
    struct intern pointers = {0};
    indices open = {0}; /* For each pointer, the allocation that its next release belongs to. */
    *count = 0;
    vec_each (record, &torch->memory) {
        if (!is_allocated(record))
            continue;
        uint32_t index = record - torch->memory.items;
        uint32_t pointer = intern(&pointers, &record->pointer, sizeof record->pointer);
        if (pointer >= open.count)
            vec_push(&open, NONE);
        uint32_t *latest = &open.items[pointer];
        if (record->event == TORCH_MALLOC) {
            *latest = (*count)++;
            found[*latest] = (struct torch_allocation){index, NONE, NONE, asking_op(profile, record)};
        } else if (*latest != NONE) {
            uint32_t *end = record->event == TORCH_FREE ? &found[*latest].freed : &found[*latest].returned;
            if (*end == NONE)
                *end = index;
            else /* The malloc between the two is lost. */
                *latest = NONE;
        }
    }
    vec_free(&open);
    intern_free(&pointers);
    return found;
}

bool in_chosen_steps(const struct profile *profile, int64_t time)
{
    bool is_within = !profile->selection.by_time;
    vec_each (device, &profile->devices)
        is_within |= starts_in_window(device, time);
    return is_within;
}

const struct memory_level *find_memory_levels(const struct profile *profile, struct arena *arena,
                                              size_t *count)
{
    const struct torch *torch = profile->torch;
    const struct memory_event *events = profile->op_memory ? profile->op_memory->events.items : NULL;
    size_t event_count = events ? profile->op_memory->events.count : 0;
    struct memory_level *levels = arena_zeroed(arena, torch->memory.count + event_count + 1, sizeof *levels);
    struct memory_level latest[UINT8_MAX + 1];
    for (size_t i = 0; i < COUNT_OF(latest); i++)
        latest[i] = (struct memory_level){.torch = NONE, .ge = NONE};
    *count = 0;
    for (uint32_t own = 0, ge = 0; own < torch->memory.count || ge < event_count;) {
        if (own == torch->memory.count ||
            (ge < event_count && events[ge].time < torch->memory.items[own].time)) {
            struct memory_level *last = &latest[(uint8_t)machine_device(profile, (int)events[ge].device)];
            last->ge = ge;
            if (in_chosen_steps(profile, events[ge].time))
                levels[(*count)++] = (struct memory_level){last->torch, ge, true};
            ge++;
            continue;
        }
        const struct torch_memory *record = &torch->memory.items[own];
        struct memory_level *last = &latest[(uint8_t)machine_device(profile, record->device)];
        if (record->on_npu && !record->is_workspace)
            last->torch = own;
        if (record->on_npu)
            levels[(*count)++] = (struct memory_level){own, record->is_workspace ? NONE : last->ge, false};
        own++;
    }
    return levels;
}
