/* Random numbers for property tests. The seed is fixed, so a failure repeats. */
#pragma once

#include <stdint.h>
#include <stdlib.h>

static inline uint64_t random_bits(void)
{
    static unsigned short seed[3] = {1, 2, 3};
    uint64_t high = (uint32_t)jrand48(seed);
    return high << 32 | (uint32_t)jrand48(seed);
}

static inline uint64_t random_below(uint64_t limit)
{
    return random_bits() % limit;
}

/* Each length in bits is as likely as any other. */
static inline uint64_t random_of_any_size(void)
{
    uint64_t bits = random_bits();
    return bits >> random_below(64);
}
