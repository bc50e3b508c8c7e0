/* The finest scale of the timeline. The page sums it into coarser ones.
 *
 * A row is a string of numbers. Each character holds five bits, the lowest first, and is '?' plus those bits,
 * plus 32 if more follow; '!' stands for the backslash. A block is its gap after the one before, its length,
 * and twice its label plus 1 if it has several spans. Then follow their count and their busy time in 31sts.
 */
#include "analysis/lanes.h"
#include "base/sort.h"
#include "sinks/html/report_parts.h"

/* Where spans must be merged, up to this many of a typical and of the slowest step stay apart. */
enum { MOST_KEPT_APART = 60000, KEPT_STEPS = 2 };

/* The host's calls outnumber the tasks and matter less, so they are merged over this many times as long. */
enum { HOST_COARSENESS = 8 };

struct encoding {
    const struct span_lanes *lanes;
    const uint32_t *shown_label; /* By label. 0 for one that the page lacks. */
    int64_t reach;
    struct interval kept[KEPT_STEPS];
    bytes text;
};

static void put_number(bytes *text, uint64_t value)
{
    vec_reserve(text, 13);
    do {
        char digit = (char)('?' + (value & 31) + (value > 31 ? 32 : 0));
        text->items[text->count++] = (char)(digit == '\\' ? '!' : digit);
        value >>= 5;
    } while (value);
}

/* False as soon as all rows' text is too long. */
static bool put_row(struct encoding *e, int64_t lane_reach, const struct lane_span *span,
                    const struct lane_span *end)
{
    int64_t last = e->lanes->time.start;
    while (span < end && e->text.count <= ROOM_FOR_SPANS) {
        int64_t reach = lane_reach;
        for (int i = 0; i < KEPT_STEPS; i++)
            if (span->start < e->kept[i].end)
                reach = MIN(reach, MAX(e->kept[i].start - span->start, 0));
        struct span_block block = span_block_at(span, end, reach);
        int64_t length = block.time.end - block.time.start;
        put_number(&e->text, block.time.start - last);
        put_number(&e->text, length);
        put_number(&e->text, (uint64_t)e->shown_label[block.label] * 2 + (block.count > 1));
        if (block.count > 1) {
            put_number(&e->text, block.count);
            put_number(&e->text,
                       length ? (uint64_t)(31.0 * (double)block.busy_ns / (double)length + 0.5) : 31);
        }
        last = block.time.end;
        span += block.count;
    }
    return e->text.count <= ROOM_FOR_SPANS;
}

/* Null if they do not fit. */
static json_t *encoded_lanes(struct encoding *e)
{
    static const char *const kinds[] = {[LANE_COMMUNICATION] = "communication",
                                        [LANE_STREAM] = "stream",
                                        [LANE_MARKS] = "marks",
                                        [LANE_THREAD] = "thread"};
    json_t *lanes = json_array();
    e->text.count = 0;
    vec_each (lane, &e->lanes->all) {
        int64_t reach = lane->kind == LANE_THREAD
                            ? MIN(e->reach, INT64_MAX / HOST_COARSENESS) * HOST_COARSENESS
                            : e->reach;
        json_t *rows = json_array();
        json_array_append_new(
            lanes, json_pack("{ss si so so}", "kind", kinds[lane->kind], "device", lane->device, "number",
                             lane->number == NONE ? json_null() : json_integer(lane->number), "rows", rows));
        for (int row = 0; row < LANE_ROWS && lane->rows[row].count; row++) {
            size_t from = e->text.count;
            if (!put_row(e, reach, lane->rows[row].items, lane->rows[row].items + lane->rows[row].count)) {
                json_decref(lanes);
                return NULL;
            }
            json_array_append_new(rows, json_stringn_nocheck(e->text.items + from, e->text.count - from));
        }
    }
    return lanes;
}

DEFINE_SEARCH(spans_before, struct lane_span, int64_t, item->start < key)

static size_t spans_within(const struct span_lanes *lanes, struct interval time)
{
    size_t count = 0;
    vec_each (lane, &lanes->all)
        for (int row = 0; row < LANE_ROWS; row++)
            count += spans_before(lane->rows[row].items, lane->rows[row].count, time.end) -
                     spans_before(lane->rows[row].items, lane->rows[row].count, time.start);
    return count;
}

