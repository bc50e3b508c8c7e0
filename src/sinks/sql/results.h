/* The rows of a query on stdout. */
#pragma once

#include "capture/capture.h"

#include <sqlite3.h>

enum result_format { RESULT_TABLE, RESULT_CSV, RESULT_JSON };

/* Runs the statement to its end, and returns SQLite's last code. `has_rounded_times` is set if a real is so
 * large that it cannot hold three decimals, as microseconds since 1970 are. */
int print_result(sqlite3_stmt *statement, enum result_format format, const struct capture *capture,
                 bool *has_rounded_times);
