#include "analysis/doctor/torch.h"

#include "model/torch.h"

#include <inttypes.h>
#include <libgen.h>

void diagnose_torch(struct diagnoses *all, const struct profile *profile)
{
    const struct torch *torch = profile->torch;
    if (!torch)
        return;
    uint64_t kernels = 0, joined = torch->joins[TORCH_JOINED];
    for (enum torch_join join = 0; join < TORCH_JOINS; join++)
        kernels += torch->joins[join];
    if (joined == kernels)
        return;
    add_diagnosis(all, joined || !torch->ops.count ? SEVERITY_NOTE : SEVERITY_PROBLEM,
                  "kernels-without-operator", profile->capture->title,
                  "%" PRIu64 " of %" PRIu64 " kernels have no PyTorch operator", kernels - joined, kernels);
    for (enum torch_join join = TORCH_JOINED + 1; join < TORCH_JOINS; join++)
        if (torch->joins[join])
            add_evidence(all, "%" PRIu64 ": %s.", torch->joins[join], torch_join_reason(join));
    add_evidence(all, "They are in every report of kernels, and in no operator's or module's device time.");
}

static bool asks_for_npu(const struct torch_directory *directory)
{
    const json_t *activities = json_object_get(directory->common, "activities");
    for (size_t i = 0; i < json_array_size(activities); i++) {
        const char *activity = json_string_value(json_array_get(activities, i));
        if (activity && strstr(activity, "NPU"))
            return true;
    }
    return false;
}

void diagnose_torch_directory(struct diagnoses *all, const char *info_path)
{
    char *copy = formatted("%s", info_path);
    const char *path = dirname(copy);
    struct torch_directory directory;
    struct findings findings = {0};
    torch_directory_open(&directory, path, &findings);
    if (directory.framework && !directory.capture) {
        bool is_asked = asks_for_npu(&directory);
        add_diagnosis(all, is_asked ? SEVERITY_PROBLEM : SEVERITY_NOTE, "no-device-data", path,
                      "PyTorch's operators were recorded, but there is no PROF_* with the device's data");
        add_evidence(all, "ProfilerActivity.NPU was %samong the activities.", is_asked ? "" : "not ");
        prescribe(all, "%s",
                  is_asked
                      ? "If the directory was copied, copy it whole. Else give cairn doctor ~/ascend/log."
                      : "Add it for kernels. cairn torch converts what is here.");
    }
    torch_directory_close(&directory);
    findings_free(&findings);
    free(copy);
}
