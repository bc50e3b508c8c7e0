/* Targets that read a damaged capture with one of the commands, down to its output. */
#include "fuzz.h"

#include "cli/cairn/commands.h"
#include "cli/msprof/options.h"

struct way {
    int (*command)(int argc, char **argv);
    const char *line;
};

static int msprof(int argc, char **argv)
{
    struct options options;
    require(options_parse(&options, argc, argv));
    options.reading.input = options.output;
    int status = command_read(&options.reading);
    options_free(&options);
    return status;
}

#define MSPROF "msprof --output=" INPUT " --dest=out "

/* The first few are those for FRAMEWORK. */
static const struct way ways[] = {
    {command_torch, "torch --dest=out --type=text " INPUT},
    {command_torch, "torch --dest=out " INPUT},
    {command_stats, "stats --json " INPUT},
    {command_trace, "trace --output=out.pftrace " INPUT},
    {command_report, "report --output=out.html " INPUT},
    {command_doctor, "doctor " INPUT},
    {command_cluster, "cluster " INPUT},
    {command_pack, "pack --output=out.tar.gz " INPUT},
    {msprof, MSPROF "--export=on"},
    {msprof, MSPROF "--export=on --no-db"},
    {msprof, MSPROF "--export=on --no-db --summary-format=json"},
    {msprof, MSPROF "--export=on --no-db --model-id=1 --iteration-id=1"},
    {msprof, MSPROF "--query=on --analyze=on"},
};
enum { TORCH_ONLY = 2, TORCH_WAYS = 8 };

static void read_capture(unsigned number, size_t first, size_t end)
{
    const struct way *way = &ways[first + number % (end - first)];
    run(way->command, way->line);
}

#define CAPTURE_TARGET(name, first, end) \
    void fuzz_##name(unsigned way, struct text data) \
    { \
        (void)data; \
        read_capture(way, first, end); \
    }
CAPTURE_TARGET(slices, TORCH_ONLY, COUNT_OF(ways))
CAPTURE_TARGET(metadata, TORCH_ONLY, COUNT_OF(ways))
CAPTURE_TARGET(dictionaries, TORCH_ONLY, COUNT_OF(ways))
CAPTURE_TARGET(framework, 0, TORCH_WAYS)
