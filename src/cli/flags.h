/* Options as tables, which are read from the command line and also print --help. */
#pragma once

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { EXIT_USAGE = 2 };

struct flag {
    const char *name;
    const char *value;   /* As the help shows it; null when the flag takes none. */
    bool is_choice;      /* `value` lists all that is valid, parted by '|'. */
    const char *implied; /* Makes the value optional. */
    const char *help;
    bool is_list;      /* Given twice it is refused: who does so means both, and the last would win. */
    const char *alias; /* Its spelling after one dash, as the vendor's -p or -out. */
};

struct flag_group {
    const char *heading;
    const struct flag *flags;
    size_t count;
    const char **given; /* Beside `flags`: the value, "" for a flag without one, or null. */
};

/* Fills `given` up to the first word that is no option, and returns the words from there on. Null after a
 * refusal. A choice is put in lower case. */
char **flags_read(const struct flag_group *groups, size_t count, int argc, char **argv);

/* The same with options anywhere before "--". The other words are moved to argv[1] and on, and end in a null.
 */
char **flags_read_anywhere(const struct flag_group *groups, size_t count, int argc, char **argv);

/* While it is set, the two above hand it their groups and return null, so that a command can be asked for its
 * options without being run. */
extern void (*flags_observer)(const struct flag_group *groups, size_t count);

void flags_print(FILE *out, const struct flag_group *group);

/* Says on stderr what is wrong with the command line, and returns false. */
bool refuse(const char *format, ...) PRINTF_LIKE(1);

bool flag_is(const char *given, const char *value);

/* Leaves `value` alone if the flag was not given. */
bool flag_number(const struct flag *flag, const char *given, uint64_t least, uint64_t most, uint64_t *value);

/* A copy without trailing slashes. No shell expands the ~ in --output=~/prof, so that is done here. */
char *flag_path(const char *given);
