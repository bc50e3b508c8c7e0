#include "driver/sampler.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/param.h>

void sample_print(const struct sim_sample *sample, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (size > 0)
        channel_write(sample->channel, text, MIN((size_t)size, sizeof text - 1));
}

double sample_load(const struct sim_sample *sample, uint32_t source)
{
    enum { STEPS = 32 };
    uint64_t step = (sample->index + 5 * (uint64_t)source + 3 * (uint64_t)sample->device) % STEPS;
    return (double)(1 + MIN(step, STEPS - step)) / (STEPS / 2.0 + 2);
}
