#include "fault/bundle/log_clock.h"

#include "base/number.h"

#include <ctype.h>
#include <stdlib.h>

#define DIGITS "0123456789"

int64_t log_clock_of(time_t time)
{
    struct tm local;
    return localtime_r(&time, &local) ? timegm(&local) * LOG_SECOND : 0;
}

static int64_t read_stamp(struct text digits)
{
    enum { EPOCH_DIGITS = 16, STAMP_DIGITS = 14 };
    uint64_t microseconds = 0;
    if (digits.size == EPOCH_DIGITS && *digits.data == '1' && parse_unsigned(digits, &microseconds))
        return log_clock_of((time_t)(microseconds / LOG_SECOND));
    struct tm parts = {0};
    bool is_stamp = digits.size >= STAMP_DIGITS && text_starts(digits, "20") &&
                    strptime(digits.data, "%Y%m%d%H%M%S", &parts) == digits.data + STAMP_DIGITS;
    return is_stamp ? timegm(&parts) * LOG_SECOND : 0;
}

int64_t log_clock_in_name(const char *name)
{
    int64_t last = 0;
    for (const char *at = name; *(at += strcspn(at, DIGITS)); at += strspn(at, DIGITS)) {
        int64_t time = read_stamp((struct text){at, strspn(at, DIGITS)});
        last = time ? time : last;
    }
    return last;
}

static bool parse_age(const char *text, int64_t *moment)
{
    static const char units[] = "smhd";
    static const int64_t seconds[] = {1, 60, 3600, 86400};
    enum { MOST_DIGITS = 7 };
    size_t digits = strspn(text, DIGITS);
    const char *unit = text[digits] ? strchr(units, tolower((unsigned char)text[digits])) : NULL;
    if (!digits || digits > MOST_DIGITS || !unit || text[digits + 1])
        return false;
    int64_t then = log_clock_of(time(NULL) - strtol(text, NULL, 10) * seconds[unit - units]);
    *moment = MAX(then, 1);
    return true;
}

bool log_clock_parse(const char *text, int64_t *moment)
{
    static const char *const forms[] = {"%F %T", "%F-%T", "%FT%T", "%F %R", "%F-%R",
                                        "%FT%R", "%F",    "%T",    "%R"};
    time_t now = time(NULL);
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        struct tm parts;
        localtime_r(&now, &parts);
        parts.tm_hour = parts.tm_min = parts.tm_sec = 0;
        const char *rest = strptime(text, forms[i], &parts);
        if (rest && (!*rest || (*rest == '.' && !rest[strspn(rest, "." DIGITS)]))) {
            int64_t then = timegm(&parts) * LOG_SECOND;
            *moment = MAX(then, 1);
            return true;
        }
    }
    if (!text[strspn(text, DIGITS)])
        return (*moment = read_stamp(text_of(text))) != 0;
    return parse_age(text, moment);
}

const char *log_clock_text(struct arena *arena, int64_t time)
{
    char text[sizeof "-2147483648-12-31 23:59:59"] = "";
    time_t seconds = time / LOG_SECOND;
    struct tm parts;
    if (gmtime_r(&seconds, &parts))
        strftime(text, sizeof text, "%F %T", &parts);
    return arena_text(arena, "%s", text);
}
