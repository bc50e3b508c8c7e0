/* The public names of libmspti.so. */
#include "mspti/api.h"

#define FORWARD(result, name, parameters, arguments) \
    __attribute__((visibility("default"))) result name parameters \
    { \
        return cairn_mspti_api.name arguments; \
    }
MSPTI_FUNCTIONS(FORWARD)
