/* Binary traces as text. */
#pragma once

#include "base/findings.h"
#include "base/text.h"

/* Appends a line for each whole message. Whatever is not read becomes a loss of `name`. False if the file is
 * no trace that we know, or its declarations are damaged. */
bool trace_to_text(struct text trace, const char *name, bytes *lines, struct findings *findings);

/* Writes <name>.txt beside each binary trace <name>.bin under `directory`, which must be a copy of ours.
 * Returns how many it wrote. */
size_t traces_convert(const char *directory, struct findings *findings);
