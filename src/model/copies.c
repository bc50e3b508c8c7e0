#include "model/copies.h"

#include "base/sort.h"
#include "format/chip_sources.h"
#include "format/memory_records.h"
#include "model/ts_track.h"

static const struct record_kind request_kind =
    HOST_KIND("compact.memcpy_info", struct copy_record, "these copies lack their size and direction");

/* A call that copies. One that waits for its copy has no task. */
struct request {
    int64_t time;
    uint64_t left, task_limit;
    uint32_t thread;
    uint16_t direction;
};
typedef VEC(struct request) requests;

struct change {
    int64_t time;
    uint32_t task; /* Its stream and id. */
    uint8_t state;
};

DEFINE_SORT(sort_requests, struct request, a->time < b->time)
DEFINE_SEARCH(requests_before, struct request, int64_t, item->time < key)
DEFINE_SEARCH(copies_before, struct copy, uint32_t, item->launch < key)
DEFINE_SORT(sort_changes, struct change, a->task != b->task ? a->task < b->task : a->time < b->time)
DEFINE_SORT(sort_by_id, struct scheduled_copy, a->stream != b->stream ? a->stream < b->stream : a->id < b->id)
DEFINE_SORT(sort_scheduled, struct scheduled_copy, a->start < b->start)

const struct copy *task_copy(const struct device *device, const struct task *task)
{
    const struct copies_of_device *copies = device->copies;
    size_t at = copies_before(copies->launched.items, copies->launched.count, task->launch);
    return at < copies->launched.count && copies->launched.items[at].launch == task->launch
               ? &copies->launched.items[at]
               : NULL;
}

static struct request *request_of(const struct profile *profile, const requests *all,
                                  const struct launch *launch)
{
    for (size_t at = requests_before(all->items, all->count, launch->time);
         at < all->count && all->items[at].time == launch->time; at++) {
        struct request *request = &all->items[at];
        if (request->left &&
            (launch->call == NONE ||
             call_site(profile, &profile->calls.items[launch->call])->thread == request->thread))
            return request;
    }
    return NULL;
}

static void size_launches(const struct profile *profile, struct device *device, const requests *all)
{
    vec_each (launch, &device->launches) {
        if (!profile->works.items[launch->work].is_copy)
            continue;
        struct copy copy = {0, (uint32_t)(launch - device->launches.items), UNKNOWN_DIRECTION};
        struct request *request = request_of(profile, all, launch);
        if (request) {
            copy.size = MIN(request->left, request->task_limit);
            copy.direction = request->direction < COPY_DIRECTIONS ? request->direction : UNKNOWN_DIRECTION;
            request->left -= copy.size;
        }
        vec_push(&device->copies->launched, copy);
    }
}

static void finish(struct host_loading *host)
{
    requests all = {0};
    uint64_t impossible = 0;
    struct reader reader = reader_open(host->side, &request_kind, host->findings);
    for (const struct copy_record *record; (record = reader_next(&reader));) {
        int64_t time = epoch_ns(&host->side->clock, record->info.time);
        if (time == BAD_TIME)
            impossible++;
        else
            vec_push(&all,
                     {time, record->size, record->task_limit, record->info.head.thread, record->direction});
    }
    lose_records(host->side, &request_kind, host->findings, impossible, "has copies with impossible times");
    sort_requests(all.items, all.count, NULL);
    vec_each (device, &host->profile->devices)
        if (all.count)
            size_launches(host->profile, device, &all);
    vec_free(&all);
}

/* A copy is its three states in order. A state that is repeated counts once. */
static uint64_t join_states(struct device *device, const struct change *changes, size_t count)
{
    uint64_t incomplete = 0;
    for (size_t from = 0, to = 0; from < count; from = to) {
        int64_t times[COPY_STATES] = {BAD_TIME, BAD_TIME, BAD_TIME};
        for (; to < count && changes[to].task == changes[from].task &&
               (to == from || changes[to].state >= changes[to - 1].state);
             to++)
            if (times[changes[to].state] == BAD_TIME)
                times[changes[to].state] = changes[to].time;
        if (times[COPY_RECEIVED] == BAD_TIME || times[COPY_STARTED] == BAD_TIME ||
            times[COPY_ENDED] == BAD_TIME)
            incomplete++;
        else
            vec_push(&device->copies->scheduled,
                     {times[COPY_RECEIVED], times[COPY_STARTED], times[COPY_ENDED], changes[from].task >> 16,
                      (uint16_t)changes[from].task});
    }
    return incomplete;
}

