/* What an application's own profiling calls ask for, as switches of the one table. */
#pragma once

#include "collect/settings.h"
#include "format/control_abi.h"

/* aclprofSetConfig's types that are no switch. */
enum { CONFIG_NTS_METRICS = 15, CONFIG_PATH = 16, CONFIG_TYPES };

/* One aclprofSetConfig. `settings` change only if it is valid on this machine's chip. */
bool in_code_set(struct settings *settings, uint32_t type, const char *value, struct refusal *refusal);

/* These return 0 or an enum control_result. */
int32_t in_code_check(const struct control_config *config, struct refusal *refusal);
int32_t in_code_apply(struct settings *settings, const struct control_config *config,
                      struct refusal *refusal);

/* A bit for each, without the host. */
uint64_t in_code_devices(const struct control_config *config);
/* What aclprofStart(NULL) stands for. */
struct control_config in_code_usual(uint64_t devices);
