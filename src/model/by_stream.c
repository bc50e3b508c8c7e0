#include "model/loading.h"

/* Both a task and a launch have a uint16_t stream. */
static struct by_stream order_by_stream(const char *items, size_t count, size_t size, size_t stream_at)
{
    size_t streams = 0;
    for (size_t i = 0; i < count; i++)
        streams = MAX(streams, *(const uint16_t *)(items + i * size + stream_at) + 1U);
    struct by_stream by = {resize(NULL, count, sizeof(uint32_t)), zeroed(streams + 2, sizeof(uint32_t)),
                           streams};
    for (size_t i = 0; i < count; i++)
        by.first[*(const uint16_t *)(items + i * size + stream_at) + 2]++;
    for (size_t s = 2; s < streams + 2; s++)
        by.first[s] += by.first[s - 1];
    for (size_t i = 0; i < count; i++)
        by.order[by.first[*(const uint16_t *)(items + i * size + stream_at) + 1]++] = i;
    return by;
}

struct by_stream tasks_by_stream(const struct device *device)
{
    return order_by_stream((const char *)device->tasks.items, device->tasks.count, sizeof(struct task),
                           offsetof(struct task, stream));
}

struct by_stream launches_by_stream(const struct device *device)
{
    return order_by_stream((const char *)device->launches.items, device->launches.count,
                           sizeof(struct launch), offsetof(struct launch, stream));
}

void free_by_stream(struct by_stream *by)
{
    free(by->order);
    free(by->first);
}
