#include "cli/cairn/input_torch.h"

#include "analysis/steps.h"
#include "model/torch_steps.h"
#include "sinks/receipt.h"

#include <unistd.h>

static bool has_framework(const char *directory)
{
    char *records = formatted("%s/FRAMEWORK", directory);
    bool found = access(records, F_OK) == 0;
    free(records);
    return found;
}

bool find_torch_records(struct sources *sources)
{
    struct search search = {0};
    find_torch_directories(sources->top, &search);
    vec_each (path, &search.captures)
        if (has_framework(*path))
            vec_push(&sources->search.captures, formatted("%s", *path));
    search_free(&search);
    return sources->search.captures.count > 0;
}

void load_torch_around(struct profile *profile, const char *path, struct torch_directory *directory,
                       struct findings *findings)
{
    *directory = (struct torch_directory){0};
    char *around = torch_directory_around(path);
    if (around && has_framework(around)) {
        torch_directory_open(directory, around, findings);
        torch_load(profile, directory, (struct torch_choice){0}, findings);
    }
    free(around);
}

static void widen(struct interval *time, int64_t start, int64_t end)
{
    *time = (struct interval){MIN(time->start, start), MAX(time->end, end)};
}

/* The host runs ahead of the device. PyTorch's own steps are taken as the host saw them, and any other
 * selection with the operators that launched its tasks. */
static void add_host_time(struct interval *host, const struct command_input *input,
                          const struct device *device)
{
    const struct torch *torch = input->profile.torch;
    const struct torch_op *ops = torch->ops.items;
    struct steps steps = steps_of(&input->profile, device, input->step_range);
    if (input->has_step && steps.source == STEPS_TORCH) {
        vec_each (step, &torch->steps)
            if (step->number >= steps.all.items->number && step->number <= vec_last(&steps.all)->number)
                widen(host, ops[step->op].start, ops[step->op].end);
    } else if (device->window.start < device->window.end) {
        widen(host, device->window.start, device->window.end);
        vec_each (task, &device->tasks) {
            uint32_t op = torch_call_op(torch, task_call(device, task));
            for (; op != NONE && !torch_op_site(torch, &ops[op])->is_step; op = ops[op].parent)
                widen(host, ops[op].start, ops[op].start);
        }
    }
    steps_free(&steps);
}

void input_catalog(const struct command_input *input, struct torch_catalog *catalog)
{
    *catalog = (struct torch_catalog){0};
    if (!input->profile.torch) {
        catalog_build(&catalog->catalog, &input->profile);
        return;
    }
    if (input->profile.selection.by_time) {
        struct interval host = {INT64_MAX, 0};
        vec_each (device, &input->profile.devices)
            add_host_time(&host, input, device);
        if (host.start <= host.end)
            narrow_torch_host(input->profile.torch, input->profile.calls.count, host);
    }
    struct findings findings = {0};
    torch_catalog_build(catalog, &input->profile, false, &findings);
    catalog->findings = NULL;
    print_losses(&input->capture, &findings, true);
    findings_free(&findings);
}
