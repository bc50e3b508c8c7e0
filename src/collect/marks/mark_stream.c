#include "collect/marks/mark_stream.h"

#include "collect/dictionary.h"
#include "collect/marks/marks.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

struct half {
    struct mark_event event;
    size_t length;
    struct half *newer, *older;
    char text[];
};

/* The vendor's parser decodes each piece by itself, and stops at one that ends inside a character. */
static size_t piece_length(const char *text, size_t left)
{
    if (left < MARK_TEXT_SIZE)
        return left;
    size_t length = MARK_TEXT_SIZE - 1;
    for (int back = 0; back < 3 && (text[length] & 0xC0) == 0x80; back++)
        length--;
    return length;
}

static void write_mark(struct mark_stream *stream, const struct mark_event *event, const char *text,
                       size_t length, uint64_t end)
{
    const char *domain = event->domain ? event->domain->name : NULL;
    struct mark_record record = {
        .info = {{HOST_MAGIC, LEVEL_TX, 0, event->thread},
                 sizeof record - sizeof(struct info_head),
                 event->time},
        .form = domain ? FORM_NUMBERED : FORM_STAMP,
        .pid = stream->pid,
        .thread = event->thread,
        .category = event->category,
        .kind = event->kind,
        .payload_type = event->payload_type,
        .start = event->time,
        .end = end,
        .id = domain ? event->id : 0,
        .domain = domain ? dictionary_intern(domain, strlen(domain)) : 0,
    };
    if (event->is_cut)
        ledger_note(stream->ledger, "the texts of some marks were cut to %d bytes", MARK_TEXT_LIMIT);
    do {
        size_t piece = piece_length(text, length);
        memset(record.text, 0, sizeof record.text);
        memcpy(record.text, text, piece);
        stream->write(stream->context, &(struct ring_entry){sizeof record, RECORD_ADDITIONAL, true}, &record);
        record.segment++;
        text += piece;
        length -= piece;
    } while (length);
}

static int compare(const void *left, const void *right)
{
    const struct mark_event *a = left, *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

static void keep(struct mark_stream *stream, const struct mark_event *event, size_t length)
{
    struct half *half = malloc(sizeof *half + length);
    if (half) {
        *half = (struct half){*event, length, NULL, stream->newest};
        memcpy(half->text, event + 1, length);
    }
    if (!half || !tsearch(half, &stream->halves, compare)) {
        ledger_drop(stream->ledger, record_kind_names[RECORD_MARK], "out of memory", 1);
        free(half);
        return;
    }
    if (stream->newest)
        stream->newest->newer = half;
    stream->newest = half;
    stream->half_count++;
}

static void take_out(struct mark_stream *stream, struct half *half)
{
    tdelete(half, &stream->halves, compare);
    *(half->newer ? &half->newer->older : &stream->newest) = half->older;
    if (half->older)
        half->older->newer = half->newer;
    stream->half_count--;
}

/* An end comes first if another thread reported it, and that thread's ring is read first. */
void mark_stream_add(struct mark_stream *stream, const struct ring_entry *entry, const void *record)
{
    const struct mark_event *event = record;
    const char *text = (const char *)(event + 1);
    size_t length = entry->size - sizeof *event;
    if (event->skips_capture)
        return;
    if (event->phase == PHASE_WHOLE) {
        write_mark(stream, event, text, length, event->time);
        return;
    }
    struct half **found = tfind(event, &stream->halves, compare);
    struct half *other = found ? *found : NULL;
    stream->changes++;
    if (other)
        take_out(stream, other);
    if (other && other->event.phase == PHASE_START && event->phase == PHASE_END)
        write_mark(stream, &other->event, other->text, other->length, event->time);
    else if (other && other->event.phase == PHASE_END && event->phase == PHASE_START &&
             other->event.time >= event->time)
        write_mark(stream, event, text, length, other->event.time);
    else
        keep(stream, event, length);
    free(other);
}

void mark_stream_save(const struct mark_stream *stream, struct saved_halves *saved)
{
    if (saved->changes == stream->changes)
        return;
    saved->changes = stream->changes;
    saved->left_out = stream->half_count;
    saved->used = 0;
    for (const struct half *half = stream->newest; half; half = half->older, saved->left_out--) {
        struct ring_entry entry = {(uint32_t)(sizeof half->event + half->length), RECORD_MARK, true};
        if (ring_entry_span(entry.size) > sizeof saved->entries - saved->used)
            return;
        unsigned char *at = mempcpy(saved->entries + saved->used, &entry, sizeof entry);
        memcpy(mempcpy(at, &half->event, sizeof half->event), half->text, half->length);
        saved->used += ring_entry_span(entry.size);
    }
}

void mark_stream_resume(struct mark_stream *stream, const struct saved_halves *saved)
{
    for (uint32_t at = 0;
         saved->used <= sizeof saved->entries && at + sizeof(struct ring_entry) <= saved->used;) {
        const struct ring_entry *entry = (const void *)(saved->entries + at);
        if (entry->size > saved->used - at - sizeof *entry)
            break;
        mark_stream_add_leftover(stream, entry, entry + 1);
        at += ring_entry_span(entry->size);
    }
    ledger_drop(stream->ledger, record_kind_names[RECORD_MARK],
                "too many ranges were open when the process ended", saved->left_out);
}

void mark_stream_add_leftover(struct mark_stream *stream, const struct ring_entry *entry, const void *record)
{
    struct mark_event *event = entry->size >= sizeof *event ? malloc(entry->size) : NULL;
    if (!event) {
        ledger_drop(stream->ledger, record_kind_names[RECORD_MARK], "it could not be recovered", 1);
        return;
    }
    memcpy(event, record, entry->size);
    if (event->domain) {
        const struct definition *name = dictionary_find(DICTIONARY_DOMAINS, (uintptr_t)event->domain);
        event->domain = name ? mark_domain_named(name->text) : &default_domain;
    }
    mark_stream_add(stream, entry, event);
    free(event);
}

void mark_stream_close(struct mark_stream *stream)
{
    uint64_t open = 0;
    while (stream->halves) {
        struct half *half = *(struct half **)stream->halves;
        open += half->event.phase == PHASE_START;
        tdelete(half, &stream->halves, compare);
        free(half);
    }
    if (open)
        ledger_note(stream->ledger, "ranges that were started and never ended are in no report: %" PRIu64,
                    open);
}
