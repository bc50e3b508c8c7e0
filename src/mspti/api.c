#include "mspti/api.h"

#define WEAK(result, name, parameters, arguments) \
    __attribute__((weak, visibility("hidden"))) result name parameters;
MSPTI_FUNCTIONS(WEAK)

#define ADDRESS(result, name, parameters, arguments) name,
const struct mspti_api cairn_mspti_api = {MSPTI_FUNCTIONS(ADDRESS)};
