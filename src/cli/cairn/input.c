#include "cli/cairn/input.h"

#include "sinks/receipt.h"

#include <errno.h>
#include <malloc.h>
#include <signal.h>

enum { STEP, STEP_RANGE, FROM, TO, DEVICE };

static const struct flag flags[INPUT_FLAGS] = {
    [STEP] = {"step", "N[-M]", .help = "Only this step, or these, as cairn stats numbers them.",
              .is_list = true},
    [STEP_RANGE] = {"step-range", "NAME", .help = "Take each mstx range of this name as a step."},
    [FROM] = {"from", "TIME",
              .help = "Only tasks that start at or after TIME: 1.5s, 20ms or 300us into the capture,\n"
                      "or a Task Start Time(us) of op_summary."},
    [TO] = {"to", "TIME", .help = "Only tasks that start before TIME."},
    [DEVICE] = {"device", "N", .help = "Only this device.", .is_list = true},
};

struct flag_group input_flags(const char *given[INPUT_FLAGS])
{
    return (struct flag_group){"Selection", flags, INPUT_FLAGS, given};
}

static bool load_capture(struct command_input *input)
{
    sources_find(&input->sources, input->path, NULL, "");
    const paths *found = &input->sources.search.captures;
    if (found->count > 1)
        print_line(stderr, "%s: %s holds %zu captures. Name one.", program_invocation_short_name, input->path,
                   found->count);
    if (found->count != 1)
        return false;
    source_begin(&input->source, &input->sources, found->items[0]);
    source_open(&input->source, &input->capture, &input->findings);
    profile_load(&input->profile, &input->capture, &input->findings);
    input->is_loaded = true;
    print_losses(&input->capture, &input->findings, true);
    return true;
}

int input_open(struct command_input *input, const char *path, const char *const *given)
{
    *input = (struct command_input){.step_range = given ? given[STEP_RANGE] : NULL};
    if (!path) {
        refuse("name a capture, or a folder or an archive that holds one");
        return EXIT_USAGE;
    }
    signal(SIGXFSZ, SIG_IGN);
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    input->path = flag_path(path);
    return !load_capture(input);
}

void input_close(struct command_input *input)
{
    if (input->is_loaded) {
        profile_free(&input->profile);
        capture_close(&input->capture);
        source_end(&input->source);
    }
    sources_close(&input->sources, !input->is_loaded);
    findings_free(&input->findings);
    free(input->selected);
    free(input->path);
}
