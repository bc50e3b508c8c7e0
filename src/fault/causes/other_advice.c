/* Faults that are no AI Core Error. */
#include "fault/causes/tables.h"

#include <inttypes.h>

static const struct {
    const char *summary;
    enum verdict verdict;
    const char *reason, *advice[2];
} classes[] = {
    [FAULT_AICPU] =
        {"an operator failed on the device's CPU",
         VERDICT_SOFTWARE,
         "AI CPU operators mostly fail on inputs that they reject",
         {"Check the operator's inputs: shapes, data types and index values. In PyTorch, "
          "ASCEND_LAUNCH_BLOCKING=1 makes the traceback true.",
          "Read the operator's own message in ~/ascend/log/debug/device-*/, which `asys collect` gathers."}},
    [FAULT_OOM] = {"memory could not be allocated",
                   VERDICT_SOFTWARE,
                   "the job asked for more memory than was free",
                   {"Lower the batch size, sequence length or cache size, and look for other processes on "
                    "the card with `npu-smi info`.",
                    "If PyTorch has reserved far more than it has allocated, set "
                    "PYTORCH_NPU_ALLOC_CONF=expandable_segments:True."}},
    [FAULT_HCCL] = {"communication with other ranks failed or timed out",
                    VERDICT_UNDECIDED,
                    "the cause is usually on another rank, which failed or never joined",
                    {"Put the logs of all ranks and nodes in one folder and explain that: it names the rank "
                     "that failed first.",
                     "If none failed, check that all ranks make the same calls, then the network. For a slow "
                     "rank, raise HCCL_EXEC_TIMEOUT or HCCL_CONNECT_TIMEOUT."}},
    [FAULT_SDMA] = {"an asynchronous copy failed",
                    VERDICT_SOFTWARE,
                    "copies mostly fail on a bad address or length",
                    {"Check the copy's addresses and length, and that both buffers stay allocated until the "
                     "stream is synchronised.",
                     "If the buffers are sound, or the message speaks of ECC or a link, run `asys health`."}},
    [FAULT_OTHER] = {"a call into CANN failed",
                     VERDICT_UNDECIDED,
                     "no core, copy or collective reported an error",
                     {"For the first error behind it, run `asys collect` on that machine and explain its "
                      "output, or explain ~/ascend/log."}},
};

void judge_other_fault(struct diagnosis *diagnosis, const struct fault *fault)
{
    diagnosis->summary = classes[fault->class].summary;
    diagnosis->verdict = classes[fault->class].verdict;
    diagnosis->reason = classes[fault->class].reason;
    if (fault->waited_s != UNSAID)
        diagnosis->summary = arena_text(&diagnosis->arena,
                                        "a collective waited %" PRId64 " s for other ranks", fault->waited_s);
    if (fault->is_victim) {
        diagnosis->reason = "it waited for a rank that had already failed";
        advise(diagnosis, "Fix the first fault. This one only follows from it.");
        return;
    }
    const struct status *status = status_of(fault);
    if (status && fault->class == FAULT_OTHER)
        diagnosis->summary = status->text;
    if (status && status->advice && (fault->class == FAULT_OTHER || status->verdict == VERDICT_HARDWARE)) {
        diagnosis->verdict = status->verdict;
        diagnosis->reason = status->verdict == VERDICT_SOFTWARE   ? "the operator never reached a core"
                            : status->verdict == VERDICT_HARDWARE ? status->text
                                                                  : "the status alone does not name a cause";
        advise(diagnosis, status->advice);
    }
    if (fault->hardware) {
        diagnosis->verdict = VERDICT_HARDWARE;
        diagnosis->reason = REASON_RAS;
        advise(diagnosis, TRY_HEALTH);
    }
    if (diagnosis->verdict != VERDICT_HARDWARE)
        for (size_t i = 0; i < COUNT_OF(classes[fault->class].advice); i++)
            advise(diagnosis, classes[fault->class].advice[i]);
}
