/* The ways in which a simulated kernel can fail. */
#pragma once

#include <stdbool.h>

enum core_unit { UNIT_NONE, UNIT_MTE, UNIT_VECTOR, UNIT_CUBE, UNIT_SCALAR, UNITS };

struct sim_cause {
    const char *name;
    enum core_unit unit; /* A trap and a timeout have none, and set no bit. */
    unsigned bit;        /* In the mask of the chips before the 950. */
    unsigned code;       /* On the 950. */
    const char *text;    /* The errorStr, which each CANN release words anew. */
    bool is_timeout, is_assertion;
    bool is_hardware; /* So the saved kernel runs cleanly. */
};

/* In any letter case. Null if there is none. */
const struct sim_cause *cairn_sim_cause(const char *name) __attribute__((visibility("default")));
