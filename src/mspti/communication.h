/* COMMUNICATION records. On one thread, HCCL reports a span around each task that it launches, a node launch
 * around them all, and an hccl_op_record within that. The device may finish a task before any of these, and a
 * captured graph's tracks come only when it first runs. */
#pragma once

#include "mspti/reader.h"

extern const struct listener communication_listener;
