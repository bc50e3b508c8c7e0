/* msaicerr's report on the AI Core Errors in a folder, and its check of a device. */
#pragma once

#include <stdint.h>

/* The vendor's exit codes. */
enum report_code {
    REPORT_NO_CAUSE = 0,
    REPORT_BAD_DEVICE = 1,
    REPORT_BAD_PATH = 2, /* Or environment. */
    REPORT_NO_ERROR = 8,
    REPORT_CASE_FAILED = 101, /* Or was not run. */
    REPORT_BAD_ADDRESS = 102,
    REPORT_SAMPLE_FAILED = 103,
    REPORT_BAD_INPUT = 104,
    REPORT_NOT_CLEARED = 105,
    REPORT_ARGUMENTS_CHANGED = 106,
    REPORT_ATOMIC_OVERFLOW = 107,
};

/* Writes <output>/info_<time>, and prints the conclusions. Cases run on `device`. */
enum report_code report_write(const char *path, const char *output, uint32_t device);

/* Runs a sample operator, and prints the result. */
enum report_code report_check_device(uint32_t device);
