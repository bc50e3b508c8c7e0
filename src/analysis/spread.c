#include "analysis/spread.h"

#include "base/memory.h"

#include <math.h>

/* The value of a rank, counting from 0, among values from `least` to `most`. Each round counts them in
 * buckets and keeps the one that holds the rank, so no order of the values makes it slow. */
static int64_t value_at(int64_t *values, size_t count, size_t rank, int64_t least, int64_t most)
{
    enum { BITS = 8 };
    while (least < most) {
        int shift = MAX(64 - __builtin_clzll((uint64_t)most - (uint64_t)least) - BITS, 0);
        size_t sizes[1 << BITS] = {0}, bucket = 0, kept = 0;
        uint64_t base = (uint64_t)least;
        for (size_t i = 0; i < count; i++)
            sizes[((uint64_t)values[i] - base) >> shift]++;
        while (rank >= sizes[bucket])
            rank -= sizes[bucket++];
        least = INT64_MAX;
        most = INT64_MIN;
        for (size_t i = 0; i < count; i++) {
            int64_t value = values[i];
            if (((uint64_t)value - base) >> shift != bucket)
                continue;
            values[i] = values[kept];
            values[kept++] = value;
            least = MIN(least, value);
            most = MAX(most, value);
        }
        count = kept;
    }
    return least;
}

int64_t value_of_rank(int64_t *values, size_t count, size_t rank)
{
    int64_t least = values[0], most = values[0];
    for (size_t i = 1; i < count; i++) {
        least = MIN(least, values[i]);
        most = MAX(most, values[i]);
    }
    return value_at(values, count, rank, least, most);
}

static int64_t percentile(int64_t *values, const struct spread *spread, size_t percent)
{
    return value_at(values, spread->count, (spread->count * percent + 99) / 100 - 1, spread->least,
                    spread->most);
}

struct spread spread_of(int64_t *values, size_t count)
{
    if (!count)
        return (struct spread){0};
    struct spread spread = {count, .least = values[0], .most = values[0]};
    for (size_t i = 0; i < count; i++) {
        spread.total += (double)values[i];
        spread.least = MIN(spread.least, values[i]);
        spread.most = MAX(spread.most, values[i]);
    }
    spread.mean = spread.total / (double)count;
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += ((double)values[i] - spread.mean) * ((double)values[i] - spread.mean);
    spread.deviation = sqrt(squares / (double)count);
    spread.p50 = percentile(values, &spread, 50);
    spread.p90 = percentile(values, &spread, 90);
    spread.p99 = percentile(values, &spread, 99);
    return spread;
}
