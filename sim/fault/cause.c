#include "fault/cause.h"

#include "base/memory.h"

#include <strings.h>

static const struct sim_cause causes[] = {
    {"address", UNIT_MTE, 23, 95, .text = "The MTE was given a global address that is out of range."},
    {"assert", .text = "timeout or trap error.", .is_assertion = true},
    {"misaligned", UNIT_MTE, 80, 80, .text = "The MTE was given an address that is not aligned."},
    {"overrun", UNIT_VECTOR, 62, 341, .text = "VEC went past the end of UB."},
    {"conflict", UNIT_CUBE, 17, 2, .text = "L0C was read and written at one address at once."},
    {"nan", UNIT_VECTOR, 54, 336, .text = "VEC was given INF or NAN."},
    {"ecc", UNIT_VECTOR, 60, 342, .text = "UB has a multi-bit ECC error.", .is_hardware = true},
    {"timeout", .text = "timeout or trap error.", .is_timeout = true},
};

const struct sim_cause *cairn_sim_cause(const char *name)
{
    for (size_t i = 0; name && i < COUNT_OF(causes); i++)
        if (strcasecmp(name, causes[i].name) == 0)
            return &causes[i];
    return NULL;
}
