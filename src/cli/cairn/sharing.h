/* Work on many directories, shared among cores, and among processes under mpirun or srun. */
#pragma once

#include "base/vec.h"

#include <stdbool.h>

struct shared_work {
    /* The directories that this process can see, each once. There may be none: others may see some. */
    const char *const *paths;
    size_t count;
    /* Does paths[index], and appends what the first process needs of it to the empty `result`: plain bytes
     * without pointers, a failure's cause among them. Calls run on several threads at once. */
    void (*work)(void *context, size_t index, bytes *result);
    void *context;
    /* For each of the `root_count` places that the user named, whether this process found a directory there.
     * In the first process it becomes whether any did. */
    bool *is_root_found;
    size_t root_count;
    /* Null, or a name for each path. Directories that share a name, on whichever nodes, get `refuse` in place
     * of `work`. */
    const char *const *names;
    void (*refuse)(void *context, size_t index, bytes *result);
};

struct shared_result {
    char *path; /* May exist only on another node. */
    bytes bytes;
    bool is_elsewhere; /* The first process does not see it, though it may have another at that path. */
};

typedef VEC(struct shared_result) shared_results;

/* Does each directory once, in one of the processes that see it. Every process must call this, once.
 * In the first process it returns true and fills the empty `results`, in the order of their paths. The others
 * get false and no results: they print nothing more, and exit with 0. */
bool share_work(const struct shared_work *shared, shared_results *results);
void shared_results_free(shared_results *results);

/* Whether this is one of several processes. A path that is missing here may then exist on another node, so it
 * is an error only if share_work() gives the first process no results. */
bool among_processes(void);
