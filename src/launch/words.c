#include "launch/words.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\n' || c == '\r';
}

static const char *skip_gap(const char *at)
{
    while (is_blank(*at) || (at[0] == '\\' && at[1] == '\n'))
        at += is_blank(*at) ? 1 : 2;
    return at;
}

/* Copies the word at `*from` to `*to` and moves both on. False if a quote stays open. */
static bool copy_word(const char **from, char **to)
{
    const char *at = *from;
    char *out = *to;
    char quote = 0;
    for (; *at && (quote || !is_blank(*at)); at++) {
        bool escapes = *at == '\\' && at[1] && (!quote || (quote == '"' && strchr("$`\"\\\n", at[1])));
        if (escapes) {
            if (*++at != '\n')
                *out++ = *at;
        } else if (*at == quote) {
            quote = 0;
        } else if (!quote && (*at == '\'' || *at == '"')) {
            quote = *at;
        } else {
            *out++ = *at;
        }
    }
    *out++ = '\0';
    *from = at;
    *to = out;
    return !quote;
}

char **split_words(const char *line, const char **fault)
{
    size_t length = strlen(line);
    size_t slots = length / 2 + 2; /* A word and its gap take two bytes or more. */
    char **words = malloc(slots * sizeof *words + length + 1);
    if (!words) {
        *fault = "out of memory";
        return NULL;
    }
    char *text = (char *)(words + slots);
    size_t count = 0;
    for (const char *at = skip_gap(line); *at; at = skip_gap(at)) {
        words[count++] = text;
        if (!copy_word(&at, &text)) {
            *fault = "a quote is not closed";
            free(words);
            return NULL;
        }
    }
    words[count] = NULL;
    return words;
}
