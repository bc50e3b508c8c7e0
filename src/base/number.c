#include "base/number.h"

#include <math.h>
#include <stdio.h>

static const double powers[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8};

static inline uint32_t decimals_of(double value, int64_t whole, int decimals)
{
    return (uint32_t)((fabs(value) - (double)whole) * powers[decimals] + 0.5);
}

char *put_rounded(char *out, double value, int decimals)
{
    if (!(fabs(value) < 9e18))
        return out + snprintf(out, NUMBER_ROOM, "%.17g", value);
    int64_t whole = (int64_t)fabs(value); /* Conversions of unsigned numbers branch. */
    uint32_t part = decimals_of(value, whole, decimals);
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
    return put_digits(out, part, 8 - decimals) - __builtin_clzll(eight_digits(part)) / 8;
}

double rounded(double value, int decimals)
{
    return round(value * powers[decimals]) / powers[decimals];
}

double rounded_as_put(double value, int decimals)
{
    if (!(fabs(value) * powers[decimals] < 0x1p53))
        return value;
    int64_t whole = (int64_t)fabs(value);
    double size = ((double)whole * powers[decimals] + decimals_of(value, whole, decimals)) / powers[decimals];
    return value < 0 ? -size : size;
}

double rounded_exactly(double value, int decimals)
{
    return (double)nearbyintl((long double)value * powers[decimals]) / powers[decimals];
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
