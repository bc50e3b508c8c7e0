#pragma once

#include "base/text.h"
#include "base/vec.h"

/* Appends `text` with U+FFFD in place of each null and each byte that is not UTF-8. */
void append_utf8(bytes *out, struct text text);

/* At most `size` bytes, and no part of a character. */
static inline struct text utf8_front(struct text text, size_t size)
{
    while (size && size < text.size && (text.data[size] & 0xC0) == 0x80)
        size--;
    return (struct text){text.data, MIN(size, text.size)};
}
