#include "launch/recorded.h"

#include "base/file.h"
#include "launch/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { OUT, ERR, STOP, PIPES, PIECE = 64 << 10 };

struct relay {
    int pipes[PIPES][2];
    int record, error;
};

/* The record goes on when our own reader has gone. */
static ssize_t pass_piece(struct relay *relay, int stream)
{
    char piece[PIECE];
    ssize_t size = read(relay->pipes[stream][0], piece, sizeof piece);
    if (size > 0) {
        write_whole(stream == OUT ? STDOUT_FILENO : STDERR_FILENO, piece, size);
        relay->error = relay->error ? relay->error : write_whole(relay->record, piece, size);
    }
    return size;
}

/* A process that the command leaves behind may hold the pipes for ever, so their end is not waited for. */
static void *run_relay(void *context)
{
    struct relay *relay = context;
    struct pollfd waits[PIPES];
    for (int i = 0; i < PIPES; i++)
        waits[i] = (struct pollfd){relay->pipes[i][0], POLLIN, 0};
    while (!waits[STOP].revents && (poll(waits, PIPES, -1) > 0 || errno == EINTR))
        for (int stream = OUT; stream <= ERR; stream++)
            if (waits[stream].revents)
                pass_piece(relay, stream);
    for (int stream = OUT; stream <= ERR; stream++) {
        int left = 0;
        ioctl(waits[stream].fd, FIONREAD, &left);
        for (ssize_t size; left > 0 && (size = pass_piece(relay, stream)) > 0;)
            left -= (int)size;
    }
    return NULL;
}

/* With every signal blocked: those to pass on are the waiting thread's, and SIGPIPE must not end us. */
static int start_relay(struct relay *relay, pthread_t *thread)
{
    for (int i = 0; i < PIPES; i++)
        if (pipe2(relay->pipes[i], O_CLOEXEC) != 0)
            return errno;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = pthread_create(thread, NULL, run_relay, relay);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure;
}

bool launch_recorded(const char *command, int record, int *status)
{
    struct relay relay = {.record = record};
    pthread_t thread = 0;
    int failure = start_relay(&relay, &thread);
    if (failure)
        fatal("cannot start the task: %s", strerror(failure));
    /* Commands are typed for bash, and Debian's sh lacks `source`. */
    char *shell[] = {access("/bin/bash", X_OK) == 0 ? "/bin/bash" : "/bin/sh", "-c", (char *)command, NULL};
    /* A shell passes no signal on, so its group gets them. But a group of its own cannot read a terminal. */
    struct launch_way way = {"asys", true, relay.pipes[OUT][1], relay.pipes[ERR][1], !isatty(STDIN_FILENO)};
    bool has_run = launch_run_as(shell, &way, status);
    close(relay.pipes[STOP][1]);
    pthread_join(thread, NULL);
    for (int i = 0; i < PIPES; i++) {
        close(relay.pipes[i][0]);
        if (i != STOP)
            close(relay.pipes[i][1]);
    }
    if (has_run && *status) /* Only now, behind its last words. */
        fprintf(stderr, "asys: the task ended with status %d\n", *status);
    if (relay.error)
        fprintf(stderr, "asys: the record of the task's output is cut short: %s\n", strerror(-relay.error));
    return has_run;
}
