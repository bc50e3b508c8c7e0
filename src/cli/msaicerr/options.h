#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The vendor's exit codes for failures. Those for findings, from 101 on, are the report's. */
enum {
    MSAICERR_BAD_ARGUMENT = 1,
    MSAICERR_BAD_PATH = 2,
    MSAICERR_BAD_DUMP = 4,
};

/* What was not given is null. */
struct options {
    char *report_path, *data, *output_path;
    const char *dest_dtype;
    bool env;
    uint32_t device;
    bool is_answered; /* By --help or --version. */
};

/* False after a refusal. */
bool options_read(struct options *options, int argc, char **argv);
void options_free(struct options *options);

/* Each returns the exit code. */
int convert_run(const struct options *options); /* -d */
int report_run(const struct options *options);  /* -p, else -e */
