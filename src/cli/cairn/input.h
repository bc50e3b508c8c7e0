/* The input of a command: a capture, a folder or an archive with one, or a bare CSV file.
 *
 *     const char *given[FLAG_COUNT] = {0}, *selecting[INPUT_FLAGS] = {0};
 *     const struct flag_group groups[] = {{"Options", flags, FLAG_COUNT, given}, input_flags(selecting)};
 *     ...
 *     struct command_input input;
 *     int status = input_open(&input, words[0], selecting);
 *     if (status == 0)
 *         status = answer(&input.profile);
 *     input_close(&input);
 */
#pragma once

#include "cli/flags.h"
#include "cli/sources.h"
#include "model/torch.h"

enum { INPUT_FLAGS = 5 };

/* --step, --step-range, --from, --to and --device. */
struct flag_group input_flags(const char *given[INPUT_FLAGS]);

/* It must not move while it is open. */
struct command_input {
    struct profile profile;   /* Narrowed to what was asked for. */
    struct capture capture;   /* Its `title` and `simulated` are for the command to show. */
    struct findings findings; /* The losses, and a CSV file's notes, are already on stderr. */
    bool is_csv, has_step;
    const char *step_range; /* The mstx range that is a step, or null. */
    char *selected;         /* What was asked for, as "--step=3 --device=0", or null for everything. */
    int64_t origin;         /* What --from and --to count from: the first call or task. */

    char *path;
    struct sources sources;
    struct source source;
    struct torch_directory torch;
    bool is_loaded;
    struct device *devices; /* All of them, also with --device. */
    size_t device_count;
};

/* Returns 0, or the exit status after saying why on stderr. A null `path` is refused, and a null `given`
 * selects everything. Call input_close() either way. */
int input_open(struct command_input *input, const char *path, const char *const *given);
void input_close(struct command_input *input);
