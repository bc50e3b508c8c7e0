#include "model/op_memory.h"

#include "base/sort.h"
#include "format/memory_records.h"
#include "model/loading.h"

static const struct record_kind event_kind =
    HOST_KIND("additional.task_memory_info", struct op_memory_record,
              "these allocations are missing from the memory reports, or seem never to be released");
static const struct record_kind plan_kind = HOST_KIND("additional.static_op_mem", struct static_memory_record,
                                                      "these blocks are missing from static_op_mem");

DEFINE_SORT(sort_events, struct memory_event, a->time < b->time)

/* A release ends the latest allocation of its operator, address and device. */
static void pair_events(struct op_memory_of_host *memory)
{
    struct intern keys = {0};
    uint32_t *open = zeroed(memory->events.count + 1, sizeof *open); /* For each key, an event plus one. */
    vec_each (event, &memory->events) {
        uint64_t key[] = {event->address, (uint64_t)event->op << 32 | event->device};
        uint32_t place = intern(&keys, key, sizeof key), index = (uint32_t)(event - memory->events.items);
        if (event->size < 0 && open[place])
            memory->events.items[open[place] - 1].release = index;
        if (event->size)
            open[place] = event->size > 0 ? index + 1 : 0;
    }
    intern_free(&keys);
    free(open);
}

static void read_events(struct host_loading *host, struct op_memory_of_host *memory)
{
    uint64_t impossible = 0;
    vec_reserve(&memory->events, most_records(host->side, &event_kind));
    struct reader reader = reader_open(host->side, &event_kind, host->findings);
    for (const struct op_memory_record *record; (record = reader_next(&reader));) {
        int64_t time = epoch_ns(&host->side->clock, record->info.time);
        if (time == BAD_TIME || record->size == INT64_MIN)
            impossible++;
        else
            vec_push(&memory->events,
                     {time, record->address, record->size, record->allocated, record->reserved,
                      hash_name(host, record->name), record->info.head.thread, record->device, NONE});
    }
    lose_records(host->side, &event_kind, host->findings, impossible, "has impossible times or sizes");
    sort_events(memory->events.items, memory->events.count, NULL);
    pair_events(memory);
}

static void read_plan(struct host_loading *host, struct op_memory_of_host *memory)
{
    struct reader reader = reader_open(host->side, &plan_kind, host->findings);
    for (const struct static_memory_record *record; (record = reader_next(&reader));)
        vec_push(&memory->plan, {record->size, record->first_node,
                                 record->last_node == UNTIL_GRAPH_ENDS ? UINT32_MAX : record->last_node,
                                 record->name ? hash_name(host, record->name)
                                              : intern_string(&host->profile->strings, "TOTAL"),
                                 hash_name(host, record->model_name), record->graph});
}

static void read_host(struct host_loading *host)
{
    struct op_memory_of_host *memory = arena_zeroed(&host->profile->arena, 1, sizeof *memory);
    host->profile->op_memory = memory;
    read_events(host, memory);
    read_plan(host, memory);
}

static bool has_memory(const struct profile *profile)
{
    return profile->op_memory->events.count || profile->op_memory->plan.count;
}

static void release(struct profile *profile)
{
    vec_free(&profile->op_memory->events);
    vec_free(&profile->op_memory->plan);
}

const struct subject op_memory_subject = {
    .read_host = read_host, .has_records = has_memory, .release = release};
