#include "model/dialect.h"

const struct dialect *dialect_of(const struct chip *chip)
{
    static const struct dialect *const dialects[] = {
        [DIALECT_STARS] = &stars_dialect,
        [DIALECT_WIDE_STARS] = &wide_stars_dialect,
        [DIALECT_HWTS] = &hwts_dialect,
        [DIALECT_TIMELINE] = &timeline_dialect,
    };
    return dialects[chip->dialect];
}
