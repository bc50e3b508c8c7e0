/* Tasks that wait for other devices, whose clocks have nothing in common but the host's. */
#include "runtime/context.h"
#include "runtime/rt.h"

#include <time.h>

int32_t cairn_sim_transfer(const struct sim_work *work, void *stream_handle, uint64_t *end_ns)
{
    struct stream *stream = NULL;
    int32_t result = context_stream(stream_handle, &stream);
    if (result != ACL_SUCCESS)
        return result;
    struct timespec host;
    clock_gettime(CLOCK_MONOTONIC, &host);
    uint64_t now = cairn_sim_now(stream->device),
             now_ns = host.tv_sec * (uint64_t)NS_PER_SECOND + host.tv_nsec;
    struct sim_task task = {.work = *work};
    if (*end_ns > now_ns)
        task.earliest_end = now + (*end_ns - now_ns) * cairn_sim_chip()->counter_khz / 1000000;
    uint64_t end = stream_submit(stream, &task, NULL);
    *end_ns = now_ns + (end > now ? cairn_sim_ticks_to_ns(end - now) : 0);
    return ACL_SUCCESS;
}
