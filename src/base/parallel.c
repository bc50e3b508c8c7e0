#include "base/parallel.h"

#include "base/memory.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

struct loop {
    void (*work)(void *context, size_t index, unsigned worker);
    void *context;
    size_t count;
    atomic_size_t next;
    atomic_uint workers;
};

static void *run(void *argument)
{
    struct loop *loop = argument;
    unsigned worker = atomic_fetch_add(&loop->workers, 1);
    for (size_t index; (index = atomic_fetch_add(&loop->next, 1)) < loop->count;)
        loop->work(loop->context, index, worker);
    return NULL;
}

void parallel_for(size_t count, void (*work)(void *context, size_t index, unsigned worker), void *context)
{
    cpu_set_t allowed;
    size_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : MAX_WORKERS;
    size_t wanted = MIN(MIN(cores, MAX_WORKERS), count);
    struct loop loop = {.work = work, .context = context, .count = count};
    pthread_t threads[MAX_WORKERS];
    size_t started = 0;
    while (started + 1 < wanted && pthread_create(&threads[started], NULL, run, &loop) == 0)
        started++;
    run(&loop);
    while (started)
        pthread_join(threads[--started], NULL);
}

void serial_for(size_t count, void (*work)(void *context, size_t index, unsigned worker), void *context)
{
    run(&(struct loop){.work = work, .context = context, .count = count});
}
