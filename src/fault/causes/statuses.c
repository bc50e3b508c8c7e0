/* The statuses that ACL calls return after a fault, and the return codes of tasks that stand for them. */
#include "fault/causes/tables.h"

#define CHECK_MEMORY "Run `asys health`. Take the card out of service until its memory has been checked."
#define CHECK_PEER \
    "Look at the other ranks first: a peer that died looks the same. Then check the links with `asys " \
    "health`."
#define CHECK_DRIVER \
    "Run `asys health`, read `dmesg`, and check that driver, firmware and CANN versions match."

static const struct status statuses[] = {
    {207001, 0, .text = "memory could not be allocated"},
    {207007, 0, .text = "the device has run out of events"},
    {207008, 0, .text = "the device has run out of streams"},
    {207009, 0, .text = "the device has run out of notifies"},
    {207018, 0, .text = "the device is out of memory"},
    {507001, 0, .text = "the device's task scheduler reported an error"},
    {507010, 0, "the device stopped answering", VERDICT_UNDECIDED, .advice = CHECK_DRIVER},
    {STATUS_MODEL_FAILED, 0x91, "a model or graph failed as it ran", VERDICT_UNDECIDED,
     .advice = "This status only wraps the failure of one task in the graph. The plog names that task."},
    {507012, 0, .text = "a task's report did not come in time"},
    {507013, 0, .text = "a memory copy failed"},
    {507014, 0x25, .text = "AI Core timeout"},
    {507015, 0x26, .text = "AI Core exception", .stop = STOP_EXCEPTION},
    {507016, 0x27, .text = "AI Core trap", .stop = STOP_TRAP},
    {507017, 0x28, .text = "AI CPU timeout"},
    {507018, 0x2a, .text = "AI CPU exception"},
    {507033, 0, "the device could not be opened", VERDICT_UNDECIDED,
     .advice = "Check with `npu-smi info` that the card is there and free, and that a container has its "
               "/dev/davinci* "
               "files."},
    {507034, 0x30, .text = "vector core timeout"},
    {507035, 0x31, .text = "vector core exception", .stop = STOP_EXCEPTION},
    {507036, 0x32, .text = "vector core trap", .stop = STOP_TRAP},
    {507042, 0, .text = "AI Core trap on a read out of range", .stop = STOP_TRAP},
    {507043, 0, .text = "AI Core trap on a write out of range", .stop = STOP_TRAP},
    {507044, 0, .text = "vector core trap on a read out of range", .stop = STOP_TRAP},
    {507045, 0, .text = "vector core trap on a write out of range", .stop = STOP_TRAP},
    {507046, 0, .text = "waiting for a stream timed out"},
    {507047, 0, .text = "waiting for an event timed out"},
    {507048, 0, .text = "a collective or mixed (FFTS+) task timed out"},
    {507049, 0, .text = "a collective or mixed (FFTS+) task failed"},
    {507050, 0, .text = "a collective or mixed (FFTS+) task trapped", .stop = STOP_TRAP},
    {507053, 0, "device memory is faulty", VERDICT_HARDWARE, .advice = CHECK_MEMORY},
    {507054, 0, "uncorrectable ECC error in device memory (HBM)", VERDICT_HARDWARE, .advice = CHECK_MEMORY},
    {507055, 0, "device memory is suspected to be faulty", VERDICT_HARDWARE, .advice = CHECK_MEMORY},
    {507056, 0, "a link between devices failed", VERDICT_HARDWARE, .advice = CHECK_PEER},
    {STATUS_SUSPECT_REMOTE, 0, "another device is suspected to have failed", VERDICT_UNDECIDED,
     .advice = CHECK_PEER},
    {507899, 0, "the driver failed", VERDICT_UNDECIDED, .advice = CHECK_DRIVER},
    {507900, 0, .text = "the AI CPU's scheduler failed"},
    {507901, 0, "the host lost its connection to the device", VERDICT_UNDECIDED, .advice = CHECK_DRIVER},
    {507904, 0, .text = "a collective failed again when it was retried"},
    {507915, 0, .text = "the collective engine (CCU) timed out"},
    {507916, 0, .text = "the collective engine (CCU) failed"},
    {561000, 0, "an operator could not be launched", VERDICT_SOFTWARE,
     .advice = "Check that the operator package (kernels) for this chip and CANN version is installed, and "
               "that the "
               "operator "
               "supports these data types."},
    {561002, 0, "an operator's tiling failed", VERDICT_SOFTWARE,
     .advice = "Check the operator's shapes, data types and attributes against its documented limits."},
    {561003, 0, "no kernel was found for an operator", VERDICT_SOFTWARE,
     .advice = "Install the operator package (kernels) for this chip and CANN version."},
    {561103, 0, "an operator could not be prepared", VERDICT_SOFTWARE,
     .advice =
         "Check the operator's shapes and data types, and that the operator package (kernels) is installed."},
};

const struct status *status_of(const struct fault *fault)
{
    const struct status *by_call = NULL, *by_task = NULL;
    for (const struct status *status = statuses; status < statuses + COUNT_OF(statuses); status++) {
        if (status->acl == fault->status)
            by_call = status;
        if (status->ret_code && status->ret_code == fault->ret_code)
            by_task = status;
    }
    return by_task && (!by_call || by_call->acl == STATUS_MODEL_FAILED) ? by_task : by_call;
}
