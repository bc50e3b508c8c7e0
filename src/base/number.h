/* Numbers as text. printf would take most of an export's time, and a double cannot hold an epoch time. */
#pragma once

#include "base/text.h"

#include <stdint.h>

/* No put_ function touches more bytes than this. Each returns the end of what it wrote. */
enum { NUMBER_ROOM = 48 };

char *put_unsigned(char *out, uint64_t value);
char *put_signed(char *out, int64_t value);

/* value / 1000 with three decimals. */
char *put_thousandths(char *out, int64_t value);

/* Rounded to `decimals` places, at most 9, without trailing zeros but for one after the point. */
char *put_rounded(char *out, double value, int decimals);

double rounded(double value, int decimals);

/* False unless all of `text` is decimal digits that fit. */
bool parse_unsigned(struct text text, uint64_t *value);
