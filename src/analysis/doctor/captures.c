/* Why a capture is empty or lacks a part. */
#include "analysis/doctor/captures.h"

#include "analysis/doctor/torch.h"
#include "format/device_records.h"
#include "model/steps.h"

#include <inttypes.h>

enum { MOST_LISTED = 5 };

struct patient {
    struct diagnoses *all;
    const struct profile *profile;
    const struct findings *findings;
    const char *title, *input;
};

static const char *note_with(const struct patient *p, const char *words)
{
    vec_each (note, &p->findings->notes)
        if (strstr(*note, words))
            return *note;
    return NULL;
}

static bool is_set(const struct side *side, const char *key, const char *value)
{
    return strcmp(meta_text(side->sample, key), value) == 0;
}

static bool has_ended(const struct capture *capture)
{
    bool ended = capture->host.fault || capture->host.end;
    vec_each (side, &capture->devices)
        ended &= side->fault || side->end;
    return ended;
}

static void check_end(const struct patient *p)
{
    const struct capture *capture = p->profile->capture;
    if (has_ended(capture))
        return;
    add_diagnosis(p->all, SEVERITY_PROBLEM, "never-ended", p->title,
                  "Collection never ended: the program crashed, was killed, or is still running");
    add_evidence(p->all, "end_info is missing. The host's records hold %zu API calls.",
                 p->profile->calls.count);
    const struct profile *profile = p->profile;
    const char *last = profile->calls.count
                           ? name_string(profile, call_site(profile, vec_last(&profile->calls))->title)
                           : "";
    if (last[strspn(last, "0123456789")]) /* Without the dictionary it is a number. */
        add_evidence(p->all, "The last is %s.", last);
    vec_each (side, &capture->devices)
        if (!side_bytes(side, NULL))
            add_evidence(p->all, "No record of %s reached the disk.", side->name);
    prescribe(p->all, "Find why it died with cairn explain ~/ascend/log, and let it reach aclFinalize. "
                      "msprof --export=on gives what is here.");
}

struct kernels {
    uint64_t ran, on_cores, counted, unfinished;
    const struct work *first_unfinished;
};

static struct kernels count_kernels(const struct profile *profile, const struct device *device)
{
    struct kernels kernels = {.counted = device->untimed.records.count};
    vec_each (task, &device->tasks) {
        const struct work *work = task_work(profile, device, task);
        bool is_kernel =
            work->is_kernel || work->is_listed || (!task->is_known && task->device_type <= SQE_AIV);
        kernels.ran += is_kernel;
        kernels.on_cores += is_kernel && task->device_type != SQE_AI_CPU &&
                            !strstr(name_string(profile, work->runtime_type), "AICPU");
        kernels.counted += task->counters_at != 0;
    }
    vec_each (launch, &device->launches) {
        const struct work *work = &profile->works.items[launch->work];
        if (work->is_kernel && !launch->ran && !work->replayable && launch->time > device->side->aged_until &&
            !kernels.unfinished++)
            kernels.first_unfinished = work;
    }
    return kernels;
}

static void check_kernels(const struct patient *p, const struct device *device, const struct kernels *kernels)
{
    const struct side *side = device->side;
    if (side_lacks_task_times(side)) {
        add_diagnosis(p->all, SEVERITY_NOTE, "task-time-off", p->title,
                      "%s has no task times: they were switched off", side->name);
        prescribe(p->all, "Collect with --task-time=on.");
    } else if (kernels->unfinished && side->end && (!kernels->ran || note_with(p, "had not finished"))) {
        const struct work *work = kernels->first_unfinished;
        add_diagnosis(p->all, SEVERITY_PROBLEM, "kernel-unfinished", p->title,
                      "%s has no end for %" PRIu64 " kernel%s that the host launched", side->name,
                      kernels->unfinished, plural(kernels->unfinished));
        add_evidence(p->all, "The first is %s. A kernel that faults or hangs gives no time and no metrics.",
                     name_string(p->profile, work->is_op ? work->op_name : work->kernel));
        prescribe(p->all,
                  "Look for a fault with cairn explain ~/ascend/log. If there is none, synchronise the "
                  "stream before profiling stops.");
    } else if (!kernels->ran && side->end && !side->aged_until) {
        add_diagnosis(p->all, SEVERITY_PROBLEM, "no-kernels", p->title,
                      "No kernel ran on %s while profiling was on", side->name);
        add_evidence(p->all, "Collection lasted %.3f s.", (double)(side->end - side->begin) / 1e9);
        prescribe(p->all, "Check that the model is on this device, and that the work falls between the start "
                          "and the stop: --delay and --duration, aclprofStart, or PyTorch's schedule.");
    }
}

