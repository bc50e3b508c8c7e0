/* The allocators' records: torch.memory_usage. */
#include "base/sort.h"
#include "model/torch_loading.h"

DEFINE_SORT(sort_memory, struct torch_memory, a->time < b->time)

enum {
    COMMON_SIZE = offsetof(struct torch_memory_record, active),
    IDS_SIZE = 2 * sizeof(uint64_t),
    OLDEST_SIZE = 58,
    WITH_ACTION = 75,
    WITH_ALLOCATOR = 76,
};

/* The size tells the release. */
static bool fill_rest(struct torch_memory_record *record, struct text rest)
{
    size_t size = COMMON_SIZE + rest.size;
    char *to = (char *)record;
    if (size >= sizeof *record) {
        memcpy(to + COMMON_SIZE, rest.data, sizeof *record - COMMON_SIZE);
        return true;
    }
    if (size != OLDEST_SIZE && size != WITH_ACTION && size != WITH_ALLOCATOR)
        return false;
    memset(to + COMMON_SIZE, 0, sizeof *record - COMMON_SIZE);
    memcpy(to + sizeof *record - IDS_SIZE, rest.data + rest.size - IDS_SIZE, IDS_SIZE);
    size_t first = size == OLDEST_SIZE ? offsetof(struct torch_memory_record, device_type) : COMMON_SIZE;
    size_t taken = offsetof(struct torch_memory_record, component) - first;
    memcpy(to + first, rest.data, taken);
    memcpy(to + offsetof(struct torch_memory_record, action), rest.data + taken,
           rest.size - IDS_SIZE - taken);
    if (size == OLDEST_SIZE)
        record->action = record->size < 0 ? TORCH_ACTION_FREE : TORCH_ACTION_MALLOC;
    return true;
}

void read_torch_memory(struct torch_loading *loading)
{
    if (loading->choice.without_memory)
        return;
    struct torch *torch = loading->torch;
    struct torch_reader reader;
    loading_open(loading, &reader, "torch.memory_usage",
                 "allocations are missing, or seem never to be freed");
    struct torch_memory_record record;
    for (struct text rest; torch_next_record(&reader, &record, COMMON_SIZE, &rest);) {
        int64_t time = 0;
        if (!fill_rest(&record, rest)) {
            reader.malformed++;
        } else if (loading_time(loading, &reader, record.time, &time)) {
            loading->pid = (uint32_t)record.pid;
            torch->has_active = COMMON_SIZE + rest.size > OLDEST_SIZE;
            vec_push(&torch->memory, {time, record.pointer, record.size, record.allocated, record.reserved,
                                      record.active, record.stream, (uint32_t)record.thread, record.device,
                                      record.action, .on_npu = record.device_type == TORCH_DEVICE_NPU,
                                      .on_cpu = record.device_type == TORCH_DEVICE_CPU,
                                      .is_workspace = record.component == TORCH_COMPONENT_WORKSPACE,
                                      .is_inner = record.allocator == TORCH_ALLOCATOR_INNER});
        }
    }
    torch_reader_close(&reader);
    sort_memory(torch->memory.items, torch->memory.count, NULL);
}
