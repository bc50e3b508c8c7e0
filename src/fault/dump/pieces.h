/* A tensor's numbers as a .npy stores them, in pieces that stay in the CPU's cache. */
#pragma once

#include "fault/dump/dump.h"

enum { PIECE_NUMBERS = 1 << 16 };

/* A zeroed one is ready. */
struct piece {
    void *dumped, *widened;
    const void *numbers; /* One of the two. */
    uint32_t count;
};

/* Reads from number `first`, a multiple of PIECE_NUMBERS, of `total`. Returns 0 or a negative errno. */
int piece_read(struct piece *piece, const struct dump *dump, const struct dump_tensor *tensor,
               const struct data_type *type, uint64_t first, uint64_t total);
void piece_free(struct piece *piece);

/* How many numbers the tensor has as `type`, without the bits that only fill its last byte. */
uint64_t numbers_in(const struct dump_tensor *tensor, const struct data_type *type);

/* Whether the tensor has a shape that NumPy takes, and that accounts for its size as `type`. */
bool shape_fits(const struct dump_tensor *tensor, const struct data_type *type);
