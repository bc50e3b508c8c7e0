/* The number by which records name a text, such as a kernel or a communicator. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Over plain char, as the vendor's is, so that code on the device arrives at the same number. */
static inline uint64_t dictionary_key(const char *text, size_t length)
{
    uint32_t high = 0;
    uint32_t low = 0;
    for (size_t i = 0; i < length; i++) {
        high = high * 29 + (uint32_t)text[i];
        low = low * 131 + (uint32_t)text[i];
    }
    return (uint64_t)high << 32 | low;
}
