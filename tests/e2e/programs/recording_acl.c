/* An ACL in host memory, whose launch saves each argument and the 64 bytes that it points to in seen.bin. */
#include <acl/acl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HEAP = 8 << 20, SEEN = 64, ALIGNMENT = 512 };

static _Alignas(ALIGNMENT) char heap[HEAP];
static size_t used;

/* NOLINTBEGIN(misc-unused-parameters) */
aclError aclInit(const char *config_path)
{
    return 0;
}
const char *aclGetRecentErrMsg(void)
{
    return NULL;
}
aclError aclrtSetDevice(int32_t device)
{
    return 0;
}
aclError aclrtCreateStream(aclrtStream *stream)
{
    return 0;
}
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t timeout_ms)
{
    return 0;
}
aclError aclrtMemset(void *to, size_t capacity, int32_t value, size_t size)
{
    return 0;
}
aclError aclrtBinaryGetFunctionByEntry(aclrtBinHandle binary, uint64_t entry, aclrtFuncHandle *kernel)
{
    return 1;
}
aclError aclrtBinaryLoadFromData(const void *data, size_t size, const aclrtBinaryLoadOptions *options,
                                 aclrtBinHandle *binary)
{
    return 0;
}

aclError aclrtGetDeviceCount(uint32_t *count)
{
    *count = 1;
    return 0;
}

aclError aclrtMalloc(void **memory, size_t size, aclrtMemMallocPolicy policy)
{
    *memory = heap + used;
    used += (size / ALIGNMENT + 1) * ALIGNMENT;
    return used > HEAP - SEEN;
}

aclError aclrtMemcpy(void *to, size_t capacity, const void *from, size_t size, aclrtMemcpyKind kind)
{
    memcpy(to, from, size);
    return 0;
}

aclError aclrtBinaryGetFunction(aclrtBinHandle binary, const char *name, aclrtFuncHandle *kernel)
{
    printf("kernel %s\n", name);
    return 0;
}

aclError aclrtLaunchKernel(aclrtFuncHandle kernel, uint32_t blocks, const void *arguments,
                           size_t arguments_size, aclrtStream stream)
{
    printf("blocks %u\n", blocks);
    FILE *seen = fopen("seen.bin", "wb");
    if (!seen)
        return 1;
    for (const uintptr_t *word = arguments; arguments_size >= sizeof *word;
         word++, arguments_size -= sizeof *word) {
        size_t offset = *word - (uintptr_t)heap;
        fwrite(word, sizeof *word, 1, seen);
        fwrite(heap + (offset < used ? offset : HEAP - SEEN), SEEN, 1, seen);
    }
    return fclose(seen);
}
/* NOLINTEND(misc-unused-parameters) */
