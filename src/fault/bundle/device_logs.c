/* The logs on the cards themselves, which the driver's msnpureport exports. */
#include "base/file.h"
#include "fault/bundle/gathering.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define TOOL "msnpureport"
#define DRIVERS_TOOL "/usr/local/Ascend/driver/tools/" TOOL

enum { PATIENCE_S = 600, EXIT_NOT_FOUND = 127, MOST_SAID = 1 << 20 };

/* It writes into its working directory. Returns the wait status, or -1. */
static int run_tool(const char *directory, const char *said)
{
    signal(SIGCHLD, SIG_DFL);
    pid_t child = fork();
    if (child == 0) {
        int out = open(said, O_WRONLY | O_CREAT, 0600), in = open("/dev/null", O_RDONLY);
        if (dup2(in, STDIN_FILENO) < 0 || dup2(out, STDOUT_FILENO) < 0 || dup2(out, STDERR_FILENO) < 0 ||
            chdir(directory) != 0)
            _exit(EXIT_FAILURE);
        alarm(PATIENCE_S); /* It outlasts exec. A sick card can hang the tool. */
        execlp(TOOL, TOOL, "-f", (char *)NULL);
        execl(DRIVERS_TOOL, TOOL, "-f", (char *)NULL);
        _exit(EXIT_NOT_FOUND);
    }
    int status = -1;
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

static const char *failure_of(struct gathering *g, int status, const char *said)
{
    static const char advice[] = "For a hardware fault, run `" TOOL " -f` as root on the physical host";
    if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_NOT_FOUND)
        return arena_text(&g->arena, TOOL " cannot run here, as is usual in containers. %s", advice);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        return arena_text(&g->arena, TOOL " did not end in %d s", PATIENCE_S);
    bytes words = {0};
    read_file(said, MOST_SAID, &words);
    struct text last = text_of("it gave no reason");
    for (struct text rest = {words.items, words.count}; rest.size;) {
        struct text line = text_line(&rest);
        last = line.size ? line : last;
    }
    const char *failure = arena_text(&g->arena, TOOL " failed (%.*s). %s", (int)last.size, last.data, advice);
    vec_free(&words);
    return failure;
}

/* From slog/<system>/[<level>/]<writer>/... to the bundle's <system>/<kind>/<level>/<writer>/... */
static const char *place_of_slog(struct gathering *g, struct text rest)
{
    struct text system = text_cut(&rest, '/'), below = rest, level = text_cut(&below, '/');
    if (text_is(system, "host"))
        return arena_text(&g->arena, "log/host/driver/%s", rest.data);
    if (text_is(level, "slogd") || !below.size)
        return arena_text(&g->arena, "log/device/%s", system.data);
    if (!text_is(level, "debug") && !text_is(level, "run") && !text_is(level, "security")) {
        level = text_of("debug");
        below = rest;
    }
    const char *kind = text_starts(below, "device-app")                                    ? "application"
                       : text_starts(below, "device-") && !text_starts(below, "device-os") ? "firmware"
                                                                                           : "system";
    return arena_text(&g->arena, "log/device/%.*s/%s/%.*s/%s", (int)system.size, system.data, kind,
                      (int)level.size, level.data, below.data);
}

static const char *place_of(struct gathering *g, const char *below)
{
    struct text rest = text_of(below);
    text_cut(&rest, '/'); /* The time of the export. */
    const char *whole = rest.size ? rest.data : below;
    struct text top = text_cut(&rest, '/');
    if (rest.size && text_is(top, "stackcore"))
        return whole;
    if (rest.size && text_is(top, "hisi_logs"))
        return arena_text(&g->arena, "bbox/%s", rest.data);
    bool is_per_system = memchr(rest.data, '/', rest.size);
    if (is_per_system && text_is(top, "slog"))
        return place_of_slog(g, rest);
    if (!is_per_system || !text_is(top, "message"))
        return arena_text(&g->arena, "log/device/%s", whole);
    struct text system = text_cut(&rest, '/');
    return arena_text(&g->arena, "log/device/%.*s/system/message/%s", (int)system.size, system.data,
                      rest.data);
}

void gather_device_logs(struct gathering *g)
{
    const char *directory = arena_text(&g->arena, "%s/device", g->scratch);
    const char *said = arena_text(&g->arena, "%s/said", g->scratch);
    if (mkdir(directory, 0700) != 0) {
        g->error = -errno;
        g->absence[PART_DEVICE] = "";
        return;
    }
    int status = run_tool(directory, said);
    sources found = {0};
    list_below(g, directory, "", ANY_DEPTH, NULL, NULL, &found);
    vec_each (source, &found)
        take_file(g, PART_DEVICE, source, "dfx/%s", place_of(g, source->below));
    g->absence[PART_DEVICE] = status ? failure_of(g, status, said) : TOOL " exported none";
    if (status && found.count)
        add_note(&g->findings, "The device logs may be incomplete: %s.", g->absence[PART_DEVICE]);
    vec_free(&found);
}
