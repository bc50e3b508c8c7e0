#include "cli/cairn/input.h"

#include "cli/cairn/choosing.h"
#include "cli/cairn/input_torch.h"
#include "model/from_csv.h"
#include "sinks/receipt.h"

#include <errno.h>
#include <inttypes.h>
#include <malloc.h>
#include <signal.h>
#include <unistd.h>

static bool has_device(const char *capture, const struct choice *choice)
{
    char *path = choice->has_device ? formatted("%s/device_%" PRIu64, capture, choice->device) : NULL;
    bool found = path && access(path, F_OK) == 0;
    free(path);
    return found;
}

/* A job leaves a capture for each process, and --device tells them apart. Null after a refusal. */
static const char *choose_capture(const struct sources *sources, const struct choice *choice)
{
    const paths *found = &sources->search.captures;
    const char *chosen = NULL;
    size_t fitting = 0;
    vec_each (path, found)
        if (found->count == 1 || has_device(*path, choice)) {
            chosen = *path;
            fitting++;
        }
    if (fitting == 1 || !found->count)
        return chosen;
    print_line(stderr,
               "%s: %s holds %zu captures. %s one, or choose by --device:", program_invocation_short_name,
               sources->shown, found->count, sources->is_archive ? "Unpack it and name" : "Name");
    vec_each (path, found) {
        char *title = source_below(sources, sources->shown, *path);
        print_line(stderr, "  %s", title);
        free(title);
    }
    return NULL;
}

static bool load_capture(struct command_input *input, const struct choice *choice)
{
    struct sources *sources = &input->sources;
    sources_find(sources, input->path, NULL, NULL);
    bool is_torch_alone = sources->is_whole && !sources->search.captures.count;
    if (is_torch_alone && !find_torch_records(sources))
        say_none_found(sources, "");
    const char *path = choose_capture(sources, choice);
    if (!path)
        return false;
    source_begin(&input->source, &input->sources, path);
    /* Without a PROF_*, the directory stands for an empty capture, which has nothing to complain of. */
    struct findings ignored = {0}, *of_capture = is_torch_alone ? &ignored : &input->findings;
    source_open(&input->source, &input->capture, of_capture);
    profile_load(&input->profile, &input->capture, of_capture);
    findings_free(&ignored);
    if (is_torch_alone) {
        add_archive_fault(sources, &input->findings);
        torch_directory_open(&input->torch, path, &input->findings);
        torch_load(&input->profile, &input->torch, (struct torch_choice){0}, &input->findings);
    } else {
        load_torch_around(&input->profile, path, &input->torch, &input->findings);
    }
    input->is_loaded = true;
    print_losses(&input->capture, &input->findings, true);
    if (has_records(&input->profile) || has_torch_records(input->profile.torch) ||
        !input->findings.losses.count)
        return true;
    print_line(stderr, "%s: none of the records of %s can be read.", program_invocation_short_name,
               input->capture.title);
    return false;
}

/* Frees `fault`. */
static bool accepts(const struct command_input *input, char *fault)
{
    if (!fault)
        return true;
    print_line(stderr, "%s: %s: %s.", program_invocation_short_name, input->capture.title, fault);
    free(fault);
    return false;
}

static bool load_csv(struct command_input *input)
{
    input->is_csv = input->is_loaded = true;
    input->capture.path = input->capture.title = input->path;
    char *fault = profile_from_csv(&input->profile, input->path, &input->findings);
    vec_each (loss, &input->findings.losses)
        print_loss(input->path, NULL, loss);
    vec_each (note, &input->findings.notes)
        print_line(stderr, "%s: %s", program_invocation_short_name, *note);
    return accepts(input, fault);
}

int input_open(struct command_input *input, const char *path, const char *const *given)
{
    *input = (struct command_input){0};
    struct choice choice;
    if (!read_choice(&choice, input, given) ||
        (!path && !refuse("name a capture, or a folder or an archive that holds one")))
        return EXIT_USAGE;
    signal(SIGXFSZ, SIG_IGN);           /* A file size limit is then an error like a full disk. */
    mallopt(M_MMAP_THRESHOLD, 1 << 20); /* Left to itself it rises, and freed tables stay resident. */
    input->has_step = choice.has_step;
    input->path = flag_path(path);
    bool is_read = is_kernel_csv(input->path) ? load_csv(input) : load_capture(input, &choice);
    input->devices = input->profile.devices.items;
    input->device_count = input->profile.devices.count;
    return !(is_read && accepts(input, apply_choice(&choice, input)));
}

void input_close(struct command_input *input)
{
    if (input->is_loaded) {
        input->profile.devices.items = input->devices;
        input->profile.devices.count = input->device_count;
        profile_free(&input->profile);
    }
    if (input->is_loaded && !input->is_csv) {
        torch_directory_close(&input->torch);
        capture_close(&input->capture);
        source_end(&input->source);
    }
    sources_close(&input->sources, !input->is_loaded);
    findings_free(&input->findings);
    free(input->selected);
    free(input->path);
}
