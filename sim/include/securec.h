/* The bounds-checked memory calls of CANN's libc_sec.so. */
#pragma once

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef int errno_t;
#define EOK 0

/* Both give EINVAL for a null pointer, and ERANGE if `size` is more than `capacity`. Then nothing is written.
 */
errno_t memcpy_s(void *to, size_t capacity, const void *from, size_t size);
errno_t memset_s(void *to, size_t capacity, int value, size_t size);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
