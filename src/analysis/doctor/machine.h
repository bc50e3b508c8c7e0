/* Whether this machine can profile. */
#pragma once

#include "analysis/doctor/diagnosis.h"

struct card_facts {
    int id;
    const char *chip;
    bool has_answered, is_unwell;
};

struct machine_facts {
    const char *cann_home, *cann_version; /* Empty if there is none. */
    const char *known_versions;           /* Null if it is one of them. */
    const char *driver_trouble;           /* Why there are no cards. */
    VEC(struct card_facts) cards;
};

/* Also looks at the environment and the directories. */
void diagnose_machine(struct diagnoses *all, const struct machine_facts *facts);
