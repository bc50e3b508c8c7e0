/* Every kind of data beside calls and tasks, in the order of loading. A subject <s> has model/<s>.c, which
 * defines `const struct subject <s>_subject`, and model/<s>.h, which defines what it keeps:
 * `struct <s>_of_host` for profile-><s>, and `struct <s>_of_device` for device-><s>. Either may stay null. */
#pragma once

/* clang-format off */
#define SUBJECTS(X) \
    X(core_clock) \
    X(task_states) \
    X(graphs) \
    X(steps) \
    X(serials) \
    X(fabric) \
    X(dpu) \
    X(core_samples) \
    X(cache_counts) \
    X(aicpu) \
    X(host_usage) \
    X(os_calls) \
    X(system_use) \
    X(cpu_profile) \
    X(samplers) \
    /* Last: it frees the records that the others take. */ \
    X(ts_track) \
    X(marks) \
    X(op_memory) \
    X(npu_memory) \
    X(copies) \
    X(communication) \
    /* end */
/* clang-format on */

#define HOST_SUBJECT_MEMBER(subject) \
    struct subject##_of_host *subject; /* NOLINT(bugprone-macro-parentheses) */
#define DEVICE_SUBJECT_MEMBER(subject) \
    struct subject##_of_device *subject; /* NOLINT(bugprone-macro-parentheses) */
