/* The front of a plog line: [LEVEL] MODULE(pid,process):YYYY-MM-DD-hh:mm:ss.mmm.uuu */
#pragma once

#include "base/text.h"

#include <stdint.h>

struct plog_header {
    struct text level, module, time, rest;
    int64_t pid;
    int64_t microseconds; /* Since 1970, read as if it were UTC: logs name no zone. */
};

/* False unless `line` starts with a header. */
bool read_plog_header(struct text line, struct plog_header *header);

/* Reads YYYY-MM-DD-hh:mm:ss[.mmm[.uuu]] from the front. Returns its size, or 0 if there is none. */
size_t read_log_time(struct text text, int64_t *microseconds);
