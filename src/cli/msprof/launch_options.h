/* The flags that say where and how an application runs, and the vendor's that we lack. */
#pragma once

#include "cli/flags.h"

/* Where a run's captures go, to be freed; null after a refusal. `given` is --output or null. `program` is
 * the first word of --application, or null. */
char *choose_output(const char *given, const char *program);

/* Sets --environment's variables in this process, for the application to inherit. */
bool apply_environment(const char *given);

enum { DECLINED_FLAGS = 10 };

struct flag_group declined_flags(const char *given[DECLINED_FLAGS]);
/* Refuses any of them that asks for something. */
bool check_declined(const char *const *given);
/* As words for the vendor's msprof, each to be freed. */
void spell_declined(const char *const *given, char **words);