/* Returns the steps that the page offers to zoom to. */
static json_t *offered_steps(struct encoding *e, const struct steps *steps, int64_t origin)
{
    const int64_t lengths[KEPT_STEPS] = {steps->spread.p50, steps->spread.most};
    json_t *kept = json_array();
    for (int i = 0; i < KEPT_STEPS; i++)
        vec_each (step, &steps->all) {
            if (step->time.end - step->time.start != lengths[i])
                continue;
            if (spans_within(e->lanes, step->time) <= MOST_KEPT_APART)
                e->kept[i] = step->time;
            json_array_append_new(kept, json_pack("{sI sI sI}", "number", (json_int_t)step->number, "start",
                                                  (json_int_t)(step->time.start - origin), "length",
                                                  (json_int_t)lengths[i]));
            break;
        }
    return kept;
}

struct ranked {
    float total_ns;
    uint32_t label;
};
DEFINE_SORT(sort_ranked, struct ranked, a->total_ns > b->total_ns)

/* Names the labels with most time. Each of the rest goes by its kind, where that fits. */
static json_t *choose_labels(const struct span_lanes *lanes, uint32_t *shown)
{
    VEC(struct ranked) ranks = {0};
    vec_each (label, &lanes->labels)
        vec_push(&ranks, {(float)label->total_ns, (uint32_t)(label - lanes->labels.items)});
    sort_ranked(ranks.items, ranks.count, NULL);
    struct page_rows rows = {.room = ROOM_FOR_LABELS - ROOM_FOR_A_LIST};
    page_rows_add(&rows, json_pack("[nss]", "", ""));
    size_t at = 0;
    for (; at < ranks.count; at++) {
        const struct span_label *label = &lanes->labels.items[ranks.items[at].label];
        if (!page_rows_add(&rows, json_pack("[ooo]", page_text(label->title), page_text(label->kind),
                                            page_text(label->shapes))))
            break;
        shown[ranks.items[at].label] = (uint32_t)at + 1;
    }
    rows.room = ROOM_FOR_A_LIST;
    struct intern kinds = {0};
    for (size_t first = at + 1; at < ranks.count; at++) {
        struct text kind = lanes->labels.items[ranks.items[at].label].kind;
        uint32_t id = intern_find(&kinds, kind.data, kind.size);
        if (id == NONE && rows.room && page_rows_add(&rows, json_pack("[nos]", page_text(kind), "")))
            id = intern(&kinds, kind.data, kind.size);
        shown[ranks.items[at].label] = id == NONE ? 0 : (uint32_t)first + id;
    }
    intern_free(&kinds);
    vec_free(&ranks);
    return rows.rows;
}

json_t *report_timeline(const struct report_input *input, const struct steps *steps)
{
    struct span_lanes lanes = span_lanes_of(input->profile);
    uint32_t *shown = zeroed(lanes.labels.count + 1, sizeof *shown);
    json_t *labels = choose_labels(&lanes, shown), *encoded;
    struct encoding e = {&lanes, shown, 0, {{0}}, {0}};
    json_t *kept = offered_steps(&e, steps, input->origin);
    int64_t length = lanes.time.end - lanes.time.start;
    while (!(encoded = encoded_lanes(&e))) {
        if (e.reach > length / 2) /* Only the steps that are kept apart can be too much now. */
            memset(e.kept, 0, sizeof e.kept);
        e.reach = MAX(e.reach + e.reach / 2, MAX(length / ROOM_FOR_SPANS * 2, 2));
        e.reach = MIN(e.reach, length + 1);
    }
    json_t *part = json_pack("{sI sI sI so so so}", "start", (json_int_t)(lanes.time.start - input->origin),
                             "length", (json_int_t)length, "reach", (json_int_t)e.reach, "steps", kept,
                             "labels", labels, "lanes", encoded);
    vec_free(&e.text);
    free(shown);
    span_lanes_free(&lanes);
    return part;
}
