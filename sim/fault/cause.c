#include "fault/cause.h"

#include "base/memory.h"
#include "driver/hardware.h"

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

/* The 910's mask ends at bit 63. It takes such an address for an illegal instruction. */
static const struct sim_cause misaligned_on_910 = {
    "misaligned", UNIT_SCALAR, 4,
    .text = "An instruction is illegal, most often for an unaligned UB address."};

const struct sim_cause *cairn_sim_cause(const char *name)
{
    if (name && strcasecmp(name, misaligned_on_910.name) == 0 && cairn_sim_card()->error_form == ERRORS_910)
        return &misaligned_on_910;
    for (size_t i = 0; name && i < COUNT_OF(causes); i++)
        if (strcasecmp(name, causes[i].name) == 0)
            return &causes[i];
    return NULL;
}
