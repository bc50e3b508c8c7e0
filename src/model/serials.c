#include "model/serials.h"

#include "base/sort.h"
#include "format/serial_records.h"

DEFINE_SORT(sort_serials, struct serial, a->id < b->id)
DEFINE_SEARCH(serials_below, struct serial, uint32_t, item->id < key)
DEFINE_SORT(sort_parts, struct fused_part,
            a->id != b->id         ? a->id < b->id
            : a->units != b->units ? a->units < b->units
                                   : a->start < b->start)

static struct serials_of_device *serials_of(struct device *device)
{
    if (!device->serials)
        device->serials = arena_zeroed(&device->arena, 1, sizeof *device->serials);
    return device->serials;
}

/* The first launch with that id, or null. */
static const struct serial *find_serial(const struct serials_of_device *serials, uint32_t id)
{
    const struct serial *all = serials->launches.items;
    size_t count = serials->launches.count;
    if (!count)
        return NULL;
    size_t at = id - all->id; /* Right while one device has all the numbers. */
    if (at >= count || all[at].id != id || (at && all[at - 1].id == id))
        at = serials_below(all, count, id);
    return at < count && all[at].id == id ? &all[at] : NULL;
}

uint16_t stream_of_serial(const struct device *device, uint32_t id)
{
    const struct serial *serial = find_serial(device->serials, id);
    return serial ? device->launches.items[serial->launch].stream : UNKNOWN_STREAM;
}

/* The numbers start again only after 2^31 tasks, so a launch that has another's is a copy of its record. */
static uint64_t index_launches(struct device *device)
{
    struct serials_of_device *serials = serials_of(device);
    vec_reserve(&serials->launches, device->launches.count);
    for (uint32_t i = 0; i < device->launches.count; i++)
        vec_push(&serials->launches, {device->launches.items[i].id, i});
    sort_serials(serials->launches.items, serials->launches.count, NULL);
    uint64_t duplicates = 0;
    for (size_t i = 1; i < serials->launches.count; i++)
        duplicates += serials->launches.items[i].id == serials->launches.items[i - 1].id;
    return duplicates;
}

void join_by_serial(const struct profile *profile, struct device *device, struct join_tally *tally)
{
    tally->duplicates = index_launches(device);
    vec_each (task, &device->tasks) {
        const struct serial *serial = find_serial(device->serials, task->id);
        task->batch = 0;
        task->stream = UNKNOWN_STREAM;
        if (!serial)
            continue;
        struct launch *launch = &device->launches.items[serial->launch];
        task->launch = serial->launch;
        task->stream = launch->stream;
        task->is_known = true;
        launch->replayed = launch->ran;
        launch->ran = true;
    }
    bool *ran_later = zeroed(UINT16_MAX + 1, sizeof *ran_later);
    for (size_t i = device->launches.count; i--;) {
        const struct launch *launch = &device->launches.items[i];
        ran_later[launch->stream] |= launch->ran;
        tally->left_queued += !ran_later[launch->stream] && expects_run(&profile->works.items[launch->work]);
    }
    free(ran_later);
}

void keep_fused_part(struct device *device, const void *data, uint8_t type)
{
    const struct serial_log_record *record = data;
    struct serials_of_device *serials = serials_of(device);
    fused_parts *list = record->head.func == SERIAL_PART_END ? &serials->part_ends : &serials->parts;
    vec_push(list, {epoch_ns(&device->side->clock, record->time), BAD_TIME, record->head.task,
                    record->accelerator, record->units, record->mission, type});
}

void keep_block(struct device *device, const struct task *task, const struct counter_entry *entry)
{
    struct serials_of_device *serials = device->serials;
    const struct clock *clock = &device->side->clock;
    struct timed_block block = {epoch_ns(clock, entry->start), epoch_ns(clock, entry->end), entry->core_id};
    if (block.start == BAD_TIME || block.end < block.start)
        return;
    if (!serials->blocks_of)
        serials->blocks_of = zeroed(device->tasks.count, sizeof *serials->blocks_of);
    uint32_t run = task - device->tasks.items, *at = &serials->blocks_of[run][entry->core];
    if (!*at) {
        vec_push(&serials->blocks, {run, entry->core, block, block});
        *at = serials->blocks.count;
    }
    struct block_range *range = &serials->blocks.items[*at - 1];
    if (block.start < range->earliest.start)
        range->earliest = block;
    if (block.start >= range->latest.start)
        range->latest = block;
}

static bool is_same_part(const struct fused_part *a, const struct fused_part *b)
{
    return a->id == b->id && a->units == b->units;
}

static bool comes_before(const struct fused_part *end, const struct fused_part *start)
{
    if (is_same_part(end, start))
        return end->start < start->start;
    return end->id != start->id ? end->id < start->id : end->units < start->units;
}

/* Each start takes the next end of its task on its unit. */
static void pair_parts(const struct profile *profile, struct device *device)
{
    (void)profile;
    if (!device->serials)
        return;
    fused_parts *parts = &device->serials->parts, *ends = &device->serials->part_ends;
    sort_parts(parts->items, parts->count, NULL);
    sort_parts(ends->items, ends->count, NULL);
    size_t next = 0, paired = 0;
    vec_each (part, parts) {
        while (next < ends->count && comes_before(&ends->items[next], part))
            next++;
        if (next == ends->count || !is_same_part(&ends->items[next], part) || part->start == BAD_TIME)
            continue;
        part->end = ends->items[next++].start;
        parts->items[paired++] = *part;
    }
    lose_records(device->side, &wide_stars_dialect.log, &device->findings,
                 parts->count + ends->count - 2 * paired,
                 "has only the start or only the end of these parts of fused tasks");
    parts->count = paired;
}

static void narrow(const struct profile *profile, struct device *device, const uint32_t *places)
{
    (void)profile;
    if (!device->serials)
        return;
    size_t kept = 0;
    vec_each (blocks, &device->serials->blocks) {
        blocks->task = places[blocks->task];
        if (blocks->task != NONE)
            device->serials->blocks.items[kept++] = *blocks;
    }
    device->serials->blocks.count = kept;
}

static void release(struct profile *profile)
{
    vec_each (device, &profile->devices) {
        if (!device->serials)
            continue;
        vec_free(&device->serials->launches);
        vec_free(&device->serials->parts);
        vec_free(&device->serials->part_ends);
        vec_free(&device->serials->blocks);
        free(device->serials->blocks_of);
    }
}

const struct subject serials_subject = {.read_device = pair_parts, .narrow = narrow, .release = release};
