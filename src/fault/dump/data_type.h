/* The element types of dumped tensors, and their values. */
#pragma once

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

struct data_type {
    const char *name;  /* As in the vendor's file names: "float16", "bfloat16". */
    const char *alias; /* Other spellings, parted by '|'. */
    const char *descr; /* What a .npy holds, such as "<f4". Null when the bytes have no known meaning. */
    unsigned bits;     /* Of one number in the dump. A complex element is two numbers. */
    /* For what NumPy lacks: turns `count` numbers into those of `descr`. */
    void (*widen)(const uint8_t *from, size_t count, void *to);
    double largest; /* The largest finite value. */
};

/* By the dump's number. One that is not known is "undefined". */
const struct data_type *data_type_numbered(uint32_t number);

/* By a name from the user, a kernel's .json or a log ("DT_FLOAT"), in any letter case. Null if unknown. */
const struct data_type *data_type_named(const char *name);

/* The names of those with a `descr`, parted by ", ". The caller frees it. */
char *list_data_types(void);

static inline bool is_complex(const struct data_type *type)
{
    return type->descr && type->descr[1] == 'c';
}

static inline bool is_floating(const struct data_type *type)
{
    return type->descr && (type->descr[1] == 'f' || type->descr[1] == 'c');
}

static inline unsigned element_bits(const struct data_type *type)
{
    return type->bits << is_complex(type);
}

/* The bytes of one number in a .npy. */
size_t stored_size(const struct data_type *type);

/* Both take numbers as a .npy stores them. */
void stored_as_doubles(const struct data_type *type, const void *from, size_t count, double *to);
uint32_t count_not_finite(const struct data_type *type, const void *from, uint32_t count);
