/* The application's own profiler, for the other entry points. Hold collection_lock(). */
#pragma once

#include <stdbool.h>

/* From aclprofInit to aclprofFinalize. */
bool aclprof_is_in_charge(void);
/* aclFinalize ends it too. */
void aclprof_forget(void);
