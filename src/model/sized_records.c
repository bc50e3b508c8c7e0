#include "model/sized_records.h"

enum { HEAD = offsetof(struct ts_head, unused), LONGEST = 1024 };

struct framing {
    bytes window;
    bool in_step; /* The window starts where a record does. */
    bool excused; /* What comes before the next record belongs to a loss that is already reported. */
    uint64_t junk;
    sized_record_fn *take;
    void *context;
};

/* 0 for a tag whose size is not fixed. */
static size_t fixed_size(uint8_t tag)
{
    return tag == TS_TIMELINE                   ? sizeof(struct timeline_record)
           : tag == TS_COUNTERS                 ? sizeof(struct timeline_counter_record)
           : tag == TS_STEP || tag == TS_MEMCPY ? sizeof(struct ts_record)
                                                : 0;
}

static bool may_be_head(const struct ts_head *head)
{
    size_t size = fixed_size(head->tag);
    return size ? head->size == size
                : head->size >= sizeof *head && head->size <= LONGEST && head->size % 4 == 0;
}

/* There is no magic number, so a record counts only if another, or the end, follows it. */
static bool is_record(const struct framing *f, size_t at)
{
    const struct ts_head *head = (const void *)(f->window.items + at);
    size_t next = at + head->size;
    if (!may_be_head(head) || next > f->window.count || !(f->in_step || fixed_size(head->tag)))
        return false;
    return next + HEAD > f->window.count || may_be_head((const void *)(f->window.items + next));
}

/* Takes the records that start before the last `held` bytes. */
static void take_records(struct framing *f, size_t held)
{
    size_t at = 0;
    while (at + held + HEAD <= f->window.count) {
        const struct ts_head *head = (const void *)(f->window.items + at);
        if (is_record(f, at)) {
            f->take(f->context, head);
            at += head->size;
            f->in_step = true;
            f->excused = false;
            continue;
        }
        if (f->in_step && may_be_head(head) && at + head->size > f->window.count)
            break;
        if (f->in_step)
            f->take(f->context, NULL);
        f->in_step = false;
        f->junk += !f->excused;
        at++;
    }
    f->window.count -= at;
    if (at)
        memmove(f->window.items, f->window.items + at, f->window.count);
}

void read_sized_records(const struct side *side, const struct record_kind *kind, struct findings *findings,
                        sized_record_fn *take, void *context)
{
    struct framing f = {.in_step = true, .take = take, .context = context};
    struct reader reader = reader_open(side, kind, findings);
    for (uint32_t gaps = 0;; gaps = reader.gaps) {
        bool more = reader_refill(&reader);
        take_records(&f, more && reader.gaps == gaps ? LONGEST + HEAD : 0);
        if (reader.gaps != gaps) {
            take(context, NULL);
            f.window.count = 0;
            f.in_step = false;
            f.excused = true;
        }
        if (!more)
            break;
        vec_append(&f.window, reader.next, reader.end - reader.next);
    }
    if (f.window.count) {
        take(context, NULL);
        lose_records(side, kind, findings, 1, "ends inside a record");
    }
    if (f.junk)
        lose_records(side, kind, findings, UNKNOWN_COUNT, "has bytes that are not records");
    vec_free(&f.window);
}
