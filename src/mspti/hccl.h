/* HCCL records: a wrapped call between two hidden points on its stream. */
#pragma once

#include "mspti/calls.h"
#include "mspti/reader.h"

/* Makes a call of HCCL's domain, and records it if the kind is on. */
int32_t hccl_record(enum call call, const union call_params *params, call_invoker *invoke);

extern const struct listener hccl_listener;
