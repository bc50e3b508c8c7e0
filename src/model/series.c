#include "model/series.h"

#include "base/number.h"
#include "base/sort.h"

#include <math.h>

static const int64_t year_ns = INT64_C(366) * 86400 * 1000000000;

double *series_add(struct series *series, int64_t time, uint32_t key)
{
    series->items = vec_grown(series->items, &series->room, series->count + 1, sample_size(series));
    struct sample *sample = memset(series_at(series, series->count++), 0, sample_size(series));
    sample->time = time;
    sample->key = key;
    return sample->values;
}

static inline int64_t rank_of(const struct series *series, size_t index, bool by_key)
{
    return by_key ? series_at(series, index)->key : series_at(series, index)->time;
}

DEFINE_SORT(sort_by_time, uint32_t, rank_of(context, *a, false) < rank_of(context, *b, false))

/* Keys are few and interleaved, which is the worst case of a merge and the best of counting. */
static void order_by_key(const struct series *series, uint32_t *order)
{
    uint32_t used = 0, *spare = resize(NULL, series->count, sizeof *spare);
    series_each (sample, series)
        used |= sample->key;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        if (!(used >> shift & 0xFF))
            continue;
        size_t first[257] = {0};
        series_each (sample, series)
            first[(sample->key >> shift & 0xFF) + 1]++;
        for (size_t digit = 1; digit < 256; digit++)
            first[digit] += first[digit - 1];
        for (size_t i = 0; i < series->count; i++)
            spare[first[series_at(series, order[i])->key >> shift & 0xFF]++] = order[i];
        memcpy(order, spare, series->count * sizeof *order);
    }
    free(spare);
}

/* In place, cycle by cycle: a second copy of the samples would be the export's peak. */
static void permute(struct series *series, uint32_t *order)
{
    size_t size = sample_size(series);
    char *held = resize(NULL, 1, size);
    for (size_t first = 0; first < series->count; first++) {
        if (order[first] == first)
            continue;
        memcpy(held, series_at(series, first), size);
        for (size_t at = first, from; order[at] != at; at = from) {
            from = order[at];
            order[at] = at;
            memcpy(series_at(series, at), from == first ? (void *)held : series_at(series, from), size);
        }
    }
    free(held);
}

static uint32_t *present_order(const struct series *series)
{
    uint32_t *order = resize(NULL, series->count, sizeof *order);
    for (size_t i = 0; i < series->count; i++)
        order[i] = i;
    return order;
}

struct series grouped_by_key(const struct series *series)
{
    struct series grouped = *series;
    grouped.order = present_order(series);
    order_by_key(series, grouped.order);
    return grouped;
}

static void sort(struct series *series, bool by_key)
{
    size_t sorted = 1;
    while (sorted < series->count && rank_of(series, sorted - 1, by_key) <= rank_of(series, sorted, by_key))
        sorted++;
    if (sorted >= series->count)
        return;
    uint32_t *order = present_order(series);
    if (by_key)
        order_by_key(series, order);
    else
        sort_by_time(order, series->count, series);
    permute(series, order);
    free(order);
}

void series_sort_by_time(struct series *series)
{
    sort(series, false);
}

void series_sort_by_key(struct series *series)
{
    sort(series, true);
}

size_t series_key_end(const struct series *series, size_t from)
{
    size_t to = from;
    while (to < series->count && series_at(series, to)->key == series_at(series, from)->key)
        to++;
    return to;
}

struct summary series_summary(const struct series *series, size_t from, size_t to, uint32_t value)
{
    struct summary summary = {.least = NAN, .most = NAN};
    for (size_t i = from; i < to; i++) {
        double number = series_at(series, i)->values[value];
        if (isnan(number))
            continue;
        summary.least = summary.count ? MIN(summary.least, number) : number;
        summary.most = summary.count ? MAX(summary.most, number) : number;
        summary.sum += number;
        summary.count++;
    }
    summary.mean = summary.count ? summary.sum / (double)summary.count : NAN;
    return summary;
}

void series_free(struct series *series)
{
    free(series->order ? (void *)series->order : series->items);
    *series = (struct series){.width = series->width};
}

bool has_sampler_clock(const struct side *side)
{
    return strcmp(meta_text(side->info, "version"), "2.0") == 0;
}

int64_t monotonic_time(const struct side *side, uint64_t ns)
{
    __int128 time = (__int128)side->monotonic_origin + ns;
    return time > side->begin - year_ns && time - year_ns < side->begin ? (int64_t)time : BAD_TIME;
}

int64_t time_since_start(const struct side *side, uint64_t us)
{
    return us < year_ns / 1000 ? side->clock.anchor_ns + (int64_t)us * 1000 : BAD_TIME;
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\0';
}

struct text next_word(struct text *rest)
{
    size_t from = 0;
    while (from < rest->size && is_blank(rest->data[from]))
        from++;
    size_t to = from;
    while (to < rest->size && !is_blank(rest->data[to]))
        to++;
    if (!to)
        return *rest;
    struct text word = {rest->data + from, to - from};
    *rest = (struct text){rest->data + to, rest->size - to};
    return word;
}

size_t next_numbers(struct text *rest, uint64_t *numbers, size_t room)
{
    enum { SAFE_DIGITS = 19 }; /* More may overflow. */
    size_t count = 0;
    for (; count < room && rest->size; count++) {
        const char *at = rest->data, *end = at + rest->size;
        while (at < end && is_blank(*at))
            at++;
        const char *first = at;
        uint64_t number = 0;
        for (; at < end && (unsigned char)(*at - '0') <= 9; at++)
            number = number * 10 + (*at - '0');
        if (at == first || (at < end && !is_blank(*at)) ||
            (at - first > SAFE_DIGITS && !parse_unsigned((struct text){first, at - first}, &numbers[count])))
            break;
        numbers[count] = number;
        *rest = (struct text){at, end - at};
    }
    return count;
}
