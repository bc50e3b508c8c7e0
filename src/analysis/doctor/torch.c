#include "analysis/doctor/torch.h"

#include "model/torch.h"

#include <inttypes.h>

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
