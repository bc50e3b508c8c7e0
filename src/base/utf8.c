#include "base/utf8.h"

/* 0 unless a character of RFC 3629 starts here. glibc's converters also let through codes above U+10FFFF. */
static size_t character_size(const unsigned char *at, size_t left)
{
    if (*at < 0x80)
        return *at != 0;
    size_t size = *at < 0xC2 ? 0 : *at < 0xE0 ? 2 : *at < 0xF0 ? 3 : *at < 0xF5 ? 4 : 0;
    unsigned low = *at == 0xE0 ? 0xA0 : *at == 0xF0 ? 0x90 : 0x80;
    unsigned high = *at == 0xED ? 0x9F : *at == 0xF4 ? 0x8F : 0xBF;
    for (size_t i = 1; i < size; i++, low = 0x80, high = 0xBF)
        if (i >= left || at[i] < low || at[i] > high)
            return 0;
    return size;
}

void append_utf8(bytes *out, struct text text)
{
    for (size_t from = 0, at = 0; at < text.size; from = ++at) {
        for (size_t size = 1; at < text.size && size; at += size)
            size = character_size((const unsigned char *)text.data + at, text.size - at);
        vec_append(out, text.data + from, at - from);
        if (at < text.size)
            vec_append(out, "\xEF\xBF\xBD", 3);
    }
}
