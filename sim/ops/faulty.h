/* Operators that have been told to fail. */
#pragma once

#include "ops/executor.h"

#include <acl/acl_base.h>

bool is_to_fail(const aclOpExecutor *executor, aclrtStream stream);

/* Launches it with all that the runtime reports of a failed kernel. */
int32_t launch_failing(const aclOpExecutor *executor, aclrtStream stream);
