#pragma once

#include "base/text.h"
#include "base/vec.h"

/* Appends `text` with U+FFFD in place of each null and each byte that is not UTF-8. */
void append_utf8(bytes *out, struct text text);
