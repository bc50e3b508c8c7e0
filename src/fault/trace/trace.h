/* Binary traces as text. */
#pragma once

#include "base/findings.h"
#include "base/text.h"

/* The writer's ring holds 128 KiB. */
enum { TRACE_LIMIT = 16 << 20 };

/* By its first four bytes: a stackcore is a .bin file too. */
bool is_binary_trace(struct text start);

/* Appends a line for each whole message. Whatever is not read becomes a loss of `name`. False if the file is
 * no trace that we know, or its declarations are damaged. */
bool trace_to_text(struct text trace, const char *name, bytes *lines, struct findings *findings);

struct trace_counts {
    size_t converted, copied;
};

/* Copies the file or folder `source` into `directory`, with text in place of each binary trace. One that is
 * not read whole is copied as well. Links below `source` are not followed. */
struct trace_counts traces_copy(const char *source, const char *directory, struct findings *findings);

/* Makes a new asys_output_<time> in `output`. Returns 0, and the caller frees the path, or a negative errno.
 */
int make_traces_directory(const char *output, char **directory);
