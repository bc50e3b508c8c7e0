/* Text from a capture stays text, whatever it holds. */
#include "sinks/text_format.h"

#include <stdio.h>

static bool needs_quotes(struct text text)
{
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] == ',' || text.data[i] == '"' || text.data[i] == '\n' || text.data[i] == '\r')
            return true;
    return false;
}

/* A spreadsheet runs these, also behind spaces and, in East Asian locales, in their full width. */
static bool looks_like_formula(struct text text)
{
    size_t at = 0;
    while (at < text.size && text.data[at] == ' ')
        at++;
    struct text rest = {text.data + at, text.size - at};
    if (text_starts(rest, "＝") || text_starts(rest, "＋") || text_starts(rest, "－") ||
        text_starts(rest, "＠"))
        return true;
    return at < text.size && text.data[at] && strchr("=+-@\t\r\n", text.data[at]);
}

char *put_csv_text(char *out, struct text text)
{
    bool quoted = needs_quotes(text);
    if (quoted)
        *out++ = '"';
    if (looks_like_formula(text))
        *out++ = '\'';
    for (size_t i = 0; i < text.size; i++) {
        *out++ = text.data[i];
        if (text.data[i] == '"')
            *out++ = '"';
    }
    if (quoted)
        *out++ = '"';
    return out;
}

static bool needs_escape(unsigned char c)
{
    return c < ' ' || c == '"' || c == '\\';
}

char *put_json_text(char *out, struct text text)
{
    for (size_t i = 0; i < text.size; i++) {
        unsigned char c = text.data[i];
        if (c < ' ') {
            out += snprintf(out, sizeof "\\u0000", "\\u%04x", c);
            continue;
        }
        if (needs_escape(c))
            *out++ = '\\';
        *out++ = (char)c;
    }
    return out;
}

struct plain_strings find_plain_strings(const struct profile *profile)
{
    struct plain_strings plain = {profile, resize(NULL, intern_count(&profile->strings), 1)};
    for (name id = 0; id < intern_count(&profile->strings); id++) {
        struct text text = name_text(profile, id);
        bool escaped = false;
        for (size_t i = 0; i < text.size; i++)
            escaped |= needs_escape(text.data[i]);
        plain.flags[id] = (needs_quotes(text) || looks_like_formula(text) ? 0 : PLAIN_IN_CSV) |
                          (escaped ? 0 : PLAIN_IN_JSON);
    }
    return plain;
}
