#include "fault/log/phrase.h"

#include "base/utf8.h"
#include "fault/fault.h"

#include <ctype.h>

static bool is_break(char c)
{
    return c == '\n' || c == WRAPPED_IN_WORD || c == WRAPPED_AT_SPACE;
}

static bool is_among(char c, const char *set)
{
    return c && strchr(set, c);
}

void skip_blanks(struct text *rest)
{
    while (rest->size && is_blank(*rest->data))
        *rest = text_from(*rest, 1);
}

bool take(struct text *rest, const char *phrase)
{
    struct text at = *rest;
    for (; *phrase; phrase++) {
        if (*phrase == ' ')
            continue;
        skip_blanks(&at);
        if (!at.size || (*phrase == '#' ? !isdigit((unsigned char)*at.data) : *at.data != *phrase))
            return false;
        at = text_from(at, 1);
    }
    *rest = at;
    return true;
}

struct text before(struct text text, const char *phrase)
{
    for (size_t i = 0; i < text.size; i++) {
        const char *found = memchr(text.data + i, *phrase, text.size - i);
        if (!found)
            break;
        i = found - text.data;
        struct text at = text_from(text, i);
        if (take(&at, phrase))
            return (struct text){text.data, i};
    }
    return text;
}

bool seek(struct text *rest, const char *phrase)
{
    struct text at = text_from(*rest, before(*rest, phrase).size);
    if (!take(&at, phrase))
        return false;
    *rest = at;
    return true;
}

bool mentions(struct text text, const char *phrase)
{
    return seek(&text, phrase);
}

struct number {
    uint64_t value;
    unsigned base, digits;
};

/* Reads the digits that `rest` starts with. False if they do not fit. */
static bool add_digits(struct number *number, struct text *rest)
{
    for (; rest->size; *rest = text_from(*rest, 1)) {
        int c = tolower((unsigned char)*rest->data);
        if (c == 'x' && number->base == 10 && number->digits == 1 && !number->value) {
            *number = (struct number){.base = 16};
        } else if (number->base == 16 ? isxdigit(c) : isdigit(c)) {
            unsigned digit = isdigit(c) ? c - '0' : c - 'a' + 10;
            if (__builtin_mul_overflow(number->value, number->base, &number->value) ||
                __builtin_add_overflow(number->value, digit, &number->value))
                return false;
            number->digits++;
        } else if (c != WRAPPED_IN_WORD) {
            break;
        }
    }
    return true;
}

bool take_number(struct text *rest, uint64_t *value)
{
    struct text at = *rest;
    struct number number = {.base = 10};
    skip_blanks(&at);
    if (!at.size || !isdigit((unsigned char)*at.data) || !add_digits(&number, &at))
        return false;
    /* The next line goes on with it only if the number then ends as a field does. */
    if (at.size && is_break(*at.data)) {
        struct text next = at;
        struct number longer = number;
        skip_blanks(&next);
        if (add_digits(&longer, &next) && next.size && is_among(*next.data, ",.;)]") &&
            !(*next.data == '.' && next.size > 1 && isdigit((unsigned char)next.data[1]))) {
            number = longer;
            at = next;
        }
    }
    if (!number.digits)
        return false;
    *value = number.value;
    *rest = at;
    return true;
}

bool take_whole_number(struct text *rest, uint64_t *value)
{
    struct text at = *rest;
    if (!take_number(&at, value) || !at.size || *at.data == '\n')
        return false;
    *rest = at;
    return true;
}

int64_t number_after(struct text text, const char *key)
{
    while (seek(&text, key)) {
        while (take(&text, ":") || take(&text, "=") || take(&text, "["))
            ;
        uint64_t value;
        if (take_number(&text, &value) && value <= INT64_MAX)
            return (int64_t)value;
    }
    return UNSAID;
}

struct text glued(struct text text, char *buffer, size_t room)
{
    size_t size = 0;
    for (size_t i = 0; i < text.size && size < room; i++)
        if (!is_break(text.data[i]))
            buffer[size++] = text.data[i];
    return (struct text){buffer, size};
}

static const char *kept(struct arena *arena, struct text text)
{
    skip_blanks(&text);
    while (text.size && is_blank(text.data[text.size - 1]))
        text.size--;
    if (!text.size)
        return NULL;
    bytes valid = {0};
    append_utf8(&valid, text);
    vec_push(&valid, '\0');
    const char *copy = arena_copy(arena, valid.items, valid.count);
    vec_free(&valid);
    return copy;
}

const char *value_after(struct arena *arena, struct text text, const char *key, const char *ends)
{
    if (!seek(&text, key))
        return NULL;
    text = before(text, "[FUNC:");
    /* A value runs over lines only as far as it stays one word that comes to its end. */
    char buffer[1024];
    size_t size = 0, on_its_line = SIZE_MAX, i = 0;
    for (; i < text.size && size < sizeof buffer && !is_among(text.data[i], ends); i++) {
        char c = text.data[i];
        if (c == '\n' || c == WRAPPED_AT_SPACE) {
            if (on_its_line == SIZE_MAX && (size || c == '\n'))
                on_its_line = size;
            while (i + 1 < text.size && text.data[i + 1] == ' ')
                i++;
        } else if (c == ' ' && on_its_line != SIZE_MAX) {
            break;
        } else if (c != WRAPPED_IN_WORD) {
            buffer[size++] = c;
        }
    }
    if (i == text.size || !is_among(text.data[i], ends))
        size = MIN(size, on_its_line);
    struct text value = {buffer, size};
    value.size -= text_ends(value, ".");
    return text_is(value, "none") ? NULL : kept(arena, value);
}

struct text first_line(struct text text)
{
    return before(before(text_cut(&text, '\n'), "[FUNC:"), "[repeated #");
}

const char *unwrapped(struct arena *arena, struct text text)
{
    char buffer[1024];
    size_t size = 0;
    for (size_t i = 0; i < text.size && size < sizeof buffer; i++) {
        if (!is_blank(text.data[i]))
            buffer[size++] = text.data[i];
        else if (text.data[i] != WRAPPED_IN_WORD && size && buffer[size - 1] != ' ')
            buffer[size++] = ' ';
    }
    return kept(arena, (struct text){buffer, size});
}
