/* Reads a 310's streams, in which each record gives its own size. */
#pragma once

#include "capture/reader.h"
#include "format/hwts_records.h"

/* `record` is null for a gap. One with a tag of hwts_records.h has that tag's size. */
typedef void sized_record_fn(void *context, const struct ts_head *record);

/* `kind` has a size of 1. What is not a record is reported. */
void read_sized_records(const struct side *side, const struct record_kind *kind, struct findings *findings,
                        sized_record_fn *take, void *context);
