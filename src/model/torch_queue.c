/* torch_npu's task queue: the marks of torch.op_mark, paired into spans. */
#include "base/sort.h"
#include "model/torch_loading.h"

/* The marks of one thread, half of the queue and name. An end takes the latest begin among them. */
struct series {
    int64_t last; /* The time of the latest mark. */
    name title;
    uint32_t thread;
    bool is_dequeue, is_open;
};

struct mark {
    int64_t time;
    uint64_t id;
    uint32_t series, is_end;
};

struct pairing {
    struct torch_loading *loading;
    struct intern keys;
    bytes key;
    VEC(struct series) series;
    uint32_t recent[2]; /* The series of the last enqueue and dequeue, plus one. */
    VEC(struct mark) held;
    uint64_t unpaired;
};

DEFINE_SORT(sort_marks, struct mark, a->time < b->time)
DEFINE_SORT(sort_spans, struct torch_queued, a->end < b->end)
DEFINE_SEARCH(ended_before, struct torch_queued, int64_t, item->end < key)

static uint32_t find_series(struct pairing *pairing, uint32_t thread, bool is_dequeue, struct text title)
{
    uint32_t *recent = &pairing->recent[is_dequeue], head[] = {thread, is_dequeue};
    if (*recent && pairing->series.items[*recent - 1].thread == thread) {
        struct text known = interned_text(&pairing->keys, *recent - 1);
        if (known.size == sizeof head + title.size &&
            !memcmp(known.data + sizeof head, title.data, title.size))
            return *recent - 1;
    }
    pairing->key.count = 0;
    vec_append(&pairing->key, head, sizeof head);
    vec_append(&pairing->key, title.data, title.size);
    uint32_t id = intern(&pairing->keys, pairing->key.items, pairing->key.count);
    if (id == pairing->series.count)
        vec_push(&pairing->series,
                 {INT64_MIN, loading_name(pairing->loading, title), thread, is_dequeue, false});
    *recent = id + 1;
    return id;
}

/* False if the mark is out of order. */
static bool pair(struct pairing *pairing, struct mark mark)
{
    struct torch *torch = pairing->loading->torch;
    struct series *series = &pairing->series.items[mark.series];
    if (mark.time < series->last)
        return false;
    torch_queue *queue = series->is_dequeue ? &torch->dequeues : &torch->enqueues;
    if (mark.is_end && series->is_open)
        vec_push(queue, {series->last, mark.time, mark.id, series->title, series->thread, NONE});
    else
        pairing->unpaired += mark.is_end || series->is_open;
    series->is_open = !mark.is_end;
    series->last = mark.time;
    return true;
}

/* A thread writes its marks in order, so they need not be held and sorted. False if they do. */
static bool read_marks(struct torch_loading *loading, bool holds)
{
    struct pairing pairing = {.loading = loading};
    struct torch_reader reader;
    loading_open(loading, &reader, "torch.op_mark",
                 "kernels that went through the task queue have no operator");
    struct torch_mark_record record;
    bool is_ordered = true;
    for (struct text rest; is_ordered && torch_next_record(&reader, &record, sizeof record, &rest);) {
        struct text title = text_of("");
        uint16_t type = 0;
        if (record.kind > TORCH_DEQUEUE_END || (rest.size && !torch_next_text(&rest, &type, &title))) {
            reader.malformed++;
            continue;
        }
        struct mark mark = {.id = record.correlation,
                            .is_end = record.kind == TORCH_ENQUEUE_END || record.kind == TORCH_DEQUEUE_END};
        if (!loading_time(loading, &reader, record.time, &mark.time))
            continue;
        loading->pid = (uint32_t)record.pid;
        mark.series =
            find_series(&pairing, (uint32_t)record.thread, record.kind >= TORCH_DEQUEUE_BEGIN, title);
        if (holds)
            vec_push(&pairing.held, mark);
        else
            is_ordered = pair(&pairing, mark);
    }
    torch_reader_close(&reader);
    sort_marks(pairing.held.items, pairing.held.count, NULL);
    vec_each (mark, &pairing.held)
        pair(&pairing, *mark);
    vec_each (series, &pairing.series)
        pairing.unpaired += series->is_open;
    if (pairing.unpaired)
        add_note(&loading->findings,
                 "FRAMEWORK/torch.op_mark has %llu mark%s without the other end of the span. A few are usual "
                 "where profiling starts and stops.",
                 (unsigned long long)pairing.unpaired, plural(pairing.unpaired));
    intern_free(&pairing.keys);
    vec_free(&pairing.key);
    vec_free(&pairing.series);
    vec_free(&pairing.held);
    return is_ordered;
}

void read_torch_queue(struct torch_loading *loading)
{
    struct torch *torch = loading->torch;
    if (!read_marks(loading, false)) {
        torch->enqueues.count = torch->dequeues.count = 0;
        findings_free(&loading->findings);
        loading->findings = (struct findings){0};
        read_marks(loading, true);
    }
    sort_spans(torch->enqueues.items, torch->enqueues.count, NULL);
    sort_spans(torch->dequeues.items, torch->dequeues.count, NULL);
    torch->has_queue = torch->dequeues.count > 0;
}

const struct torch_queued *torch_dequeue_at(const struct torch *torch, int64_t time)
{
    size_t at = ended_before(torch->dequeues.items, torch->dequeues.count, time);
    return at < torch->dequeues.count && torch->dequeues.items[at].start <= time ? &torch->dequeues.items[at]
                                                                                 : NULL;
}
