#include "base/utf8.h"

#include "base/plain.h"

/* How many bytes from the front are whole words of ASCII without a null. */
static size_t ascii_words(struct text text)
{
    const uint64_t ones = 0x0101010101010101;
    size_t at = 0;
    for (uint64_t word = 0; text.size - at >= sizeof word; at += sizeof word) {
        memcpy(&word, text.data + at, sizeof word);
        if ((word | (word - ones)) & ones << 7)
            break;
    }
    return at;
}

void append_utf8(bytes *out, struct text text)
{
    for (size_t from = 0, at = 0; at < text.size; from = ++at) {
        at += ascii_words((struct text){text.data + at, text.size - at});
        for (size_t size = 1; at < text.size && size; at += size)
            size = utf8_character_size((const unsigned char *)text.data + at, text.size - at);
        vec_append(out, text.data + from, at - from);
        if (at < text.size)
            vec_append(out, "\xEF\xBF\xBD", 3);
    }
}
