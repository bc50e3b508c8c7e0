#include "capture/kernel_csv_text.h"

#include "base/utf8.h"

#include <errno.h>
#include <iconv.h>
#include <math.h>

/* Appends nothing unless all converts. A last character that is cut in two is dropped. */
static bool convert(const char *encoding, struct text text, bytes *out)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return false;
    size_t room = 3 * text.size;
    vec_reserve(out, room + 1);
    char *from = (char *)text.data, *to = out->items + out->count;
    bool is_whole = iconv(converter, &from, &text.size, &to, &room) != (size_t)-1 ||
                    (errno == EINVAL && text_starts(text_of(encoding), "UTF-16"));
    iconv_close(converter);
    out->count = is_whole ? (size_t)(to - out->items) : out->count;
    return is_whole;
}

bool csv_decode(bytes *content)
{
    struct text text = {content->items, content->count};
    /* Without a byte order mark, the header's ASCII shows as every other byte being null. */
    bool is_little = text_starts(text, "\xFF\xFE") || (text.size > 3 && text.data[0] && !text.data[1]);
    bool is_big = text_starts(text, "\xFE\xFF") || (text.size > 3 && !text.data[0] && text.data[1]);
    if (!is_little && !is_big)
        return true;
    bytes converted = {0};
    bool is_whole = convert(is_little ? "UTF-16LE" : "UTF-16BE", text, &converted);
    vec_free(content);
    *content = converted;
    return is_whole;
}

void csv_append_text(bytes *out, struct text cell)
{
    size_t start = out->count;
    append_utf8(out, cell);
    if (out->count - start == cell.size)
        return;
    bytes converted = {0};
    if (convert("GB18030", cell, &converted) || convert("WINDOWS-1252", cell, &converted)) {
        out->count = start;
        append_utf8(out, (struct text){converted.items, converted.count});
    }
    vec_free(&converted);
}

static inline struct text trimmed(const char *from, const char *to)
{
    while (from < to && (*from == ' ' || *from == '\t'))
        from++;
    while (from < to && (to[-1] == ' ' || to[-1] == '\t'))
        to--;
    if (to - from >= 2 && to[-2] == '\xC2' && to[-1] == '\xA0')
        to -= 2;
    return (struct text){from, to - from};
}

/* From behind the opening quote. Returns the end of the unquoted text, and moves `at` behind the closing one.
 */
static char *unquote(struct csv_cursor *cursor, char **at)
{
    char *from = *at, *to = *at;
    for (; from < cursor->end; *to++ = *from++) {
        if (*from == '"' && (++from == cursor->end || *from != '"'))
            break;
        cursor->next_line += *from == '\n';
    }
    *at = from;
    return to;
}

bool csv_next_row(struct csv_cursor *cursor)
{
    char *at = cursor->at, *end = cursor->end, separator = cursor->separator;
    if (at == end)
        return false;
    cursor->cells.count = 0;
    cursor->line = cursor->next_line++;
    for (;; at++) {
        while (at < end && *at == ' ')
            at++;
        bool is_quoted = at < end && *at == '"';
        at += is_quoted;
        char *from = at, *to = is_quoted ? unquote(cursor, &at) : NULL, *rest = at;
        while (at < end && *at != separator && *at != '\n' && *at != '\r')
            at++;
        if (is_quoted)
            memmove(to, rest, at - rest);
        *vec_add(&cursor->cells) = trimmed(from, is_quoted ? to + (at - rest) : at);
        if (at == end || *at != separator)
            break;
    }
    cursor->is_open = at == end;
    at += at < end && *at == '\r';
    cursor->at = at + (at < end && *at == '\n');
    return true;
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* The bytes of a sign that only ever parts thousands, or 0. */
static size_t spacer_size(struct text rest)
{
    if (*rest.data == ' ' || *rest.data == '\'' || *rest.data == '\xA0')
        return 1;
    if (text_starts(rest, "\u00A0"))
        return 2;
    return text_starts(rest, "\u202F") || text_starts(rest, "\u2019") ? 3 : 0;
}

static bool read_exponent(const char *at, const char *end, struct decimal *number)
{
    bool is_negative = at < end && *at == '-';
    at += at < end && (*at == '-' || *at == '+');
    if (at == end || end - at > 3)
        return false;
    int power = 0;
    for (; at < end && is_digit(*at); at++)
        power = power * 10 + (*at - '0');
    number->exponent += is_negative ? -power : power;
    number->is_scientific = true;
    return at == end;
}

/* Without the '1 and ="1" that keep a spreadsheet from rounding. */
static struct text unguarded(struct text cell)
{
    if (cell.size > 3 && text_starts(cell, "=\"") && text_ends(cell, "\""))
        return trimmed(cell.data + 2, cell.data + cell.size - 1);
    return text_starts(cell, "'") ? (struct text){cell.data + 1, cell.size - 1} : cell;
}

bool csv_number(struct text cell, char mark, struct decimal *number)
{
    if (cell.size && !is_digit(*cell.data))
        cell = unguarded(cell);
    const char *at = cell.data, *end = at + cell.size;
    *number = (struct decimal){.is_negative = at < end && *at == '-'};
    at += at < end && (*at == '-' || *at == '+');
    bool leads_with_zero = at < end && *at == '0';
    int count = 0, run = 0, signs = 0;
    char last = 0, before = 0;
    for (; at < end && (*at | ' ') != 'e'; at++) {
        if (is_digit(*at)) {
            if (number->digits < UINT64_MAX / 10)
                number->digits = number->digits * 10 + (*at - '0');
            else
                number->exponent++;
            count++;
            run++;
            continue;
        }
        bool is_mark = *at == '.' || *at == ',';
        size_t size = is_mark ? 1 : spacer_size((struct text){at, end - at});
        if (!size || (signs && run != 3) || (before && before != last))
            return false;
        before = last;
        last = (char)(is_mark ? *at : ' ');
        at += size - 1;
        signs++;
        run = 0;
    }
    if (!count || (at < end && !read_exponent(at + 1, end, number)))
        return false;
    if (!signs)
        return true;
    if (last == ' ' || last == before)
        return run == 3 && last != mark && (!before || before == last);
    bool may_group = signs == 1 && run == 3 && count > 3 && count <= 6 && !leads_with_zero && at == end;
    number->mark = (char)(may_group ? 0 : last);
    number->exponent -= !may_group || last == mark ? run : 0;
    return true;
}

double decimal_value(struct decimal number)
{
    static const double powers[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6};
    size_t places = abs(number.exponent);
    double power = places < COUNT_OF(powers) ? powers[places] : pow(10, (double)places);
    double value = number.exponent < 0 ? (double)number.digits / power : (double)number.digits * power;
    return number.is_negative ? -value : value;
}

bool decimal_scaled(struct decimal number, int shift, int64_t *value)
{
    const uint64_t most = INT64_MAX / 2;
    uint64_t digits = number.digits;
    for (shift += number.exponent; shift < 0 && digits; shift++)
        digits = digits / 10 + (shift == -1 && digits % 10 >= 5);
    for (; shift > 0 && digits; shift--) {
        if (digits > most / 10)
            return false;
        digits *= 10;
    }
    *value = (int64_t)digits;
    return digits <= most && !(number.is_negative && digits);
}
