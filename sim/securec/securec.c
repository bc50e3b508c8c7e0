#include <errno.h>
#include <securec.h>

errno_t memcpy_s(void *to, size_t capacity, const void *from, size_t size)
{
    if (!to || !from)
        return EINVAL;
    if (size > capacity)
        return ERANGE;
    memmove(to, from, size);
    return EOK;
}

errno_t memset_s(void *to, size_t capacity, int value, size_t size)
{
    if (!to)
        return EINVAL;
    if (size > capacity)
        return ERANGE;
    memset(to, value, size);
    return EOK;
}
