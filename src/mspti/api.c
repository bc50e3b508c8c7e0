#include "mspti/api.h"

#define ADDRESS(result, name, parameters, arguments) name,
const struct mspti_api cairn_mspti_api = {MSPTI_FUNCTIONS(ADDRESS)};
