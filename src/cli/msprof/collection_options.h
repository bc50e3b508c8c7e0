/* The flags that say what to collect, made from the collector's table of switches. */
#pragma once

#include "cli/flags.h"
#include "collect/settings.h"

enum { COLLECTION_GROUPS = 5 };

/* `given` may be null. */
void collection_flags(struct flag_group groups[COLLECTION_GROUPS], const char *given[SWITCH_COUNT]);

/* The first that was given, or NO_SWITCH. */
enum switch_id first_switch(const char *const *given, enum switch_id from);

/* Up to the check; the chip is not known yet. */
bool collection_options_parse(struct settings *settings, const char *const *given, bool has_application);
