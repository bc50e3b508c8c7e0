/* MEMORY, MEMSET and MEMCPY records, of the wrapped calls that succeed. */
#pragma once

#include "mspti/calls.h"
#include "mspti/reader.h"

/* Makes any call of the runtime's domain, and records it if it has a kind and that is on. */
int32_t memory_record(enum call call, const union call_params *params, call_invoker *invoke,
                      uint64_t correlation);

/* Before MEMORY is turned on: addresses may have been freed and used again while nobody watched. */
void memory_forget_sizes(void);

/* From an aclrtMemcpyKind. */
msptiActivityMemcpyKind memcpy_kind(int32_t acl_kind);

extern const struct listener memory_listener;
