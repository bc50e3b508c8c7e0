#include "cli/msaicerr/options.h"

#include "cli/flags.h"

#include <stdlib.h>

enum { REPORT_PATH, DATA, ENV, OUTPUT_PATH, DEVICE_ID, DEST_DTYPE, HELP, VERSION, FLAG_COUNT };

static const struct flag flags[FLAG_COUNT] = {
    [REPORT_PATH] = {"report_path", "DIR", .alias = "p",
                     .help = "Analyse the logs, dumps and kernel files of an AI Core Error"},
    [DATA] = {"data", "FILE", .alias = "d", .help = "Convert an exception dump, or a .bin, to .npy files"},
    [ENV] = {"env", .alias = "e", .help = "Check that the device works"},
    [OUTPUT_PATH] = {"output_path", "DIR", .alias = "out",
                     .help = "Where results go (-p: the working directory; -d: beside FILE)"},
    [DEVICE_ID] = {"device_id", "N", .alias = "dev", .help = "The device for -p and -e (0)"},
    [DEST_DTYPE] = {"dest_dtype", "TYPE", .alias = "dtype",
                    .help = "What a .bin holds, or a dump's tensors that have no type:\n"
                            "float16, bfloat16, int32, float8_e4m3fn and so on"},
    [HELP] = {"help", .help = "Show this"},
    [VERSION] = {"version", .help = "Show the version"},
};

static void print_help(const struct flag_group *group)
{
    puts("usage: msaicerr -p DIR [-out DIR] [-dev N]\n"
         "       msaicerr -d FILE [-out DIR] [-dtype TYPE]\n"
         "       msaicerr -e [-dev N]");
    flags_print(stdout, group);
    puts("\nExamples:\n"
         "  msaicerr -p asys_output_20260101120000000 -out reports\n"
         "  msaicerr -d exception_info.2.1.20260101120000000\n"
         "  msaicerr -d exception_info.2.1.20260101120000000.input.0.bin -dtype bfloat16");
}

static bool is_consistent(const char *const *given)
{
    int modes = !!given[REPORT_PATH] + !!given[DATA] + !!given[ENV];
    if (modes != 1)
        return refuse("give %s of -p DIR, -d FILE and -e", modes ? "only one" : "one");
    if (given[OUTPUT_PATH] && given[ENV])
        return refuse("-out goes with -p or -d");
    if (given[DEVICE_ID] && given[DATA])
        return refuse("-dev goes with -p or -e");
    return !given[DEST_DTYPE] || given[DATA] || refuse("-dtype goes with -d");
}

static char *path_if_given(const char *given)
{
    return given ? flag_path(given) : NULL;
}

bool options_read(struct options *options, int argc, char **argv)
{
    const char *given[FLAG_COUNT] = {0};
    const struct flag_group group = {"Options", flags, FLAG_COUNT, given};
    char **others = flags_read_anywhere(&group, 1, argc, argv);
    if (!others)
        return false;
    if (given[HELP])
        print_help(&group);
    else if (given[VERSION])
        puts("msaicerr (Cairn) " CAIRN_VERSION);
    options->is_answered = given[HELP] || given[VERSION];
    if (options->is_answered)
        return true;
    if (*others)
        return refuse("%s belongs to no option; -p takes one directory and -d one file", *others);
    uint64_t device = 0;
    if (!is_consistent(given) || !flag_number(&flags[DEVICE_ID], given[DEVICE_ID], 0, INT32_MAX, &device))
        return false;
    *options = (struct options){
        .report_path = path_if_given(given[REPORT_PATH]),
        .data = path_if_given(given[DATA]),
        .output_path = path_if_given(given[OUTPUT_PATH]),
        .dest_dtype = given[DEST_DTYPE],
        .env = given[ENV] != NULL,
        .device = (uint32_t)device,
    };
    return true;
}

void options_free(struct options *options)
{
    free(options->report_path);
    free(options->data);
    free(options->output_path);
}
