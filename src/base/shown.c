#include "base/shown.h"

#include "base/memory.h"

#include <math.h>
#include <stdio.h>

struct unit {
    const char *name;
    double size;
};

/* Three digits, in the first unit that leaves fewer than four before the point. */
static struct shown in_units(double number, const struct unit *unit, size_t count)
{
    while (--count && fabs(number) >= 999.5 * unit->size)
        unit++;
    double value = number / unit->size;
    int decimals = unit->size == 1 || fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
    struct shown out;
    snprintf(out.text, sizeof out.text, "%.*f %s", decimals, value, unit->name);
    return out;
}

static struct shown with_commas(double number)
{
    struct shown out = {0};
    char digits[32];
    int size = snprintf(digits, sizeof digits, "%.0f", fmin(fabs(number), 1e30));
    char *at = out.text;
    if (number < 0)
        *at++ = '-';
    for (int i = 0; i < size; i++) {
        if (i && (size - i) % 3 == 0)
            *at++ = ',';
        *at++ = digits[i];
    }
    return out;
}

struct shown shown(enum shown_as as, double number)
{
    static const struct unit times[] = {{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}};
    static const struct unit sizes[] = {{"B", 1}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}};
    struct shown out = {"-"};
    if (!isfinite(number))
        return out;
    switch (as) {
    case SHOW_TIME:
        return in_units(number, times, COUNT_OF(times));
    case SHOW_BYTES:
        return in_units(number, sizes, COUNT_OF(sizes));
    case SHOW_COUNT:
        return with_commas(number);
    case SHOW_ID:
        snprintf(out.text, sizeof out.text, "%.0f", number);
        break;
    case SHOW_SHARE:
    case SHOW_BAR:
        snprintf(out.text, sizeof out.text, "%.1f%%", number);
        break;
    case SHOW_CHANGE:
        snprintf(out.text, sizeof out.text, "%+.1f%%", number);
        break;
    default:
        snprintf(out.text, sizeof out.text, "%.3f", number);
    }
    return out;
}
