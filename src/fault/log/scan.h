/* From log text to faults. A scan takes any number of sources: plog files, console text, pastes. It joins
 * what they say of one process at the end, so the debug/ and run/ files of
 * one process belong in one scan. Pids repeat between hosts: give each host its own. One thread at a time
 * uses a scan. To use all cores, give each file its own and join them. */
#pragma once

#include "base/text.h"
#include "fault/fault.h"

struct scan;

struct scan *scan_new(void);

/* A source in pieces, which may be cut anywhere. `name` is copied. */
void scan_begin(struct scan *scan, const char *name);
void scan_feed(struct scan *scan, struct text piece);
void scan_end(struct scan *scan);

/* Appends the sources of `from`, and frees it. */
void scan_join(struct scan *scan, struct scan *from);

/* Appends the faults, the first first and stale ones last, and frees the scan. What several sources repeat (a
 * console and its plog, a log given twice) is one fault. `host` and `rank` are set where the text names them;
 * `is_victim` is left to the caller. */
void scan_finish(struct scan *scan, struct faults *faults);
