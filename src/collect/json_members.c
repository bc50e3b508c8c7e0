#include "collect/json_members.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

static char take(struct text *rest)
{
    if (!rest->size)
        return '\0';
    rest->size--;
    return *rest->data++;
}

static void skip_blanks(struct text *rest)
{
    while (rest->size && isspace((unsigned char)*rest->data))
        take(rest);
}

static bool take_mark(struct text *rest, char mark)
{
    skip_blanks(rest);
    return rest->size && *rest->data == mark && take(rest);
}

/* 0 for anything but four hexadecimal digits. */
static uint32_t take_unit(struct text *rest)
{
    char digits[5] = {0};
    for (int i = 0; i < 4; i++)
        digits[i] = take(rest);
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? (uint32_t)strtoul(digits, NULL, 16) : 0;
}

/* What follows \u, as UTF-8. Python's json.dumps() writes Chinese paths this way. Returns the length, or 0.
 */
static size_t take_code_point(struct text *rest, char out[4])
{
    uint32_t code = take_unit(rest);
    if (code >> 10 == 0xD800 >> 10 && take(rest) == '\\' && take(rest) == 'u') {
        uint32_t low = take_unit(rest);
        code = low >> 10 == 0xDC00 >> 10 ? 0x10000 + ((code & 0x3FF) << 10 | (low & 0x3FF)) : 0;
    }
    if (!code || code >> 11 == 0xD800 >> 11)
        return 0;
    static const unsigned char leads[] = {0, 0, 0xC0, 0xE0, 0xF0};
    size_t length = 1U + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    for (size_t i = length - 1; i > 0; i--, code >>= 6)
        out[i] = (char)(0x80 | (code & 0x3F));
    out[0] = (char)(leads[length] | code);
    return length;
}

static size_t take_character(struct text *rest, char out[4])
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    out[0] = take(rest);
    if (out[0] != '\\')
        return out[0] != '\0';
    char letter = take(rest);
    const char *known = letter ? strchr(letters, letter) : NULL;
    if (!known)
        return letter == 'u' ? take_code_point(rest, out) : 0;
    out[0] = meanings[known - letters];
    return 1;
}

/* After the opening quote. */
static bool take_string(struct text *rest, char *out, size_t room)
{
    size_t used = 0;
    while (!text_starts(*rest, "\"")) {
        char character[4];
        size_t length = take_character(rest, character);
        if (!length || used + length >= room)
            return false;
        memcpy(out + used, character, length);
        used += length;
    }
    out[used] = '\0';
    return take(rest);
}

static bool take_value(struct text *rest, char *out, size_t room)
{
    if (take_mark(rest, '"'))
        return take_string(rest, out, room);
    size_t used = 0;
    while (rest->size && used + 1 < room &&
           (isalnum((unsigned char)*rest->data) || *rest->data == '-' || *rest->data == '.'))
        out[used++] = take(rest);
    out[used] = '\0';
    return used;
}

bool json_each_member(const char *text, size_t size, member_visitor *visit, void *context,
                      struct refusal *refusal)
{
    struct text rest = text_without_bom((struct text){text, strnlen(text, size)});
    struct json_member member;
    bool is_sound = take_mark(&rest, '{');
    for (bool is_first = true; is_sound && !take_mark(&rest, '}'); is_first = false) {
        is_sound = (is_first || take_mark(&rest, ',')) && take_mark(&rest, '"') &&
                   take_string(&rest, member.key, sizeof member.key) && take_mark(&rest, ':') &&
                   take_value(&rest, member.value, sizeof member.value);
        if (is_sound && !visit(&member, context, refusal))
            return false;
    }
    skip_blanks(&rest);
    return (is_sound && !rest.size) ||
           settings_refuse(refusal,
                           "cannot be read at byte %td. Give a JSON object of strings and numbers, as in "
                           "{\"output\": \"prof\"}; a value has %d bytes at most",
                           rest.data - text + 1, PATH_MAX - 1);
}