/* While they are still in order of stream and id. */
static void sum_up(struct copies_of_device *copies)
{
    vec_each (copy, &copies->scheduled) {
        if (copy == copies->scheduled.items || copy->stream != copy[-1].stream || copy->id != copy[-1].id)
            vec_push(&copies->totals, {.stream = copy->stream, .id = copy->id});
        durations_add(&vec_last(&copies->totals)->running, one_duration(copy->end - copy->start));
        vec_last(&copies->totals)->waiting += copy->start - copy->received;
    }
}

static void read_device(const struct profile *profile, struct device *device)
{
    (void)profile;
    device->copies = arena_zeroed(&device->arena, 1, sizeof *device->copies);
    const ts_records *records = take_ts_records(device, TS_MEMCPY);
    if (chip_has_stars(device->chip)) /* Its task log has the same copies. */
        return;
    VEC(struct change) changes = {0};
    uint64_t unusable = 0;
    vec_each (raw, records) {
        const struct copy_state_record *record = (const void *)raw;
        int64_t time = epoch_ns(&device->side->clock, record->time);
        if (time == BAD_TIME || record->state >= COPY_STATES)
            unusable++;
        else
            vec_push(&changes,
                     {time, (uint32_t)(record->stream & 0x7FF) << 16 | record->task, record->state});
    }
    sort_changes(changes.items, changes.count, NULL);
    unusable += join_states(device, changes.items, changes.count);
    sum_up(device->copies);
    sort_scheduled(device->copies->scheduled.items, device->copies->scheduled.count, NULL);
    if (unusable)
        add_note(&device->findings,
                 "%s: copies that ts_track does not record in full are in no report: %llu.",
                 device->side->name, (unsigned long long)unusable);
    vec_free(&changes);
}

/* The scheduler's copies name no model. They are a model's if they are on one of its streams. */
static void narrow(const struct profile *profile, struct device *device, const uint32_t *places)
{
    (void)places;
    struct copies_of_device *copies = device->copies;
    if (!copies)
        return;
    bool *has_stream = zeroed(UINT16_MAX + 1, sizeof *has_stream);
    bool *has_launch = zeroed(device->launches.count + 1, sizeof *has_launch);
    vec_each (task, &device->tasks) {
        has_stream[(uint16_t)task->stream] = true;
        has_launch[task->launch == NONE ? device->launches.count : task->launch] = true;
    }
    size_t kept = 0;
    vec_each (copy, &copies->launched)
        if (has_launch[copy->launch])
            copies->launched.items[kept++] = *copy;
    copies->launched.count = kept;
    kept = 0;
    vec_each (copy, &copies->scheduled)
        if (in_window(device, copy->start, copy->end) &&
            (profile->selection.model == NONE || has_stream[copy->stream]))
            copies->scheduled.items[kept++] = *copy;
    copies->scheduled.count = kept;
    free(has_stream);
    free(has_launch);
    copies->totals.count = 0;
    sort_by_id(copies->scheduled.items, kept, NULL);
    sum_up(copies);
    sort_scheduled(copies->scheduled.items, kept, NULL);
}

static bool has_copies(const struct profile *profile)
{
    bool found = false;
    vec_each (device, &profile->devices)
        found |= device->copies->scheduled.count > 0;
    return found;
}

static void release(struct profile *profile)
{
    vec_each (device, &profile->devices) {
        vec_free(&device->copies->launched);
        vec_free(&device->copies->scheduled);
        vec_free(&device->copies->totals);
    }
}

const struct subject copies_subject = {.read_device = read_device,
                                       .finish = finish,
                                       .narrow = narrow,
                                       .has_records = has_copies,
                                       .release = release};
