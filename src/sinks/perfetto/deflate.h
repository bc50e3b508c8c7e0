#pragma once

#include "base/vec.h"

/* Appends packets that hold `packets` compressed. `scratch` is kept between calls, by one thread. */
void deflate_packets(bytes *out, const bytes *packets, bytes *scratch);