static void check_metrics(const struct patient *p, const struct device *device, const struct kernels *kernels)
{
    const struct side *side = device->side;
    if (kernels->counted || !side->end || side->aged_until || side_lacks_task_times(side) ||
        is_set(side, "ai_core_profiling_mode", "sample-based") || !(kernels->on_cores + kernels->unfinished))
        return;
    if (!is_set(side, "ai_core_profiling", "on") || !*meta_text(side->sample, "ai_core_profiling_events")) {
        add_diagnosis(p->all, SEVERITY_NOTE, "metrics-off", p->title,
                      "%s has no AI Core metrics: none were asked for", side->name);
        prescribe(p->all, "Collect with --aic-metrics=PipeUtilization, or in PyTorch with aic_metrics.");
        return;
    }
    if (device->counter_stream && device->counter_stream->size)
        return; /* They came, and a loss says why no task has them. */
    add_diagnosis(p->all, SEVERITY_PROBLEM, "no-metrics", p->title,
                  "AI Core metrics were asked for on %s, and none came", side->name);
    if (kernels->on_cores)
        add_evidence(p->all,
                     "%" PRIu64 " kernel%s ran on the AI Cores. The usual cause is that aclInit came after "
                     "aclrtSetDevice: CANN's collector then misses the device's opening.",
                     kernels->on_cores, plural(kernels->on_cores));
    else
        add_evidence(p->all,
                     "No kernel finished, which is cause enough. If one does and there are still none, "
                     "aclInit came after aclrtSetDevice.");
    prescribe(p->all, "Call aclInit before aclrtSetDevice. To see the order, run with "
                      "ASCEND_GLOBAL_LOG_LEVEL=1, then cairn doctor ~/ascend/log.");
}

static bool check_iterations(const struct patient *p, const struct device *device, struct iteration_list list)
{
    bool lacks_first = list.items->number > 1 && list.items->model != NONE;
    if (!lacks_first && !device->side->aged_until && list.items->survival == SURVIVES_WHOLE)
        return false;
    const char *model =
        list.items->model == NONE ? "" : arena_text(&p->all->arena, " --model-id=%u", list.items->model);
    add_diagnosis(p->all, SEVERITY_PROBLEM, "aged", p->title,
                  "The first iterations on %s are gone: the storage limit or a full disk aged them away",
                  device->side->name);
    char *whole = surviving_numbers(list, SURVIVES_WHOLE), *some = surviving_numbers(list, SURVIVES_IN_PART);
    add_evidence(p->all, "Iterations that remain whole: %s. At least in part: %s.", whole, some);
    free(whole);
    free(some);
    const struct iteration *end = list.items + list.count, *first = list.items, *last;
    while (first < end && first->survival != SURVIVES_WHOLE)
        first++;
    for (last = first;
         last + 1 < end && last[1].survival == SURVIVES_WHOLE && last[1].number == last->number + 1;)
        last++;
    if (first == end)
        prescribe(p->all, "Collect again with a larger --storage-limit, or on a disk with more room.");
    else
        prescribe(p->all, "msprof --export=on --output=%s%s --iteration-id=%u --iteration-count=%td",
                  shell_word(p->all, p->input), model, first->number, MIN(last - first + 1, MOST_LISTED));
    return true;
}

static bool lacks_first_slices(const struct side *side)
{
    vec_each (stream, &side->streams)
        if (stream->slices.count && (stream->slices.items->number || !stream->slices.items->present))
            return true;
    return false;
}

