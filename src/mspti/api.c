#include "mspti/api.h"

#define WEAK(result, name, parameters, arguments) \
    __attribute__((weak, visibility("hidden"))) result name parameters;
MSPTI_FUNCTIONS(WEAK)

#define ADDRESS(result, name, parameters, arguments) name,
const struct mspti_api cairn_mspti_api = {MSPTI_FUNCTIONS(ADDRESS)};

#include "mspti/reader.h"

__attribute__((weak)) bool reader_collect(uint32_t kinds)
{
    return !kinds;
}

__attribute__((weak)) void reader_drain(void)
{
}

__attribute__((weak)) uint64_t reader_wall_ns(uint64_t host_count)
{
    return host_count;
}
