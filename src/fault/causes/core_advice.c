/* Whose fault an AI Core Error looks like, and what to try. */
#include "fault/causes/tables.h"

#define TRY_OTHER_CARD \
    "Rerun on another card (ASCEND_RT_VISIBLE_DEVICES). If only this one fails, take it out of service."
#define TRY_SHAPES \
    "Check the operator's shapes and data types against its limits; try a newer CANN or kernel."
#define TRY_PLOG "Explain ~/ascend/log on that machine, or the output of `asys collect`: the plog has "

static const struct {
    enum verdict verdict;
    const char *reason, *advice[2];
} kinds[] = {
    [CAUSE_CORRUPTION] = {VERDICT_HARDWARE,
                          "the chip found its own data corrupted",
                          {TRY_HEALTH, TRY_OTHER_CARD}},
    [CAUSE_INTERNAL] = {VERDICT_HARDWARE,
                        "the error arose inside the chip's logic",
                        {TRY_HEALTH, TRY_OTHER_CARD}},
    [CAUSE_ASSERTION] = {VERDICT_SOFTWARE,
                         "the kernel checked its input and stopped itself",
                         {"Fix the input that the assertion names. A bad index often comes from a token id, "
                          "a position or padding."}},
    [CAUSE_GLOBAL_ADDRESS] = {VERDICT_SOFTWARE,
                              "bad addresses nearly always come from inputs or from the kernel",
                              {"Check the kernel's inputs: an index out of range, a wrong shape, or a tensor "
                               "freed or on another device.",
                               "If the kernel is yours, run it under `mssanitizer --tool=memcheck`. If it "
                               "reads other cards, check those ranks."}},
    [CAUSE_BUFFER_RANGE] = {VERDICT_SOFTWARE,
                            "the kernel's tiles or offsets do not fit the core's buffers",
                            {"If the kernel is yours, check tile sizes, offsets and copy lengths with "
                             "`mssanitizer --tool=memcheck`.",
                             TRY_SHAPES}},
    [CAUSE_ALIGNMENT] =
        {VERDICT_SOFTWARE,
         "the kernel computed an address that the instruction cannot take",
         {"If the kernel is yours, keep UB addresses on multiples of 32 bytes, in the last tile too.",
          "Otherwise check index inputs for range, try contiguous inputs padded to 32 bytes, or a newer "
          "CANN."}},
    [CAUSE_CONFLICT] = {VERDICT_SOFTWARE,
                        "two accesses met in one buffer, so the kernel lacks a synchronisation",
                        {"If the kernel is yours, check its set and wait flags and double buffers with "
                         "`mssanitizer --tool=racecheck`.",
                         TRY_SHAPES}},
    [CAUSE_PARAMETER] =
        {VERDICT_SOFTWARE,
         "the kernel gave an instruction values that it cannot take",
         {"Look for an empty or unusual shape, and for tiling that yields a zero or oversized count.",
          TRY_SHAPES}},
    [CAUSE_CODE] = {VERDICT_SOFTWARE,
                    "the kernel's code is wrong for this chip, unloaded or overwritten",
                    {"Rebuild the kernel for this chip and CANN version, and clear the kernel caches.",
                     "Check that its binary stays loaded while it runs, and that no earlier kernel writes "
                     "out of bounds."}},
    [CAUSE_STACK] = {VERDICT_SOFTWARE,
                     "the kernel needs more stack than the core has",
                     {"Use fewer or smaller local variables, and less nesting, in the kernel."}},
    [CAUSE_SYNC] = {VERDICT_SOFTWARE,
                    "the kernel's synchronisation does not add up",
                    {"Check that each flag set has its wait on every path and core, and that caches are "
                     "flushed before atomics."}},
    [CAUSE_ARITHMETIC] =
        {VERDICT_SOFTWARE,
         "the kernel met a value that it cannot compute with",
         {"Look for zeros, negative values, Inf or NaN in the inputs, and for the operator that made them."}},
    [CAUSE_TRAP] = {VERDICT_SOFTWARE,
                    "a trap is a check in the kernel that failed",
                    {"Look for an [ASSERT] line in the job's standard output: it names the check.",
                     "Check the kernel's inputs, above all for indices out of range."}},
    [CAUSE_TIMEOUT] = {VERDICT_UNDECIDED,
                       "a deadlock, a missing peer, too much work and a stuck core all look alike",
                       {"If the kernel talks to other ranks (MoE dispatch, all-reduce), explain all ranks' "
                        "logs together: one may have failed first.",
                        "Otherwise look for a wait that nothing sets or an endless loop. If it is just slow, "
                        "raise aclrtSetOpExecuteTimeOut."}},
    [CAUSE_UNKNOWN] = {VERDICT_UNDECIDED,
                       "this error does not tell software from hardware",
                       {TRY_OTHER_CARD, TRY_HEALTH}},
};

static void judge_as(struct diagnosis *diagnosis, enum cause_kind kind, const char *summary)
{
    diagnosis->summary = summary;
    diagnosis->verdict = kinds[kind].verdict;
    diagnosis->reason = kinds[kind].reason;
    for (size_t i = 0; i < COUNT_OF(kinds[kind].advice); i++)
        advise(diagnosis, kinds[kind].advice[i]);
}

