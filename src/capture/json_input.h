/* JSON that others wrote. */
#pragma once

#include "base/text.h"

#include <jansson.h>

/* json_loadb(), but it first refuses text whose tree would be too large. `syntax` may be null. */
json_t *json_load_bounded(struct text text, size_t flags, json_error_t *syntax);
