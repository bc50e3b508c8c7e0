#pragma once

#include "runtime/stream.h"

/* Queues a copy or a fill, as one task for each piece that the hardware can take. */
void queue_copy(struct stream *stream, uint64_t size, bool from_device, bool to_device);
