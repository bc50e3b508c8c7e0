/* What Cairn's libmspti.so offers beyond CANN's. */
#ifndef CAIRN_MSPTI_H
#define CAIRN_MSPTI_H

#include "mspti.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Far from the vendor's kinds, which count up from 1. */
#define CAIRN_MSPTI_KIND_KERNEL_METRIC ((msptiActivityKind)0x10000)

/* One metric of one kernel. */
typedef struct PACKED_ALIGNMENT {
    msptiActivityKind kind;
    uint32_t reserved;
    uint64_t correlationId; /* That of the kernel's record. */
    struct {
        uint32_t deviceId, streamId;
    } ds;
    double value;
    const char *name; /* The column's name in op_summary.csv. */
    const char *kernelName;
} cairnMsptiKernelMetric;

/* Asks for a group of --aic-metrics, such as "PipeUtilization", for each kernel. Null ends that. */
msptiResult cairnMsptiEnableKernelMetrics(const char *group);

typedef enum {
    CAIRN_MSPTI_STRINGS_FOREVER = 0,         /* The default. Each distinct text is kept once. */
    CAIRN_MSPTI_STRINGS_UNTIL_COMPLETED = 1, /* Until the buffer's completion callback returns. */
    CAIRN_MSPTI_STRINGS_FORCE_INT = 0x7fffffff
} cairnMsptiStringLifetime;

/* Holds for the buffers that are requested from now on. If several tools have registered buffer callbacks,
 * it is for the one that did so last, so call it right after msptiActivityRegisterCallbacks. */
msptiResult cairnMsptiSetStringLifetime(cairnMsptiStringLifetime lifetime);

/* While buffers are declined or completed slowly, records wait in a queue, with their strings.
 * Past this many bytes, new ones are dropped. */
#define CAIRN_MSPTI_DEFAULT_QUEUE_LIMIT ((size_t)256 << 20)
#define CAIRN_MSPTI_LEAST_QUEUE_LIMIT ((size_t)1 << 20)
msptiResult cairnMsptiSetQueueLimit(size_t bytes);

/* The records that this process has lost so far, from any cause. Flush first for an exact count. */
msptiResult cairnMsptiGetDroppedRecords(uint64_t *dropped);

#ifdef __cplusplus
}
#endif

#endif
