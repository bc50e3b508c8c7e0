#include "fault/log/prefix.h"

#include "fault/fault.h"
#include "fault/log/phrase.h"

#include <ctype.h>

static size_t span(struct text text, size_t at, const char *set)
{
    while (at < text.size && text.data[at] && strchr(set, text.data[at]))
        at++;
    return at;
}

#define DIGITS "0123456789"

size_t colour_size(struct text text)
{
    static const char *const escapes[] = {"\x1B[",  "[",      "^[[",      "\xEF\xBF\xBD[", "\xE2\x90\x9B[",
                                          "\\x1b[", "\\033[", "\\u001b[", "#033["};
    for (size_t i = 0; i < COUNT_OF(escapes); i++) {
        if (!text_starts(text, escapes[i]))
            continue;
        size_t start = strlen(escapes[i]), end = span(text, start, DIGITS ";?");
        if (end < text.size &&
            (i == 0 ? isalpha((unsigned char)text.data[end]) : text.data[end] == 'm' && end > start))
            return end + 1;
    }
    return 0;
}

/* In `shape`, # is a run of digits and * anything short, up to the character that follows it. `number` gets
 * the last run. */
static bool take_shape(struct text *line, const char *shape, int64_t *number)
{
    enum { LONGEST_NAME = 120 };
    struct text at = *line, digits = {0};
    for (; *shape; shape++) {
        size_t size = 1;
        if (*shape == '#') {
            digits = at;
            digits.size = size = span(at, 0, DIGITS);
        } else if (*shape == '*') {
            const char *end = memchr(at.data, shape[1], MIN(at.size, LONGEST_NAME));
            size = end ? (size_t)(end - at.data) : 0;
        } else if (!at.size || *at.data != *shape) {
            return false;
        }
        if (!size)
            return false;
        at = text_from(at, size);
    }
    uint64_t value;
    if (number)
        *number = take_number(&digits, &value) && value <= INT32_MAX ? (int64_t)value : UNSAID;
    *line = at;
    return true;
}

static void set_host(struct voice *voice, struct text host)
{
    memset(voice->host, 0, HOST_ROOM);
    memcpy(voice->host, host.data, MIN(host.size, HOST_ROOM - 1));
}

/* Ray's and vLLM's "(name pid=N, ip=A)". */
static bool take_actor(struct text *line, struct voice *voice)
{
    struct text rest = *line;
    if (!take_shape(&rest, "(*)", NULL))
        return false;
    struct text tag = {line->data, rest.data - line->data - 1};
    int64_t pid = number_after(tag, "pid=");
    if (pid == UNSAID)
        return false;
    voice->pid = pid;
    if (seek(&tag, "ip="))
        set_host(voice, text_cut(&tag, ','));
    *line = rest;
    return true;
}

/* The "host: " of pdsh and DeepSpeed. Only a name that ends in a digit is taken for one: wrapping also leaves
 * "current: " at the front. */
static bool take_host(struct text *line, struct voice *voice)
{
    struct text host = {line->data, span(*line, 0, DIGITS "abcdefghijklmnopqrstuvwxyz.-")};
    if (host.size < 4 || !text_starts(text_from(*line, host.size), ": ") ||
        !isdigit((unsigned char)host.data[host.size - 1]))
        return false;
    struct text address = host;
    if (!islower((unsigned char)*host.data) && !take_shape(&address, "#.#.#.#", NULL))
        return false;
    set_host(voice, host);
    *line = text_from(*line, host.size + 1);
    return true;
}

static bool take_prefix(struct text *line, struct voice *voice)
{
    static const char *const ranks[] = {"[rank#]:", "[Rank #]:",   "[rank#]",        "[Rank #]",
                                        "[rank #]", "[default#]:", "[#,#]<stderr>:", "[#,#]<stdout>:"};
    static const char *const others[] = {
        "ERROR #-# #:#:# [*]", "WARNING #-# #:#:# [*]", "INFO #-# #:#:# [*]", "CRITICAL #-# #:#:# [*]",
        "ERROR #-# #:#:# *]",  "#-#-#T#:#:#.#Z",        "[#-#-# #:#:#]",      "[#-#-# #:#:#,#]",
        "[#-#-# #:#:#.#]",     "#-#-# #:#:#,#",         "#-#-# #:#:#.#",      "#-#-# #:#:#",
    };
    int64_t rank;
    for (size_t i = 0; i < COUNT_OF(ranks); i++)
        if (take_shape(line, ranks[i], &rank)) {
            voice->rank = voice->rank == UNSAID ? rank : voice->rank;
            return true;
        }
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (take_shape(line, others[i], NULL))
            return true;
    if (text_starts(*line, "> ") || text_starts(*line, "E   ")) { /* A quotation, and pytest. */
        *line = text_from(*line, 1);
        return true;
    }
    return take_actor(line, voice) || take_host(line, voice);
}

static bool names_anyone(const struct voice *voice)
{
    return voice->pid != UNSAID || voice->rank != UNSAID || *voice->host;
}

bool take_prefixes(struct text *line, struct voice *voice, struct voice *relay)
{
    struct voice outermost = *voice = (struct voice){.pid = UNSAID, .rank = UNSAID};
    while (take_prefix(line, voice)) {
        if (!names_anyone(&outermost))
            outermost = *voice;
        if (text_starts(*line, " "))
            *line = text_from(*line, 1);
    }
    if (memcmp(&outermost, voice, sizeof *voice) != 0) {
        *relay = outermost;
        return true;
    }
    if (!names_anyone(voice) || memcmp(relay, voice, sizeof *voice) == 0)
        return false;
    *relay = (struct voice){0}; /* Another has spoken since. */
    return true;
}
