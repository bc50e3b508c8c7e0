/* The processes of one mpirun or srun, reached through cairn-mpi. A failure ends the program with its cause.
 */
#pragma once

#include "base/vec.h"
#include "cli/relay.h"

#include <sys/types.h>

struct processes {
    struct relay_place place;
    int socket;
    pid_t relay;
};

/* How many the launcher started. 1 without a launcher, or with CAIRN_MPI=off. */
int processes_launched(void);

/* All processes make these calls, in the same order. */
void processes_join(struct processes *processes);
/* In the first process `take` is called with what each process gave, in order. */
void processes_gather(const struct processes *processes, const bytes *own,
                      void (*take)(void *context, int process, const bytes *given), void *context);
/* `all` has an item for each process, and is read in the first only. */
void processes_scatter(const struct processes *processes, const bytes *all, bytes *own);
/* This process then ends only when all do. A launcher kills the rest when one exits with an error, and the
 * first may still be writing. */
void processes_leave_at_exit(const struct processes *processes);
