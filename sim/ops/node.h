#pragma once

#include "ops/executor.h"

/* Launches the operator's kernel and reports it as a node. Returns the runtime's result. */
int32_t node_launch(const aclOpExecutor *executor, aclrtStream stream);
