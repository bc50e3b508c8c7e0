#include "model/marks.h"

#include "base/sort.h"
#include "base/utf8.h"
#include "format/mark_records.h"
#include "model/ts_track.h"

static const struct record_kind kind = HOST_KIND("additional.msproftx", struct mark_record,
                                                 "these marks are missing, or lack part of their text");

/* A part of a text that may go on in other records. */
struct piece {
    struct mark mark;
    size_t at;
    uint16_t segment, size;
};

struct numbered {
    uint64_t id;
    uint32_t mark;
};

DEFINE_SORT(sort_pieces, struct piece,
            a->mark.id != b->mark.id ? a->mark.id < b->mark.id : a->segment < b->segment)
DEFINE_SORT(sort_marks, struct mark, a->start < b->start)
DEFINE_SORT(sort_numbered, struct numbered, a->id < b->id)
DEFINE_SEARCH(count_below, struct numbered, uint64_t, item->id < key)
DEFINE_SORT(sort_by_index, struct step_point, a->index < b->index)
DEFINE_SORT(sort_device_marks, struct device_mark, a->start < b->start)

struct reading {
    struct host_loading *host;
    VEC(struct piece) pieces;
    bytes texts, valid;
};

static void add_mark(struct reading *r, struct mark mark, struct text text)
{
    r->valid.count = 0;
    append_utf8(&r->valid, text);
    mark.message =
        text.size ? intern(&r->host->profile->strings, r->valid.items, r->valid.count) : NAME_EMPTY;
    vec_push(&r->host->profile->marks->all, mark);
}

/* The vendor's aclprofMarkEx leaves the domain unset, so a key without a name is no loss. */
static name domain_name(struct host_loading *host, uint64_t key)
{
    bool is_known = key && intern_find(&host->hashes.keys, &key, sizeof key) != NONE;
    return is_known ? hash_name(host, key) : intern_string(&host->profile->strings, "invalid");
}

/* Returns the number of texts that lack a piece. */
static uint64_t join_pieces(struct reading *r)
{
    uint64_t broken = 0;
    bytes text = {0};
    sort_pieces(r->pieces.items, r->pieces.count, NULL);
    for (size_t from = 0, to = 0; from < r->pieces.count; from = to) {
        const struct piece *pieces = r->pieces.items;
        text.count = 0;
        do
            vec_append(&text, r->texts.items + pieces[to].at, pieces[to].size);
        while (++to < r->pieces.count && pieces[to].mark.id == pieces[from].mark.id &&
               pieces[to].segment > pieces[to - 1].segment);
        broken += pieces[to - 1].segment != to - from - 1;
        add_mark(r, pieces[from].mark, (struct text){text.items, text.count});
    }
    vec_free(&text);
    return broken;
}

static void read_host(struct host_loading *host)
{
    enum { LONGEST_CHARACTER = 4 };
    struct marks_of_host *marks = host->profile->marks =
        arena_zeroed(&host->profile->arena, 1, sizeof *marks);
    struct reading r = {.host = host};
    uint64_t impossible = 0, unknown = 0;
    vec_reserve(&marks->all, most_records(host->side, &kind));
    struct reader reader = reader_open(host->side, &kind, host->findings);
    for (const struct mark_record *record; (record = reader_next(&reader));) {
        if (record->form > FORM_NUMBERED || record->kind >= MARK_KINDS) {
            unknown++;
            continue;
        }
        bool is_stamp = record->form == FORM_STAMP;
        struct mark mark = {
            .start = epoch_ns(&host->side->clock, record->start),
            .end = epoch_ns(&host->side->clock, record->end),
            .id = record->id,
            .payload = record->payload,
            .domain = is_stamp ? NAME_EMPTY : domain_name(host, record->domain),
            .pid = record->pid,
            .thread = record->thread,
            .category = is_stamp ? record->category : NONE,
            .payload_type = record->payload_type,
            .message_type = record->message_type,
            .kind = (uint8_t)record->kind,
            .is_stamp = is_stamp,
        };
        struct text text = {record->text, strnlen(record->text, sizeof record->text)};
        /* Only mstx cuts texts, and elsewhere the segment is unset. */
        bool is_piece = !is_stamp && mark.kind != MARK_ON_STREAM &&
                        (record->segment || text.size + LONGEST_CHARACTER >= sizeof record->text);
        if (mark.start == BAD_TIME || mark.end < mark.start) {
            impossible++;
        } else if (is_piece) {
            vec_push(&r.pieces, {mark, r.texts.count, record->segment, (uint16_t)text.size});
            vec_append(&r.texts, text.data, text.size);
        } else {
            add_mark(&r, mark, text);
        }
    }
    lose_records(host->side, &kind, host->findings, join_pieces(&r), "lacks pieces of long texts");
    lose_records(host->side, &kind, host->findings, impossible, "has marks with impossible times");
    lose_records(host->side, &kind, host->findings, unknown, "has marks of an unknown type");
    sort_marks(marks->all.items, marks->all.count, NULL);
    vec_free(&r.pieces);
    vec_free(&r.texts);
    vec_free(&r.valid);
}

