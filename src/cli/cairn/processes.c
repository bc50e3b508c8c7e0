#include "cli/cairn/processes.h"

#include "base/frames.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <spawn.h>
#include <stdio.h>
#include <strings.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define OR_ALONE "or set CAIRN_MPI=off to let each process work alone"

enum { PATIENCE_MS = 15000 };

int processes_launched(void)
{
    /* Open MPI's, that of MPICH and its kin, and srun's. SLURM_NTASKS is also set in a batch script. */
    static const char *const sizes[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"};
    const char *choice = getenv("CAIRN_MPI");
    if (choice && (strcasecmp(choice, "off") == 0 || strcmp(choice, "0") == 0))
        return 1;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const char *size = getenv(sizes[i]);
        long count = size ? strtol(size, NULL, 10) : 0;
        if (count > 0 && count <= INT_MAX)
            return (int)count;
    }
    return 1;
}

static void need(bool is_carried)
{
    if (!is_carried)
        fatal("cairn-mpi ended before the work was done. Mend what MPI reports, " OR_ALONE);
}

static void start_relay(struct processes *processes)
{
    char self[PATH_MAX];
    int ends[2];
    if (!realpath("/proc/self/exe", self) || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        fatal("cannot start cairn-mpi: %s", strerror(errno));
    *strrchr(self, '/') = '\0';
    char *relay = formatted("%s/../lib/cairn/cairn-mpi", self);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    int error = posix_spawn(&processes->relay, relay, &actions, NULL, (char *[]){relay, NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    free(relay);
    if (error)
        fatal("cannot share the work among %d processes: %s/../lib/cairn/cairn-mpi: %s. Build Cairn with MPI "
              "installed, or run one process, which uses all cores",
              processes_launched(), self, strerror(error));
    close(ends[1]);
    processes->socket = ends[0];
}

static void leave(const struct processes *processes)
{
    frame_send(processes->socket, &(char){RELAY_FINISH}, 1);
    while (waitpid(processes->relay, NULL, 0) < 0 && errno == EINTR)
        continue;
    close(processes->socket);
}

void processes_join(struct processes *processes)
{
    int launched = processes_launched();
    start_relay(processes);
    if (poll(&(struct pollfd){processes->socket, POLLIN, 0}, 1, PATIENCE_MS) == 0)
        fprintf(stderr, "cairn: waiting for all %d processes of this job. Run cairn in each, " OR_ALONE ".\n",
                launched);
    bytes frame = {0};
    need(frame_receive(processes->socket, &frame) && frame.count == sizeof processes->place);
    memcpy(&processes->place, frame.items, sizeof processes->place);
    vec_free(&frame);
    if (processes->place.processes != launched) {
        leave(processes);
        fatal(
            "%d processes were started, but MPI joins %d. Use srun --mpi=pmix or the mpirun of the MPI that "
            "Cairn was built with, " OR_ALONE,
            launched, processes->place.processes);
    }
}

static void request(const struct processes *processes, char wanted)
{
    need(frame_send(processes->socket, &wanted, 1));
}

void processes_gather(const struct processes *processes, const bytes *own,
                      void (*take)(void *context, int process, const bytes *given), void *context)
{
    request(processes, RELAY_GATHER);
    need(frame_send(processes->socket, own->items, own->count));
    bytes given = {0};
    for (int process = 0; processes->place.process == 0 && process < processes->place.processes; process++) {
        need(frame_receive(processes->socket, &given));
        take(context, process, &given);
    }
    vec_free(&given);
}

void processes_scatter(const struct processes *processes, const bytes *all, bytes *own)
{
    bool is_first = processes->place.process == 0;
    request(processes, RELAY_SCATTER);
    if (is_first)
        need(frame_send(processes->socket, all[0].items, all[0].count));
    need(frame_receive(processes->socket, own));
    for (int process = 1; is_first && process < processes->place.processes; process++)
        need(frame_send(processes->socket, all[process].items, all[process].count));
}

static struct processes leaving;

static void leave_now(void)
{
    fflush(NULL);
    leave(&leaving);
}

void processes_leave_at_exit(const struct processes *processes)
{
    leaving = *processes;
    atexit(leave_now);
}
