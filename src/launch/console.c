#include "launch/console.h"

#include "collect/clock.h"

#include <ctype.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>

enum { LOOK_INTERVAL_MS = 20, LINE_LIMIT = 256, LONGEST_SLEEP_S = 1000 * 1000 * 1000 };

#define HELP \
    "  start      Start collecting\n" \
    "  stop       Stop, and complete a capture for each process\n" \
    "  sleep S    Wait S seconds\n" \
    "  quit       Stop, export and leave; the end of input does the same\n"

struct talk {
    const struct console *console;
    struct targets *targets;
    int signals;
    bool is_terminal, is_started, is_over;
};

/* An application's processes come one by one, and each joins a collection that is under way. */
static void find_newcomers(struct talk *talk)
{
    size_t known = talk->targets->list.count;
    if (talk->console->launcher)
        targets_add_descendants(talk->targets, talk->console->launcher);
    if (talk->is_started)
        targets_ask(talk->targets, known, ATTACH_START);
}

/* Waits a short while, and deals with all that happens but input. True if `input` can be read. */
static bool attend(struct talk *talk, int input)
{
    enum { INPUT, SIGNALS, LAUNCHER, TARGETS };
    struct targets *targets = talk->targets;
    VEC(struct pollfd) watched = {0};
    vec_push(&watched, {input, POLLIN, 0});
    vec_push(&watched, {talk->signals, POLLIN, 0});
    vec_push(&watched, {talk->console->launcher_pipe, POLLIN, 0});
    vec_each (target, &targets->list)
        vec_push(&watched, {target->fd, POLLIN, 0});
    fflush(stdout);
    int ready = poll(watched.items, watched.count, LOOK_INTERVAL_MS);
    for (size_t i = TARGETS; i < watched.count; i++)
        if (watched.items[i].revents)
            target_lost(&targets->list.items[i - TARGETS]);
    talk->is_over |= watched.items[SIGNALS].revents || watched.items[LAUNCHER].revents ||
                     (!talk->console->launcher && !targets_alive(targets));
    bool has_input = watched.items[INPUT].revents;
    vec_free(&watched);
    if (!ready && talk->is_started)
        find_newcomers(talk);
    return has_input && !talk->is_over;
}

/* A byte at a time, so that what follows quit is left to the next reader. */
static bool read_line(struct talk *talk, char line[LINE_LIMIT])
{
    size_t used = 0;
    for (char byte = 0; !talk->is_over;) {
        if (!attend(talk, STDIN_FILENO))
            continue;
        ssize_t got = read(STDIN_FILENO, &byte, 1);
        if (got < 0 && (errno == EINTR || errno == EAGAIN))
            continue;
        if (got <= 0 || byte == '\n') {
            line[used] = '\0';
            return got > 0 || used;
        }
        if (used < LINE_LIMIT - 1)
            line[used++] = byte;
    }
    return false;
}

static void start(struct talk *talk)
{
    find_newcomers(talk);
    if (!targets_alive(talk->targets))
        puts("Waiting for the application to call aclInit.");
    while (!talk->is_over && !targets_alive(talk->targets) && !talk->targets->has_failed) {
        attend(talk, -1);
        find_newcomers(talk);
    }
    targets_ask(talk->targets, 0, ATTACH_START);
    talk->is_started = true;
}

static void stop(struct talk *talk)
{
    talk->is_started = false;
    targets_ask(talk->targets, 0, ATTACH_STOP);
    if (talk->is_terminal)
        talk->console->after_stop(talk->console->context);
}

static bool pause_for(struct talk *talk, const char *text)
{
    char *rest = NULL;
    double seconds = strtod(text, &rest);
    if (rest == text || *rest || !(seconds >= 0 && seconds <= LONGEST_SLEEP_S))
        return false;
    uint64_t end = clock_ns(CLOCK_MONOTONIC) + (uint64_t)(seconds * (double)NS_PER_SECOND);
    while (!talk->is_over && clock_ns(CLOCK_MONOTONIC) < end)
        attend(talk, -1);
    return true;
}

/* Without a byte order mark, a pasted prompt, a comment and blanks. */
static char *command_in(char *line)
{
    line += strncmp(line, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    line += strspn(line, "> \t");
    size_t length = strcspn(line, "#");
    while (length && isspace((unsigned char)line[length - 1]))
        length--;
    line[length] = '\0';
    return line;
}

static void obey(struct talk *talk, const char *command)
{
    if (strcasecmp(command, "start") == 0) {
        start(talk);
    } else if (strcasecmp(command, "stop") == 0) {
        stop(talk);
    } else if (strcasecmp(command, "quit") == 0 || strcasecmp(command, "q") == 0) {
        talk->is_over = true;
    } else if (strcasecmp(command, "help") == 0 || strcasecmp(command, "h") == 0) {
        fputs(HELP, stdout);
    } else if (*command && (strncasecmp(command, "sleep ", 6) != 0 || !pause_for(talk, command + 6))) {
        fprintf(stderr, "msprof: \"%s\" is no command. The commands are:\n" HELP, command);
        talk->targets->has_failed |= !talk->is_terminal;
    }
}

void console_run(const struct console *console)
{
    sigset_t mask;
    sigset_t ending = launch_block_ending_signals(&mask);
    struct talk talk = {console, console->targets, signalfd(-1, &ending, SFD_CLOEXEC | SFD_NONBLOCK),
                        .is_terminal = isatty(STDIN_FILENO)};
    signal(SIGPIPE, SIG_IGN);
    if (talk.is_terminal)
        fputs(HELP, stdout);
    for (char line[LINE_LIMIT]; !talk.is_over;) {
        if (talk.is_terminal)
            fputs("> ", stdout);
        if (!read_line(&talk, line))
            break;
        obey(&talk, command_in(line));
    }
    targets_ask(talk.targets, 0, ATTACH_QUIT);
    fflush(stdout);
    /* The signal has had its effect, and must not cut the export short. */
    for (struct signalfd_siginfo taken; read(talk.signals, &taken, sizeof taken) > 0;)
        continue;
    close(talk.signals);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}
