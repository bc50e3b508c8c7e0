/* The last-level cache of a 310, whose llc.data is the output of `perf stat -I`:
 *     <seconds since the start> <count, or "<not counted>"> <unit>/<event>/ [(<share of the time>)] */
#include "base/number.h"
#include "model/sampler_reading.h"

static const char *const line_events[DIRECTIONS * LLC_COUNTS] = {
    "read_allocate", "read_noallocate", "read_hit", "write_allocate", "write_noallocate", "write_hit"};

static bool keep_line(struct device *device, struct text line, void *context)
{
    uint64_t *unknown = context, owner = 0;
    double seconds = 0, count = 0;
    if (!parse_decimal(next_word(&line), &seconds) ||
        time_since_start(device->side, (uint64_t)MIN(seconds, 1e9) * 1000000) == BAD_TIME)
        return false;
    struct text word = next_word(&line);
    if (text_is(word, "<not"))
        next_word(&line);
    else if (!parse_decimal(word, &count))
        return false;
    word = next_word(&line);
    text_cut(&word, '/');
    struct text event = text_cut(&word, '/');
    int64_t time = device->side->clock.anchor_ns + llround(seconds * 1e9);
    for (size_t i = 0; i < COUNT_OF(line_events); i++) {
        if (text_is(event, line_events[i])) {
            gathered_sample(samples_of(device, SAMPLED_LLC_LINES), time, 0, 0)[i] = count;
            return true;
        }
    }
    if (text_starts(event, "dsid") && parse_unsigned((struct text){event.data + 4, event.size - 4}, &owner) &&
        owner < LLC_OWNERS)
        gathered_sample(samples_of(device, SAMPLED_LLC_OWNERS), time, 0, 0)[owner] = count;
    else
        ++*unknown;
    return true;
}

void read_llc_text(struct device *device)
{
    uint64_t unknown = 0;
    read_sample_lines(device, "llc.data", keep_line, &unknown);
    note_unknown_samples(device, "llc.data", unknown, "unknown events");
    struct series *lines = samples_of(device, SAMPLED_LLC_LINES);
    series_sort_by_time(lines);
    for (size_t i = 0; i < lines->count; i++) {
        /* As with the vendor, a sample lasts until the next, and the last as long as the first. */
        size_t from = i + 1 < lines->count ? i : 0, to = MIN(from + 1, lines->count - 1);
        double seconds =
            rounded((double)(series_at(lines, to)->time - series_at(lines, from)->time) / 1e9, 6);
        double per_line = seconds > 0 ? LLC_LINE_BYTES / MEGABYTE / seconds : 0;
        const double *counts = series_at(lines, i)->values;
        double *rates = series_add(samples_of(device, SAMPLED_LLC_BANDWIDTH), series_at(lines, i)->time, 0);
        for (size_t way = 0; way < DIRECTIONS; way++, counts += LLC_COUNTS, rates += LLC_RATES) {
            double all = counts[LLC_ALLOCATING] + counts[LLC_OTHER];
            rates[LLC_BANDWIDTH] = all * per_line;
            rates[LLC_HIT_PERCENT] = all > 0 ? counts[LLC_HITS] / all * 100 : 0;
            rates[LLC_HIT_BANDWIDTH] = counts[LLC_HITS] * per_line;
        }
    }
}
