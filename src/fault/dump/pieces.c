#include "fault/dump/pieces.h"

int piece_read(struct piece *piece, const struct dump *dump, const struct dump_tensor *tensor,
               const struct data_type *type, uint64_t first, uint64_t total)
{
    if (!piece->dumped) {
        piece->dumped = resize(NULL, PIECE_NUMBERS, sizeof(double));
        piece->widened = resize(NULL, PIECE_NUMBERS, sizeof(float));
    }
    piece->count = MIN(total - first, PIECE_NUMBERS);
    piece->numbers = type->widen ? piece->widened : piece->dumped;
    size_t size = ((size_t)piece->count * type->bits + 7) / 8;
    int error = dump_read(dump, tensor, first / 8 * type->bits, piece->dumped, size);
    if (!error && type->widen)
        type->widen(piece->dumped, piece->count, piece->widened);
    return error;
}

void piece_free(struct piece *piece)
{
    free(piece->dumped);
    free(piece->widened);
}

/* UINT64_MAX for a shape that NumPy would refuse, such as one with a -1. */
static uint64_t elements_of_shape(const struct dump_tensor *tensor)
{
    enum { LARGEST_RANK = 32 };
    uint64_t product = 1;
    bool is_empty = false;
    for (size_t i = 0; i < tensor->rank; i++) {
        is_empty |= !tensor->dims[i];
        if (__builtin_mul_overflow(product, MAX(tensor->dims[i], 1), &product) || product >> 56)
            return UINT64_MAX;
    }
    return !tensor->rank || tensor->rank > LARGEST_RANK ? UINT64_MAX : is_empty ? 0 : product;
}

bool shape_fits(const struct dump_tensor *tensor, const struct data_type *type)
{
    uint64_t elements = elements_of_shape(tensor);
    return elements != UINT64_MAX && (elements * element_bits(type) + 7) / 8 == tensor->size;
}

uint64_t numbers_in(const struct dump_tensor *tensor, const struct data_type *type)
{
    uint64_t elements =
        shape_fits(tensor, type) ? elements_of_shape(tensor) : tensor->size * 8 / element_bits(type);
    return elements << is_complex(type);
}
