#include "base/utf8.h"

#include "base/plain.h"

void append_utf8(bytes *out, struct text text)
{
    for (size_t from = 0, at = 0; at < text.size; from = ++at) {
        for (size_t size = 1; at < text.size && size; at += size)
            size = utf8_character_size((const unsigned char *)text.data + at, text.size - at);
        vec_append(out, text.data + from, at - from);
        if (at < text.size)
            vec_append(out, "\xEF\xBF\xBD", 3);
    }
}
