/* The host's API calls and the devices' communication operators, grouped by name. */
#pragma once

#include "analysis/spread.h"
#include "model/profile.h"

struct call_group {
    name title, kind; /* An API and its level, or an operator's type and its communicator. */
    struct spread spread;
};
typedef VEC(struct call_group) call_groups; /* The longest total first. */

/* The rows of api_statistic. Levels nest, so their totals do not add up. */
call_groups group_api_calls(const struct profile *profile);

call_groups group_communication(const struct profile *profile);
