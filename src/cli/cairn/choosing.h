/* The part of an input that --step, --from, --to and --device ask for. */
#pragma once

#include "cli/cairn/input.h"

/* A time as it was typed. */
struct moment {
    bool is_given, is_absolute;
    int64_t ns;
};

struct choice {
    bool has_step, has_device;
    uint64_t first_step, last_step, device;
    struct moment from, to;
};

/* The value of --step. False after a refusal. */
bool read_steps(const char *given, struct choice *choice);

/* Also sets the input's `step_range` and `selected`. False after a refusal. */
bool read_choice(struct choice *choice, struct command_input *input, const char *const *given);

/* Sets the input's `origin`, and narrows its profile. Returns null, or why not, which the caller frees. */
char *apply_choice(const struct choice *choice, struct command_input *input);
