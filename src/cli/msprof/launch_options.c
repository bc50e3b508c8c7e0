#include "cli/msprof/launch_options.h"

#include "base/text.h"
#include "collect/output.h"
#include "launch/program.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

static char *beside(const char *program)
{
    char path[PATH_MAX];
    char *slash = program && program_find(path, program) ? strrchr(path, '/') : NULL;
    if (!slash || output_is_interpreter(slash + 1))
        return formatted(".");
    slash[1] = '\0';
    /* The user named no directory, and those on PATH are mostly the system's. */
    if (!strchr(program, '/') && access(path, W_OK) != 0) {
        fprintf(stderr, "msprof: note: captures go to the current directory, since %s cannot be written\n",
                path);
        return formatted(".");
    }
    return formatted("%s", path);
}

char *choose_output(const char *given, const char *program)
{
    struct refusal refusal;
    if (given)
        return output_check(given, &refusal) || refuse("%s", refusal.text) ? flag_path(given) : NULL;
    const char *work = getenv("ASCEND_WORK_PATH");
    if (work && *work) {
        char *above = flag_path(work), *output = formatted("%s/profiling_data", above);
        free(above);
        return output;
    }
    return beside(program);
}

static bool set_variable(const char *name, struct text piece, bool continues)
{
    char *value = formatted("%s%s%.*s", continues ? getenv(name) : "", continues ? ":" : "", (int)piece.size,
                            piece.data);
    bool is_set = setenv(name, value, 1) == 0 || refuse("--environment cannot set %s: %m", name);
    free(value);
    return is_set;
}

bool apply_environment(const char *given)
{
    char *name = NULL;
    bool is_valid = true;
    for (struct text rest = text_of(given ? given : ""); is_valid && rest.size;) {
        struct text piece = text_cut(&rest, ';');
        while (piece.size && isspace((unsigned char)*piece.data))
            piece = (struct text){piece.data + 1, piece.size - 1};
        if (!piece.size)
            continue;
        bool continues = !memchr(piece.data, '=', piece.size);
        struct text value = piece;
        if (!continues) {
            struct text key = text_cut(&value, '=');
            free(name);
            name = formatted("%.*s", (int)key.size, key.data);
        }
        is_valid = name && *name && !strpbrk(name, " \t/")
                       ? set_variable(name, value, continues)
                       : refuse("--environment has \"%.*s\" where NAME=VALUE belongs; write "
                                "--environment=\"K=V;K2=V2\"",
                                (int)piece.size, piece.data);
    }
    free(name);
    return is_valid;
}

#define VECTOR_CORES(instead) \
    "the vendor too refuses it on these chips. " instead " covers the vector cores too"

/* Here `help` is the reason. */
static const struct flag declined[] = {
    {"ai-vector-core", "on|off", .help = VECTOR_CORES("--ai-core")},
    {"aiv-mode", "MODE", .help = VECTOR_CORES("--aic-mode")},
    {"aiv-metrics", "GROUP", .help = VECTOR_CORES("--aic-metrics")},
    {"aiv-freq", "HZ", .help = VECTOR_CORES("--aic-freq")},
    {"aicore-shape", "on|off", .help = "Cairn collects shapes with operator types; use --task-time=l1"},
    {"npu-events", "EVENTS", .help = "Cairn counts the chip's usual L2 cache and TLB events; use --l2=on"},
    {"optype", "TYPES",
     .help = "Cairn collects from operators of every type; filter op_summary by its OP Type column"},
    {"task-tsfw", "on|off", .help = "Cairn does not collect the task scheduler's firmware log"},
    {"sys-mem-serviceflow", "GROUPS", .help = "Cairn does not collect QoS streams"},
    {"nts-metrics", "GROUP", .help = "Cairn does not collect the NTS counters"},
};

static_assert(COUNT_OF(declined) == DECLINED_FLAGS, "callers hold what was given");

struct flag_group declined_flags(const char *given[DECLINED_FLAGS])
{
    return (struct flag_group){NULL, declined, DECLINED_FLAGS, given};
}

bool check_declined(const char *const *given)
{
    for (size_t i = 0; i < DECLINED_FLAGS; i++)
        if (given[i] && !(strcmp(declined[i].value, "on|off") == 0 && strcasecmp(given[i], "off") == 0))
            return refuse("--%s is not supported: %s. With --collector=vendor it is passed on.",
                          declined[i].name, declined[i].help);
    return true;
}

void spell_declined(const char *const *given, char **words)
{
    for (size_t i = 0; i < DECLINED_FLAGS; i++)
        if (given[i])
            *words++ = formatted("--%s=%s", declined[i].name, given[i]);
}
