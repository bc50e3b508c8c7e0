/* Collection that does not begin with the process: --delay and --duration, and PROFILING_MODE=dynamic. */
#pragma once

#include "collect/settings.h"

/* The first call in a process starts the clock, or opens the socket. True if one of them decides when this
 * process collects, so that nothing else is to start it. */
bool on_demand_begin(void);

/* As collection_stop(), for a thread that is not the application's. */
bool on_demand_stop(char *capture);

/* Opens the socket and serves it from a thread of its own. Says on stderr why it cannot. */
void attach_serve(void);
