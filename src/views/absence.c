/* Why an expected report has no rows, and what to do about it. */
#include "views/views.h"

bool had_application(const struct profile *profile)
{
    return strcmp(meta_text(profile->capture->host.sample, "profMode"), "system") != 0;
}

const char *why_no_tasks(const struct profile *profile)
{
    if (!had_application(profile))
        return NULL;
    bool has_log = false, has_launches = false, was_off = false;
    vec_each (device, &profile->devices) {
        has_log |= side_bytes(device->side, NULL) > 0;
        has_launches |= device->launches.count > 0;
        was_off |= side_lacks_task_times(device->side);
    }
    if (!profile->capture->devices.count)
        return "the program used no device";
    if (!profile->devices.count)
        return "no device's directory can be read";
    if (!was_off && profile->capture->host.aged_until)
        return "ageing deleted its tasks, to make room for later data";
    if (was_off)
        return "task times were not collected; run with --task-time=on";
    if (has_launches && !has_log)
        return "the device's records never reached the disk, as when the program is killed; profile it again";
    return has_launches ? "the device's records hold no whole task" : "no task ran while profiling was on";
}

const char *why_no_operators(const struct profile *profile)
{
    bool has_tasks = false, has_nameless = false;
    vec_each (device, &profile->devices) {
        has_tasks |= device->tasks.count > 0;
        has_nameless |= device->nameless_kernels > 0;
    }
    if (!has_tasks)
        return why_no_tasks(profile);
    return has_nameless ? "the host's records do not name the kernels that ran; task_time has their times"
                        : "no kernel ran while profiling was on";
}
