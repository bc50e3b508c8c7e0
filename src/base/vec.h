/* Growing arrays. A zeroed one is empty. The macros read `vec` more than once. */
#pragma once

#include "base/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* An index or id that points at nothing. */
#define NONE UINT32_MAX

#define VEC(type) \
    struct { \
        type *items; /* NOLINT(bugprone-macro-parentheses) */ \
        size_t count, room; \
    }

static inline void *vec_grown(void *items, size_t *room, size_t needed, size_t size)
{
    if (items && needed <= *room)
        return items;
    *room = MAX(needed, *room + *room / 2 + 8);
    return resize(items, *room, size);
}

/* Makes room for `more` items behind the last. */
#define vec_reserve(vec, more) \
    ((vec)->items = \
         vec_grown((vec)->items, &(vec)->room, (vec)->count + (more), sizeof(__typeof__(*(vec)->items))))

/* Adds an item without a value, and returns its address. */
#define vec_add(vec) (vec_reserve(vec, 1), &(vec)->items[(vec)->count++])

#define vec_push(vec, ...) \
    do { \
        __typeof__(*(vec)->items) pushed_ = __VA_ARGS__; \
        *vec_add(vec) = pushed_; \
    } while (0)

#define vec_append(vec, from, n) \
    do { \
        size_t appended_ = (n); \
        vec_reserve(vec, appended_); \
        if (appended_) \
            memcpy((vec)->items + (vec)->count, from, appended_ * sizeof(__typeof__(*(vec)->items))); \
        (vec)->count += appended_; \
    } while (0)

#define vec_last(vec) (&(vec)->items[(vec)->count - 1])

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define vec_each(item, vec) \
    for (__typeof__(*(vec)->items) *item = (vec)->items; item && item < (vec)->items + (vec)->count; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

#define vec_free(vec) (free((vec)->items), (vec)->items = NULL, (vec)->count = (vec)->room = 0)

typedef VEC(char) bytes;
typedef VEC(uint32_t) indices;
