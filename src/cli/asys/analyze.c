#include "base/print.h"
#include "cli/asys/asking.h"
#include "cli/asys/commands.h"
#include "fault/bundle/bundle.h"
#include "fault/trace/trace.h"
#include "launch/cann.h"

#include <errno.h>
#include <unistd.h>

enum { MODE, FILE_GIVEN, PATH, OUTPUT, DEVICE, HELP, FLAG_COUNT };

static const struct flag flags[FLAG_COUNT] = {
    [MODE] = {"run_mode", "trace|aicore_error", .is_choice = true, .alias = "r",
              .help = "Turn binary traces into text, or run msaicerr"},
    [FILE_GIVEN] = {"file", "FILE", .help = "One trace"},
    [PATH] = {"path", "DIR",
              .help = "A folder of traces, or of a fault's logs and dumps.\n"
                      "Without it, aicore_error runs asys collect first"},
    [OUTPUT] = {"output", "DIR", .help = "Where the results go (here)"},
    [DEVICE] = {"device", "N", .alias = "d", .help = "The device that reruns the operator (0)"},
    [HELP] = {"help", .help = "Show this"},
};

static const char usage[] = "usage: asys analyze -r trace --file=FILE|--path=DIR [--output=DIR]\n"
                            "       asys analyze -r aicore_error [--path=DIR] [-d N] [--output=DIR]\n";

/* The vendor's other modes, and what does their job. */
static bool refuse_lacking(int argc, char **argv)
{
    static const char *const modes[][2] = {
        {"coredump", "use gdb -batch -ex 'thread apply all bt' PROGRAM CORE"},
        {"stackcore", "use addr2line -Cfe LIBRARY OFFSET, or CANN's asys"},
        {"coretrace", "use addr2line -Cfe LIBRARY OFFSET, or CANN's asys"},
        {"ub", "use CANN's asys"},
    };
    for (int i = 1; i < argc; i++) {
        const char *mode = flag_is(argv[i], "-r")       ? argv[i + 1]
                           : strncmp(argv[i], "-r=", 3) ? NULL
                                                        : argv[i] + 3;
        for (size_t m = 0; m < COUNT_OF(modes); m++)
            if (flag_is(mode, modes[m][0]))
                return !refuse("Cairn's asys lacks -r %s; %s", mode, modes[m][1]);
    }
    return false;
}

static bool are_valid(const char **given)
{
    uint64_t device = 0;
    if (!given[MODE])
        return refuse("say what to analyze: -r trace or -r aicore_error");
    if (given[FILE_GIVEN] && given[PATH])
        return refuse("give --file or --path, not both");
    if (flag_is(given[MODE], "trace") && !given[FILE_GIVEN] && !given[PATH])
        return refuse("-r trace needs --file or --path, such as --path=~/ascend/atrace");
    if (flag_is(given[MODE], "aicore_error") && given[FILE_GIVEN])
        return refuse("-r aicore_error takes a folder, with --path; cairn explain reads a single log");
    return flag_number(&flags[DEVICE], given[DEVICE], 0, DEVICE_LIMIT - 1, &device);
}

static int fail(const char *action, const char *path, int error)
{
    print_line(stderr, "%s: cannot %s %s: %s", program_invocation_short_name, action, path, strerror(error));
    return 1;
}

static int analyze_traces(const char *source, const char *output)
{
    if (access(source, R_OK) != 0)
        return fail("read", source, errno);
    char *directory = NULL;
    int error = make_traces_directory(output, &directory);
    if (error)
        return fail("write in", output, -error);
    struct findings findings = {0};
    struct trace_counts counts = traces_copy(source, directory, &findings);
    if (counts.converted + counts.copied)
        print_line(stdout, "Converted %zu trace%s and copied %zu file%s into %s", counts.converted,
                   plural(counts.converted), counts.copied, plural(counts.copied), directory);
    else
        add_absence(&findings, "any trace", arena_text(&findings.arena, "%s holds no readable file", source));
    free(directory);
    return tell_findings(&findings);
}

/* Ours, and not the first on PATH: that may be CANN's. */
static int become_msaicerr(const char *source, const char *output, const char *device)
{
    char self[PATH_MAX];
    if (!realpath("/proc/self/exe", self))
        return fail("resolve", "/proc/self/exe", errno);
    char *program = formatted("%.*s/msaicerr", (int)(strrchr(self, '/') - self), self);
    fflush(stdout);
    execl(program, "msaicerr", "-p", source, "-out", output, "-dev", device ? device : "0", (char *)NULL);
    int status = fail("run", program, errno);
    free(program);
    return status;
}

static int analyze_latest_fault(const char *output, const char *device)
{
    char *bundle = NULL;
    struct cann cann;
    cann_find(&cann);
    struct bundle_request request = {.output = output, .cann = cann.home, .made = &bundle};
    int status = bundle_make(&request, stdout) ? become_msaicerr(bundle, output, device) : 1;
    free(bundle);
    return status;
}

int command_analyze(int argc, char **argv)
{
    if (refuse_lacking(argc, argv))
        return EXIT_USAGE;
    const char *given[FLAG_COUNT] = {0};
    int status = read_command(&(struct flag_group){"Options", flags, FLAG_COUNT, given}, usage, argc, argv);
    if (status != GO_ON)
        return status;
    if (!are_valid(given))
        return EXIT_USAGE;
    const char *named = given[PATH] ? given[PATH] : given[FILE_GIVEN];
    char *source = named ? flag_path(named) : NULL, *output = flag_path(given[OUTPUT] ? given[OUTPUT] : ".");
    if (!source)
        status = analyze_latest_fault(output, given[DEVICE]);
    else if (flag_is(given[MODE], "trace"))
        status = analyze_traces(source, output);
    else
        status = become_msaicerr(source, output, given[DEVICE]);
    free(source);
    free(output);
    return status;
}
