#include "launch/launch.h"

#include "collect/clock.h"
#include "collect/session.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNAL_BASE = 128 };

/* Returns an errno. A bare name is looked for on PATH, then in the current directory. */
static int spawn(pid_t *child, char *const *application, const struct launch_way *way, const sigset_t *mask)
{
    posix_spawnattr_t attributes;
    int failure = posix_spawnattr_init(&attributes);
    if (failure)
        return failure;
    posix_spawnattr_setsigmask(&attributes, mask);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSIGMASK | (way->has_own_group ? POSIX_SPAWN_SETPGROUP : 0));
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    if (way->out)
        posix_spawn_file_actions_adddup2(&files, way->out, STDOUT_FILENO);
    if (way->err)
        posix_spawn_file_actions_adddup2(&files, way->err, STDERR_FILENO);
    failure = posix_spawnp(child, application[0], &files, &attributes, application, environ);
    if (failure == ENOENT && !strchr(application[0], '/'))
        failure = posix_spawn(child, application[0], &files, &attributes, application, environ);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

static volatile sig_atomic_t running_child, has_own_group, knows_only_interrupt;

void launch_pass_on_as_interrupt(void)
{
    knows_only_interrupt = true;
}

/* The terminal signals the whole group itself, so within ours only what a process sent is passed on. */
static void pass_on(int number, siginfo_t *sender, void *context)
{
    (void)context;
    int saved = errno;
    if (running_child && (sender->si_code <= 0 || has_own_group) && sender->si_pid != running_child)
        kill(has_own_group ? -running_child : running_child, knows_only_interrupt ? SIGINT : number);
    errno = saved;
}

/* A signal that asks for an end is the application's to answer. msprof stays, to export what there is. */
static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
enum { ENDING_SIGNALS = sizeof ending_signals / sizeof *ending_signals };

/* Called with the ending signals blocked, and restores `mask`. */
static int wait_for(pid_t child, const sigset_t *mask)
{
    struct sigaction before[ENDING_SIGNALS];
    struct sigaction action = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART};
    running_child = child;
    for (int i = 0; i < ENDING_SIGNALS; i++)
        sigaction(ending_signals[i], &action, &before[i]);
    pthread_sigmask(SIG_SETMASK, mask, NULL);

    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    running_child = 0;
    for (int i = 0; i < ENDING_SIGNALS; i++)
        sigaction(ending_signals[i], &before[i], NULL);
    return status;
}

sigset_t launch_block_ending_signals(sigset_t *before)
{
    sigset_t ending;
    sigemptyset(&ending);
    for (int i = 0; i < ENDING_SIGNALS; i++)
        sigaddset(&ending, ending_signals[i]);
    pthread_sigmask(SIG_BLOCK, &ending, before);
    return ending;
}

bool launch_sample(const struct launcher *launch, const struct settings *settings)
{
    struct settings own = *settings;
    own.output = strdup(launch->output);
    memcpy(own.run_tag, launch->run_tag, sizeof own.run_tag);
    sigset_t mask;
    sigset_t ending = launch_block_ending_signals(&mask);
    struct refusal refusal = {"out of memory"};
    struct session *session = own.output ? session_begin(own, 0, &refusal) : NULL;
    if (session) {
        uint64_t end = clock_ns(CLOCK_MONOTONIC) + settings->values[SYS_PERIOD] * NS_PER_SECOND;
        for (uint64_t now; (now = clock_ns(CLOCK_MONOTONIC)) < end;) {
            struct timespec left = timespec_of(end - now);
            if (sigtimedwait(&ending, NULL, &left) > 0)
                break;
        }
        session_end(session, false);
    } else {
        fprintf(stderr, "msprof: nothing was sampled: %s\n", refusal.text);
    }
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return session != NULL;
}

static pid_t last_child;

pid_t launch_last_child(void)
{
    return last_child;
}

bool launch_run(char *const *application, int *status)
{
    return launch_run_as(application, &(struct launch_way){.speaker = "msprof"}, status);
}

bool launch_run_as(char *const *application, const struct launch_way *way, int *status)
{
    sigset_t mask;
    launch_block_ending_signals(&mask);
    signal(SIGCHLD, SIG_DFL); /* Were it ignored, there would be no status to wait for. */

    pid_t child = 0;
    int failure = spawn(&child, application, way, &mask);
    if (failure) {
        pthread_sigmask(SIG_SETMASK, &mask, NULL);
        fprintf(stderr, "%s: cannot run %s: %s%s\n", way->speaker, application[0], strerror(failure),
                failure == ENOEXEC ? ". A script needs a #! line, or its interpreter before it." : "");
        *status = failure == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
        return false;
    }

    last_child = child;
    has_own_group = way->has_own_group;
    int ended = wait_for(child, &mask);
    *status = WIFSIGNALED(ended) ? EXIT_SIGNAL_BASE + WTERMSIG(ended) : WEXITSTATUS(ended);
    if (way->keeps_end_quiet)
        return true;
    if (WIFSIGNALED(ended))
        fprintf(stderr, "%s: %s was ended by signal %d (%s)\n", way->speaker, application[0], WTERMSIG(ended),
                strsignal(WTERMSIG(ended)));
    else if (*status)
        fprintf(stderr, "%s: %s exited with status %d\n", way->speaker, application[0], *status);
    return true;
}