/* Points of one id, by time. Older collectors tag a range's ends as marks, so the host's record decides. */
static bool is_range(const struct mark *mark, const struct step_point *points, size_t count)
{
    return points->point == POINT_RANGE || (mark ? mark->kind == MARK_RANGE : count == 2);
}

static void join_device_marks(struct profile *profile, struct device *device, const struct numbered *ids,
                              size_t id_count)
{
    struct marks_of_device *marks = device->marks = arena_zeroed(&device->arena, 1, sizeof *marks);
    step_points points = {0};
    vec_each (point, &device->ts_track->points)
        if ((point->point == POINT_MARK || point->point == POINT_RANGE) &&
            (point->index & MARK_ID_MSPTI_ONLY) != MARK_ID_MSPTI_ONLY)
            vec_push(&points, *point);
    sort_by_index(points.items, points.count, NULL);
    uint64_t unpaired = 0;
    for (size_t from = 0, to = 0; from < points.count; from = to) {
        uint64_t id = points.items[from].index;
        while (to < points.count && points.items[to].index == id)
            to++;
        size_t place = count_below(ids, id_count, id);
        uint32_t index = place < id_count && ids[place].id == id ? ids[place].mark : NONE;
        struct mark *mark = index == NONE ? NULL : &profile->marks->all.items[index];
        size_t span = is_range(mark, &points.items[from], to - from) ? 2 : 1;
        unpaired += (to - from) % span;
        for (size_t at = from; at + span <= to; at += span) {
            const struct step_point *point = &points.items[at];
            vec_push(&marks->all, {point->time, point[span - 1].time, id, index, (uint32_t)point->model,
                                   point->task, point->stream});
            if (mark)
                mark->on_device = true;
        }
    }
    sort_device_marks(marks->all.items, marks->all.count, NULL);
    if (unpaired)
        add_note(&device->findings, "%s has only one end of %llu marked range%s, which it does not show.",
                 device->side->name, (unsigned long long)unpaired, plural(unpaired));
    vec_free(&points);
}

static void finish(struct host_loading *host)
{
    struct profile *profile = host->profile;
    VEC(struct numbered) ids = {0};
    vec_each (mark, &profile->marks->all)
        if (!mark->is_stamp)
            vec_push(&ids, {mark->id, (uint32_t)(mark - profile->marks->all.items)});
    sort_numbered(ids.items, ids.count, NULL);
    vec_each (device, &profile->devices)
        join_device_marks(profile, device, ids.items, ids.count);
    vec_free(&ids);
}

static bool has_marks(const struct profile *profile)
{
    bool found = profile->marks->all.count > 0;
    vec_each (device, &profile->devices)
        found |= device->marks->all.count > 0;
    return found;
}

static void release(struct profile *profile)
{
    vec_free(&profile->marks->all);
    vec_each (device, &profile->devices)
        vec_free(&device->marks->all);
}

const struct subject marks_subject = {
    .read_host = read_host, .finish = finish, .has_records = has_marks, .release = release};
