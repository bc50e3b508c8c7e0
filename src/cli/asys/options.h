/* What `collect` and `launch` share. */
#pragma once

#include "cli/flags.h"
#include "fault/bundle/bundle.h"
#include "launch/cann.h"

struct bundle_options {
    struct bundle_request request;
    struct cann cann;
    char *output;
};

/* Reads the command's own flags and the shared ones. False if the command is to end with `status`, after its
 * help or a refusal. */
bool bundle_options_read(struct bundle_options *options, const struct flag_group *own, const char *usage,
                         int argc, char **argv, int *status);
void bundle_options_free(struct bundle_options *options);