static void leave_undecided(struct diagnosis *diagnosis, const char *reason, const char *advice)
{
    diagnosis->summary = "the text does not say what went wrong";
    diagnosis->reason = reason;
    advise(diagnosis, advice);
}

static bool lacks_extend(const struct fault *fault)
{
    vec_each (core, &fault->cores)
        if (core->has_extend)
            return false;
    return fault->family == FAMILY_STARS || fault->family == FAMILY_UNSAID;
}

static bool has_poison(const struct diagnosis *diagnosis, const struct fault *fault)
{
    /* The runtime trusts the type of an MTE error on these chips only. */
    if (fault->family != FAMILY_STARS)
        return false;
    vec_each (cause, &diagnosis->causes)
        vec_each (position, &cause->cores)
            if (read_poison(&fault->cores.items[*position], cause->bit))
                return true;
    return false;
}

/* True if something besides the bits shows that the hardware failed. It outweighs them: bad memory also makes
 * for bad addresses. */
static bool judge_hardware(struct diagnosis *diagnosis, const struct fault *fault,
                           const struct cause *leading)
{
    const struct status *status = status_of(fault);
    const char *reason = NULL;
    if (fault->hardware)
        reason = REASON_RAS;
    else if (status && status->verdict == VERDICT_HARDWARE)
        reason = status->text;
    else if (has_poison(diagnosis, fault))
        reason = "the core read data that the memory marks as corrupt";
    else
        return false;
    judge_as(diagnosis, CAUSE_CORRUPTION,
             leading && leading->kind == CAUSE_CORRUPTION ? leading->text : reason);
    diagnosis->reason = reason;
    return true;
}

/* The runtime prints the same for a timeout and a trap, and only the status tells them apart. */
static void judge_without_cause(struct diagnosis *diagnosis, const struct fault *fault)
{
    const struct field *type = fault->cores.count ? core_field(fault->cores.items, "subErrType") : NULL;
    const struct status *status = status_of(fault);
    const uint64_t no_trap = 4;
    if (fault->class == FAULT_TIMEOUT)
        judge_as(diagnosis, CAUSE_TIMEOUT, "a kernel did not finish in time");
    else if (status && status->stop == STOP_TRAP)
        judge_as(diagnosis, CAUSE_TRAP, "the kernel stopped on a trap");
    else if (!fault->cores.count)
        leave_undecided(diagnosis, "the line with the core's error code is missing",
                        TRY_PLOG "the lines with \"core id is\" and \"error code\".");
    else if (lacks_extend(fault))
        leave_undecided(diagnosis, "the code is 0, and the line with the rest of it is missing",
                        TRY_PLOG "\"The extend info\" after each core's line.");
    else if (fault->family == FAMILY_9201)
        leave_undecided(diagnosis, "on this chip, code 0 is a trap, a timeout or an L0A conflict",
                        TRY_PLOG "the status (retCode). Look for an [ASSERT] line in the job's output too.");
    else if ((status && status->stop == STOP_EXCEPTION) || (type && type->values[0] < no_trap))
        judge_as(diagnosis, CAUSE_TRAP, "the kernel stopped on a trap, with no error bit set");
    else
        leave_undecided(diagnosis,
                        "no error bit is set, so it is a trap or a timeout, and the status is missing",
                        TRY_PLOG "the status (retCode). Look for an [ASSERT] line in the job's output too.");
}

static void advise_on_material(struct diagnosis *diagnosis, const struct fault *fault, bool is_decided)
{
    if (is_decided && !fault->kernel.name)
        advise(
            diagnosis,
            "For the kernel's name, explain ~/ascend/log, or rerun PyTorch with ASCEND_LAUNCH_BLOCKING=1.");
    if (fault->kernel.dump)
        advise(
            diagnosis,
            "A dump was written: run `asys collect`, then `msaicerr -p` on its output to see the tensors.");
    else if (diagnosis->verdict == VERDICT_SOFTWARE)
        advise(diagnosis, "To see the tensors, rerun with ASCEND_DUMP_SCENE=aic_err_brief_dump, then `asys "
                          "collect` and `msaicerr -p`.");
}

void judge_core_fault(struct diagnosis *diagnosis, const struct fault *fault, const struct cause *leading)
{
    if (judge_hardware(diagnosis, fault, leading))
        return;
    const struct status *status = status_of(fault);
    bool blames_peer = status && status->acl == STATUS_SUSPECT_REMOTE;
    if (blames_peer)
        advise(diagnosis, status->advice);
    if (fault->assertion && (!leading || leading->kind > CAUSE_ASSERTION))
        judge_as(diagnosis, CAUSE_ASSERTION, "an assertion in the kernel failed");
    else if (leading)
        judge_as(diagnosis, leading->kind, leading->text);
    else
        judge_without_cause(diagnosis, fault);
    bool is_decided = leading || diagnosis->verdict != VERDICT_UNDECIDED || fault->class == FAULT_TIMEOUT;
    if (blames_peer) {
        diagnosis->verdict = VERDICT_UNDECIDED;
        diagnosis->reason = status->text;
    }
    if (diagnosis->verdict != VERDICT_HARDWARE)
        advise_on_material(diagnosis, fault, is_decided);
}