static void check_ageing(const struct patient *p, const struct device *device)
{
    const struct side *side = device->side;
    /* Else a missing iteration 1 means that collection started in mid-run. */
    if (!side->aged_until && !lacks_first_slices(side) && !lacks_first_slices(&p->profile->capture->host))
        return;
    bool is_told = false;
    struct iteration_list list = {0};
    while (device->steps && (list = next_model(device, list)).count)
        is_told |= check_iterations(p, device, list);
    if (is_told)
        return;
    if (!side->aged_until && !p->findings->losses.count) {
        add_diagnosis(p->all, SEVERITY_NOTE, "aged", p->title,
                      "The first slices are absent, and every task on %s is whole", side->name);
        add_evidence(p->all, "Older tasks may have been aged away, or the slices were not numbered from 0.");
        return;
    }
    add_diagnosis(p->all, SEVERITY_PROBLEM, "aged", p->title,
                  "The first records of %s are gone: the storage limit or a full disk aged them away",
                  side->name);
    if (device->tasks.count)
        add_evidence(p->all, "%zu tasks remain, from %.3f s after collection began. It has no iterations.",
                     device->tasks.count, (double)(device->tasks.items->start - side->begin) / 1e9);
    prescribe(p->all,
              "Export what remains with msprof --export=on --output=%s. To keep more, raise --storage-limit.",
              shell_word(p->all, p->input));
}

static void check_sides(const struct patient *p)
{
    const struct capture *capture = p->profile->capture;
    vec_each (side, &capture->devices)
        if (side->fault) {
            add_diagnosis(p->all, SEVERITY_PROBLEM, "unreadable", p->title, "%s cannot be read", side->name);
            add_evidence(p->all, "%s", side->fault);
            prescribe(p->all, "Copy the whole PROF_* directory again, or collect again.");
        }
    if (capture->devices.count)
        return;
    bool has_samples = !p->profile->calls.count && *meta_text(capture->host.sample, "host_sys");
    add_diagnosis(p->all, has_samples ? SEVERITY_NOTE : SEVERITY_PROBLEM, "no-device", p->title,
                  "The capture has no device_N directory");
    add_evidence(p->all, "The process opened no device, as a launcher does, or aclInit came after "
                         "aclrtSetDevice, or the directory was not copied.");
    prescribe(p->all, "Look at the other PROF_* directories of the run, and call aclInit first.");
}

static void check_losses(const struct patient *p, bool is_explained)
{
    size_t count = p->findings->losses.count;
    if (!count)
        return;
    add_diagnosis(p->all, is_explained ? SEVERITY_NOTE : SEVERITY_PROBLEM, "records-lost", p->title,
                  "Records are missing or damaged");
    for (const struct loss *loss = p->findings->losses.items;
         loss < p->findings->losses.items + MIN(count, MOST_LISTED); loss++)
        add_evidence(p->all, "%s %s. Effect: %s.", loss->file, loss->cause, loss->effect);
    if (count > MOST_LISTED)
        add_evidence(p->all, "An export lists %zu more.", count - MOST_LISTED);
    if (!is_explained)
        prescribe(p->all, "If the capture was copied, copy it again. Else collect less, or to a faster disk "
                          "with more room.");
}

void diagnose_capture(struct diagnoses *all, const struct profile *profile, const struct findings *findings,
                      const char *input)
{
    const struct patient p = {all, profile, findings, profile->capture->title, input};
    size_t before = count_diagnoses(all, SEVERITY_PROBLEM);
    check_end(&p);
    check_sides(&p);
    vec_each (device, &profile->devices) {
        struct kernels kernels = count_kernels(profile, device);
        check_kernels(&p, device, &kernels);
        check_metrics(&p, device, &kernels);
        check_ageing(&p, device);
    }
    if (note_with(&p, "aclrtSetDevice before aclInit. Cairn")) {
        add_diagnosis(all, SEVERITY_NOTE, "init-after-set-device", p.title,
                      "aclInit came after aclrtSetDevice");
        add_evidence(all, "Cairn's collector takes either order. CANN's would give no AI Core metrics.");
        prescribe(all, "Call aclInit before aclrtSetDevice.");
    }
    diagnose_torch(all, profile);
    check_losses(&p, count_diagnoses(all, SEVERITY_PROBLEM) > before);
    if (count_diagnoses(all, SEVERITY_PROBLEM) == before)
        add_diagnosis(all, SEVERITY_OK, "capture", p.title,
                      "The %scapture is whole, with %" PRIu64 " operator run%s on %zu device%s",
                      profile->capture->simulated ? "simulated " : "", count_operators(profile),
                      plural(count_operators(profile)), profile->devices.count,
                      plural(profile->devices.count));
}
