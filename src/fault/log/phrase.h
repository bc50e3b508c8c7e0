/* Reading text that may have been wrapped anywhere. Phrases match whatever the blanks on either side, and a #
 * in one stands for any digit. Each take_ function moves `rest` only if it succeeds. */
#pragma once

#include "base/text.h"
#include "base/vec.h"

/* What stands between two lines, once wrapping is recognised. Elsewhere it is a newline. */
enum { WRAPPED_IN_WORD = '\v', WRAPPED_AT_SPACE = '\f' };

static inline bool is_blank(char c)
{
    return (unsigned char)c <= ' ';
}

void skip_blanks(struct text *rest);
bool take(struct text *rest, const char *phrase);

/* Moves behind the first occurrence. */
bool seek(struct text *rest, const char *phrase);
bool mentions(struct text text, const char *phrase);

/* All of `text` if it lacks the phrase. */
struct text before(struct text text, const char *phrase);

/* Decimal, or hex after 0x. */
bool take_number(struct text *rest, uint64_t *value);

/* The same, unless the line ends with it: then the paste may have cut it short. */
bool take_whole_number(struct text *rest, uint64_t *value);

/* The number after `key` and any of ":=[", or UNSAID. */
int64_t number_after(struct text text, const char *key);

/* The value after `key`, up to one of `ends` or the end of the line. Null if it is absent, empty or "none".
 */
const char *value_after(struct arena *arena, struct text text, const char *key, const char *ends);

/* Up to the end of the line or the console's [FUNC:...]. */
struct text first_line(struct text text);

/* On one line, trimmed and in UTF-8. Null if that leaves nothing. */
const char *unwrapped(struct arena *arena, struct text text);

/* Copies the front of `text` without its line breaks. */
struct text glued(struct text text, char *buffer, size_t room);
