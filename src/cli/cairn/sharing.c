#include "cli/cairn/sharing.h"

#include "base/parallel.h"

struct doing {
    const struct shared_work *shared;
    struct shared_result *results;
};

static void do_one(void *context, size_t index, unsigned worker)
{
    (void)worker;
    const struct doing *doing = context;
    doing->results[index] = (struct shared_result){.path = formatted("%s", doing->shared->paths[index])};
    doing->shared->work(doing->shared->context, index, &doing->results[index].bytes);
}

static int by_path(const void *a, const void *b)
{
    return strcmp(((const struct shared_result *)a)->path, ((const struct shared_result *)b)->path);
}

bool share_work(const struct shared_work *shared, shared_results *results)
{
    vec_reserve(results, shared->count);
    results->count = shared->count;
    struct doing doing = {shared, results->items};
    (shared->one_at_a_time ? serial_for : parallel_for)(shared->count, do_one, &doing);
    qsort(results->items, results->count, sizeof *results->items, by_path);
    return true;
}

void shared_results_free(shared_results *results)
{
    vec_each (result, results) {
        free(result->path);
        vec_free(&result->bytes);
    }
    vec_free(results);
}

bool among_processes(void)
{
    return false;
}
