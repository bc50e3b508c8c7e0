/* Numbers as text. printf would take most of an export's time, and a double cannot hold an epoch time. */
#pragma once

#include "base/text.h"

#include <stdint.h>

/* No put_ function touches more bytes than this. Each returns the end of what it wrote. */
enum { NUMBER_ROOM = 48 };

/* The eight digits of a value below 10^8 as bytes from 0 to 9, the first lowest. Each step divides every lane
 * of the word at once, by a multiplication: into fours, twos and ones. */
static inline uint64_t eight_digits(uint32_t value)
{
    uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t high = fours * 10486 >> 20 & 0x0000007F0000007F, twos = high | (fours - high * 100) << 16;
    high = twos * 103 >> 10 & 0x000F000F000F000F;
    return high | (twos - high * 10) << 8;
}

/* Without the first `skipped`. Our hosts are little-endian. */
static inline char *put_digits(char *out, uint32_t value, unsigned skipped)
{
    uint64_t text = (eight_digits(value) | 0x3030303030303030) >> 8 * skipped;
    memcpy(out, &text, sizeof text);
    return out + 8 - skipped;
}

static inline char *put_short(char *out, uint32_t value)
{
    if (value >= 10)
        return put_digits(out, value, __builtin_ctzll(eight_digits(value)) / 8);
    *out = (char)('0' + value);
    return out + 1;
}

__attribute__((always_inline)) static inline char *put_unsigned(char *out, uint64_t value)
{
    const uint64_t eight = 100000000;
    if (value < eight)
        return put_short(out, value);
    if (value == UINT32_MAX) /* Stands for "none" in most rows. */
        return mempcpy(out, "4294967295", 10);
    uint64_t high = value / eight;
    out = high < eight ? put_short(out, high) : put_digits(put_short(out, high / eight), high % eight, 0);
    return put_digits(out, value % eight, 0);
}

static inline uint64_t magnitude(int64_t value)
{
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

static inline char *put_signed(char *out, int64_t value)
{
    *out = '-';
    return put_unsigned(out + (value < 0), magnitude(value));
}

static inline char *put_fraction(char *out, uint32_t part)
{
    uint32_t text = 0x30303000 | '.' | part / 100 << 8 | part / 10 % 10 << 16 | part % 10 << 24;
    memcpy(out, &text, sizeof text);
    return out + sizeof text;
}

/* value / 1000 with three decimals. */
static inline char *put_thousandths(char *out, int64_t value)
{
    *out = '-';
    return put_fraction(put_unsigned(out + (value < 0), magnitude(value) / 1000), magnitude(value) % 1000);
}

/* Neighbouring times share their leading digits. Zeroed, it holds none. */
struct time_memo {
    int64_t base;
    size_t size;
    char text[24];
};

/* As put_thousandths. */
static inline char *put_time(char *out, int64_t value, struct time_memo *memo)
{
    const int64_t period = 100000000000;
    if (value < period)
        return put_thousandths(out, value);
    if (value < memo->base || value - memo->base >= period) {
        memo->base = value - value % period;
        memo->size = put_unsigned(memo->text, value / period) - memo->text;
    }
    uint64_t rest = value - memo->base;
    memcpy(out, memo->text, 8);
    return put_fraction(put_digits(out + memo->size, rest / 1000, 0), rest % 1000);
}

/* Rounded to `decimals` places, from 1 to 8, without trailing zeros but for one after the point. */
char *put_rounded(char *out, double value, int decimals);

double rounded(double value, int decimals);

/* The number that put_rounded() writes. Near a tie it can differ from rounded(). */
double rounded_as_put(double value, int decimals);

/* As Python rounds: by the double's exact value, and a true tie to even. Up to three decimals. */
double rounded_exactly(double value, int decimals);

/* False unless all of `text` is decimal digits that fit. */
bool parse_unsigned(struct text text, uint64_t *value);
