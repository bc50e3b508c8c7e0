/* Keeps passwords and tokens out of a bundle. */
#pragma once

#include "base/intern.h"

/* A copy of a shell command with *** for each secret: the value of an option, variable, header or JSON member
 * with a telling name, the password of a URL, and tokens with a well-known prefix. The secrets are added to
 * `secrets`. The caller frees the copy. */
char *mask_command(const char *command, struct intern *secrets);

/* Adds the secrets in this process's environment. */
void add_environment_secrets(struct intern *secrets);

/* Copies the text to `masked`, with asterisks over each secret that starts before `limit`. */
void mask_secrets(struct text text, size_t limit, const struct intern *secrets, char *masked);

/* The same in a file of ours. Returns 0 or a negative errno. */
int mask_file(const char *path, const struct intern *secrets);
