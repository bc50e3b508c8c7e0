/* A stable merge sort for each type. Records arrive nearly in order, where qsort takes twenty times as long
 * and a second copy of the data: this one moves and buffers only the parts of two runs that overlap. */
#pragma once

#include "base/vec.h"

/* NOLINTBEGIN(bugprone-macro-parentheses) */

/* Defines `size_t name(const type *items, size_t count, key_type key)`: how many items from the front satisfy
 * `leading`, an expression in `item` and `key` that holds for a prefix of the items. */
#define DEFINE_SEARCH(name, type, key_type, leading) \
    static inline size_t name(const type *items, size_t count, key_type key) \
    { \
        size_t low = 0; \
        while (count) { \
            size_t half = count / 2; \
            const type *item = &items[low + half]; \
            low = (leading) ? low + count - half : low; \
            count = half; \
        } \
        return low; \
    }

/* Defines `void name(type *items, size_t count, const void *context)`. `before` is an expression in the
 * pointers `a`, `b` and `context`. */
#define DEFINE_SORT(name, type, before) \
    static inline _Bool name##_before(const type *a, const type *b, const void *context) \
    { \
        (void)context; \
        return before; \
    } \
    static void name##_merge(type *left, type *right, const type *end, bytes *spare, const void *context) \
    { \
        for (size_t n = right - left; n; n /= 2) \
            if (!name##_before(right, left + n / 2, context)) \
                left += n - n / 2; \
        spare->count = 0; \
        vec_append(spare, left, (right - left) * sizeof(type)); \
        const type *from = (const type *)spare->items, *last = from + (right - left); \
        while (from < last && right < end) \
            *left++ = name##_before(right, from, context) ? *right++ : *from++; \
        memcpy(left, from, (last - from) * sizeof(type)); \
    } \
    static void name(type *items, size_t count, const void *context) \
    { \
        enum { RUN = 16 }; \
        for (size_t i = 1; i < count; i++) { \
            if (i % RUN == 0 || !name##_before(&items[i], &items[i - 1], context)) \
                continue; \
            type moved = items[i]; \
            size_t at = i; \
            for (; at % RUN && name##_before(&moved, &items[at - 1], context); at--) \
                items[at] = items[at - 1]; \
            items[at] = moved; \
        } \
        bytes spare = {0}; \
        for (size_t run = RUN; run < count; run *= 2) \
            for (size_t middle = run; middle < count; middle += 2 * run) \
                if (name##_before(&items[middle], &items[middle - 1], context)) \
                    name##_merge(items + middle - run, items + middle, items + MIN(middle + run, count), \
                                 &spare, context); \
        vec_free(&spare); \
    }

/* NOLINTEND(bugprone-macro-parentheses) */
