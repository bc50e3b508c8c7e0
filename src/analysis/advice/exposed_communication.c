/* Communication during which the device computes nothing. */
#include "analysis/advice/advice.h"
#include "analysis/advice/tally.h"
#include "analysis/breakdown.h"
#include "model/communication.h"
#include "model/from_csv.h"

static const struct rule exposed_communication = {
    "exposed-communication", "Communication is not overlapped", GROUP_PARALLELISM,
    .action =
        "Start collectives asynchronously on a stream of their own while other work computes, in buckets "
        "or as fused operators such as MatmulAllReduce. Run msprof --analyze=on on all ranks: if the "
        "time is spent waiting, a slower rank is the cause."};

void check_exposed_communication(struct advising *a)
{
    const struct device *device = a->device;
    if (!device->overlap[OVERLAP_EXPOSED].count || (a->profile->csv && !a->profile->csv->has_starts))
        return;
    struct breakdown all = breakdown_of(device);
    double exposed = (double)all.ns[OVERLAP_EXPOSED], total = (double)all.ns[OVERLAP_COMMUNICATION];
    if (!(exposed > 0))
        return;
    struct tally types = {0};
    vec_each (op, &device->communication->ops) {
        struct interval time = {MAX(op->time.start, all.span.start), MIN(op->time.end, all.span.end)};
        int64_t own = breakdown_within(device, time).ns[OVERLAP_EXPOSED];
        if (own)
            tally_add(&types, name_string(a->profile, op->what.type > NAME_EMPTY ? op->what.type : op->title),
                      1, (double)own);
    }
    struct arena *arena = &a->advice.arena;
    double cover = (double)all.ns[OVERLAP_COMPUTING] - (total - exposed);
    add_finding(a, &exposed_communication,
                (struct claim){.saving_ns = exposed, .whole_ns = (double)all.total},
                "Nothing computes during %.0f%% of the %s of communication: %s. There is computing enough to "
                "hide %s of it.",
                100 * exposed / total, time_text(arena, total), tally_text(&types, arena),
                time_text(arena, MIN(exposed, cover)));
    tally_free(&types);
}
