/* The layouts of activity records. */
#pragma once

#include "cairn_mspti.h"

enum { RECORD_SIZE_LIMIT = 72, RECORD_STRING_LIMIT = 3 };

/* A record's pointers to strings lie side by side. */
struct record_layout {
    uint8_t size, strings_at, strings;
};

/* The size is 0 if there is no such kind. */
struct record_layout record_layout(msptiActivityKind kind);

/* Makes msptiActivityGetNextRecord start this buffer afresh, on any thread. One caller at a time. */
void records_renew(const uint8_t *buffer);
