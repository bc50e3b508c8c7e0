#include "base/number.h"

#include <math.h>
#include <stdio.h>

/* clang-format off */
#define TEN(p) p "0" p "1" p "2" p "3" p "4" p "5" p "6" p "7" p "8" p "9"
#define HUNDRED(p) TEN(p "0") TEN(p "1") TEN(p "2") TEN(p "3") TEN(p "4") \
                   TEN(p "5") TEN(p "6") TEN(p "7") TEN(p "8") TEN(p "9")
/* "000" to "999", and padding that lets any digit start a copy of four bytes. */
static const char triples[] = HUNDRED("0") HUNDRED("1") HUNDRED("2") HUNDRED("3") HUNDRED("4")
                              HUNDRED("5") HUNDRED("6") HUNDRED("7") HUNDRED("8") HUNDRED("9") "   ";
/* clang-format on */

static const double powers[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};

static inline char *put_three(char *out, size_t value)
{
    memcpy(out, triples + 3 * value, 4);
    return out + 3;
}

static inline char *put_nine(char *out, uint32_t value)
{
    return put_three(put_three(put_three(out, value / 1000000), value / 1000 % 1000), value % 1000);
}

static inline char *put_below_thousand(char *out, size_t value)
{
    size_t skipped = (value < 100) + (value < 10);
    memcpy(out, triples + 3 * value + skipped, 4);
    return out + 3 - skipped;
}

static inline char *put_below_billion(char *out, uint32_t value)
{
    if (value < 1000)
        return put_below_thousand(out, value);
    if (value < 1000000)
        return put_three(put_below_thousand(out, value / 1000), value % 1000);
    return put_three(put_three(put_below_thousand(out, value / 1000000), value / 1000 % 1000), value % 1000);
}

char *put_unsigned(char *out, uint64_t value)
{
    const uint64_t billion = 1000000000;
    if (value < billion)
        return put_below_billion(out, value);
    uint64_t high = value / billion;
    out = high < billion ? put_below_billion(out, high)
                         : put_nine(put_below_thousand(out, high / billion), high % billion);
    return put_nine(out, value % billion);
}

char *put_signed(char *out, int64_t value)
{
    *out = '-';
    return put_unsigned(out + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value);
}

char *put_thousandths(char *out, int64_t value)
{
    uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;
    *out = '-';
    out = put_unsigned(out + (value < 0), size / 1000);
    *out = '.';
    return put_three(out + 1, size % 1000);
}

char *put_rounded(char *out, double value, int decimals)
{
    if (!(fabs(value) < 1e19))
        return out + snprintf(out, NUMBER_ROOM, "%.17g", value);
    uint64_t whole = (uint64_t)fabs(value);
    uint32_t part = (uint32_t)((fabs(value) - (double)whole) * powers[decimals] + 0.5);
    if (part == powers[decimals]) {
        whole++;
        part = 0;
    }
    *out = '-';
    out = put_unsigned(out + (value < 0 && (whole || part)), whole);
    *out++ = '.';
    if (!part) {
        *out = '0';
        return out + 1;
    }
    out = decimals == 3 ? put_three(out, part) : put_nine(out, part * (uint32_t)powers[9 - decimals]);
    while (out[-1] == '0')
        out--;
    return out;
}

double rounded(double value, int decimals)
{
    return round(value * powers[decimals]) / powers[decimals];
}

bool parse_unsigned(struct text text, uint64_t *value)
{
    *value = 0;
    for (size_t i = 0; i < text.size; i++) {
        unsigned digit = (unsigned char)text.data[i] - '0';
        if (digit > 9 || __builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, digit, value))
            return false;
    }
    return text.size > 0;
}
