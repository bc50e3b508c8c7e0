/* The records that the runtime gives the collector. */
#pragma once

#include "driver/hardware.h"
#include "module/module.h"

#define RUNTIME_CALLS(X) \
    X(StreamCreate, 1006) \
    X(StreamDestroy, 1007) \
    X(StreamWaitEvent, 1008) \
    X(StreamSynchronize, 1009) \
    X(EventCreate, 1010) \
    X(EventDestroy, 1011) \
    X(EventRecord, 1012) \
    X(EventSynchronize, 1013) \
    X(DevMalloc, 1014) \
    X(DevFree, 1015) \
    X(HostMalloc, 1016) \
    X(HostFree, 1017) \
    X(MemCopySync, 1020) \
    X(SetDevice, 1022) \
    X(DeviceReset, 1023) \
    X(DeviceSynchronize, 1024) \
    X(ContextCreate, 1025) \
    X(ContextDestroy, 1026) \
    X(ContextSetCurrent, 1027) \
    X(MemcpyAsync, 1103) \
    X(LaunchKernel, 1119)

#define AS_ENUMERATOR(name, type) CALL_##name = (type),
enum runtime_call { RUNTIME_CALLS(AS_ENUMERATOR) };
#undef AS_ENUMERATOR

/* `kernel` is null for a task that is none. A graph's tasks are reported once, and must not age. */
void report_task(const struct sim_task *task, const char *kernel, bool aging);
