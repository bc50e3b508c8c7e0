/* Numbers distinct tuples from 0, as intern() does, where the first word is itself an interned id. The first
 * tuple with each such id is found by index, which with a million names saves a cache miss for each. A zeroed
 * table is empty. */
#pragma once

#include "base/intern.h"

struct tuple {
    uint32_t id, rest[3];
};

struct tuples {
    VEC(struct tuple) all;
    indices first; /* By `id`: a number plus one. */
    struct intern further;
    indices numbers; /* Of those. */
};

uint32_t tuple_number(struct tuples *table, struct tuple tuple);
void tuples_free(struct tuples *table);
