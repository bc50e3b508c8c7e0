/* Messages on a stream socket between two processes of one machine: a size, then the bytes. */
#pragma once

#include "base/vec.h"

#include <stdbool.h>

/* Each returns false if the other end has gone. */
bool frame_send(int socket, const void *data, uint64_t size);
bool frame_receive(int socket, bytes *frame); /* Replaces what `frame` held. */
