/* Who has asked for this process to be profiled as a whole. In order: msprof, the vendor's msprof, settings
 * that came with MsprofInit, and PROFILING_MODE. Hold collection_lock(). */
#pragma once

#include "collect/settings.h"

/* Its name, or null if nobody has, and the application may profile itself. */
const char *ways_in_charge(void);

/* Whether that is either msprof. */
bool ways_launcher(void);

/* False if nobody has asked, or if what was asked cannot be done, which is said once. Free `output`. */
bool ways_settings(struct settings *settings);

/* Keeps MsprofInit's settings. False if they are wrong, which is said. */
bool ways_offer(uint32_t source, const void *data, size_t size);
void ways_forget(void);

/* Adds a new capture to the list that the vendor's msprof exports, if that is in charge. */
void ways_list_capture(const char *capture);
