/* Gives each run on the device the launch that caused it.
 *
 * Both sides know a task by its stream and a 16-bit id, which is used again after a wrap or once the stream
 * is destroyed: each round is a lap. Where both sides have all their records and count the same laps, the
 * laps pair by number, whatever the clocks say. Else a run takes the latest launch of its id before it, since
 * an id is not given out again until its task is done, and stays nameless where that launch may be a lap old.
 */
#include "base/sort.h"
#include "model/loading.h"

enum { ID_COUNT = 1 << 16 };

DEFINE_SORT(sort_flips, struct flip, a->stream != b->stream ? a->stream < b->stream : a->time < b->time)
DEFINE_SEARCH(flips_before, struct flip, uint32_t, item->stream < key)

/* Both a task and a launch have a uint16_t stream. */
static struct by_stream order_by_stream(const void *first_stream, size_t stride, size_t count, size_t streams)
{
    struct by_stream by = {resize(NULL, count, sizeof(uint32_t)), zeroed(streams + 2, sizeof(uint32_t)),
                           streams};
    for (size_t i = 0; i < count; i++)
        by.first[*(const uint16_t *)((const char *)first_stream + i * stride) + 2]++;
    for (size_t s = 2; s < streams + 2; s++)
        by.first[s] += by.first[s - 1];
    for (size_t i = 0; i < count; i++)
        by.order[by.first[*(const uint16_t *)((const char *)first_stream + i * stride) + 1]++] = i;
    return by;
}

/* One side of one stream. */
struct sequence {
    const uint32_t *order;
    size_t count;
    const struct flip *flips;
    size_t flip_count;
    indices laps; /* Beside `order`. */
};

struct join {
    const struct profile *profile;
    struct device *device;
    struct sequence host, runs;
    uint32_t *latest; /* By id: a place in `host` plus `base`. */
    uint32_t base;    /* Entries below it are another stream's. */
    struct join_tally tally;
};

static void select_stream(struct sequence *side, const struct by_stream *by, const flips *all,
                          uint32_t stream)
{
    side->order = by->order + by->first[stream];
    side->count = by->first[stream + 1] - by->first[stream];
    size_t from = flips_before(all->items, all->count, stream);
    side->flips = all->count ? all->items + from : NULL;
    side->flip_count = flips_before(all->items, all->count, stream + 1) - from;
    side->laps.count = 0;
    vec_reserve(&side->laps, side->count);
}

static struct launch *launch_at(const struct join *j, size_t place)
{
    return &j->device->launches.items[j->host.order[place]];
}

static struct task *task_at(const struct join *j, size_t place)
{
    return &j->device->tasks.items[j->runs.order[place]];
}

static const struct work *work_at(const struct join *j, size_t place)
{
    return &j->profile->works.items[launch_at(j, place)->work];
}

static uint32_t latest_of(const struct join *j, uint32_t id)
{
    uint32_t entry = j->latest[id % ID_COUNT];
    return entry >= j->base && launch_at(j, entry - j->base)->id == id ? entry - j->base : NONE;
}

/* Counts laps along a stream. The flip of a wrap may come a few tasks after the ids have started again. */
struct lap_counter {
    const struct sequence *side;
    size_t next_flip;
    uint32_t lap, last_id;
    bool flip_due; /* The ids have wrapped, and no flip has said so yet. */
    uint64_t inferred;
};

static uint32_t lap_of(struct lap_counter *c, int64_t time, uint32_t id)
{
    enum { NEAR_END = ID_COUNT - 4096 };
    bool flipped = false;
    for (; c->next_flip < c->side->flip_count && c->side->flips[c->next_flip].time < time; c->next_flip++) {
        const struct flip *flip = &c->side->flips[c->next_flip];
        bool is_late = c->flip_due && !flip->destroys && c->last_id < flip->id + 4096U;
        c->inferred -= is_late;
        c->lap += !is_late;
        c->flip_due = false;
        flipped |= !is_late;
    }
    if (!flipped && c->last_id >= NEAR_END && c->last_id < ID_COUNT && id < ID_COUNT / 2) {
        c->lap++;
        c->inferred++;
        c->flip_due = true;
    }
    c->last_id = id;
    return c->lap;
}

static bool same_task(const struct launch *a, const struct launch *b)
{
    return a->time == b->time && a->id == b->id;
}

/* Returns the last lap. A gap may hide a wrap, and an id that comes twice has lost the flip between. */
static uint32_t number_host_laps(struct join *j)
{
    struct lap_counter counter = {.side = &j->host};
    uint32_t *laps = j->host.laps.items;
    for (size_t i = 0; i < j->host.count; i++) {
        const struct launch *launch = launch_at(j, i);
        lap_of(&counter, launch->time, launch->id);
        uint32_t twin = latest_of(j, launch->id);
        if (twin != NONE && same_task(launch_at(j, twin), launch))
            j->tally.duplicates += work_at(j, twin)->context == work_at(j, i)->context;
        else if ((twin != NONE && laps[twin] == counter.lap) ||
                 (i && launch->segment != launch_at(j, i - 1)->segment))
            counter.lap++;
        if (twin == NONE || !same_task(launch_at(j, twin), launch))
            j->latest[launch->id % ID_COUNT] = j->base + i;
        laps[i] = counter.lap;
    }
    j->base += j->host.count;
    j->tally.inferred_wraps += counter.inferred;
    return counter.lap;
}

static uint32_t number_device_laps(struct join *j)
{
    struct lap_counter counter = {.side = &j->runs};
    for (size_t i = 0; i < j->runs.count; i++)
        j->runs.laps.items[i] = lap_of(&counter, task_at(j, i)->start, task_at(j, i)->id);
    j->tally.inferred_wraps += counter.inferred;
    return counter.lap;
}

/* The last run that found its launch. */
struct anchor {
    bool set;
    uint32_t host_lap, device_lap, device_gaps;
    size_t place;
};

/* Could the launch at `place` be an earlier use of the id, whose later use is lost or still to come? */
static bool is_stale(const struct join *j, const struct anchor *last, uint32_t place, size_t run)
{
    const struct launch *launch = launch_at(j, place);
    const struct task *task = task_at(j, run);
    uint32_t lap = j->host.laps.items[place];
    if (last->set &&
        (lap < last->host_lap || (lap == last->host_lap && j->runs.laps.items[run] > last->device_lap)))
        return true;
    const struct profile *profile = j->profile;
    bool gap_follows = launch->segment < profile->segment_ends.count &&
                       profile->segment_ends.items[launch->segment] < task->start;
    bool continues = task->batch == last->device_gaps && (!last->set || place >= last->place) &&
                     (!launch->ran || place == last->place);
    return gap_follows && !continues && !work_at(j, place)->replayable;
}

/* Among the launches of one task. */
static uint32_t find_context(const struct join *j, uint32_t first, uint32_t context)
{
    size_t low = first, step = 1;
    while (step) {
        size_t probe = low + step - 1;
        bool is_before = probe < j->host.count && same_task(launch_at(j, first), launch_at(j, probe)) &&
                         work_at(j, probe)->context < context;
        low += is_before ? step : 0;
        step = is_before ? step * 2 : step / 2;
    }
    bool found = low < j->host.count && same_task(launch_at(j, first), launch_at(j, low)) &&
                 work_at(j, low)->context == context;
    return found ? low : NONE;
}

static void take_launch(struct join *j, size_t place)
{
    uint32_t twin = latest_of(j, launch_at(j, place)->id);
    if (twin == NONE || !same_task(launch_at(j, twin), launch_at(j, place)))
        j->latest[launch_at(j, place)->id % ID_COUNT] = j->base + place;
}

static uint32_t launch_by_lap(struct join *j, size_t *next, size_t run)
{
    uint32_t lap = j->runs.laps.items[run];
    while (*next < j->host.count && j->host.laps.items[*next] <= lap)
        take_launch(j, (*next)++);
    uint32_t place = latest_of(j, task_at(j, run)->id);
    return place != NONE && j->host.laps.items[place] == lap ? place : NONE;
}

static uint32_t launch_by_time(struct join *j, size_t *next, size_t run, const struct anchor *last,
                               int64_t skew)
{
    const struct task *task = task_at(j, run);
    while (*next < j->host.count && launch_at(j, *next)->time <= task->start)
        take_launch(j, (*next)++);
    for (;;) {
        uint32_t place = latest_of(j, task->id);
        if (place != NONE && launch_at(j, place)->time <= task->start + skew &&
            !is_stale(j, last, place, run))
            return place;
        if (*next == j->host.count || launch_at(j, *next)->time > task->start + skew)
            return NONE;
        take_launch(j, (*next)++);
    }
}

/* How far a run may seem to come before its launch, since the two clocks drift apart. Ids that come again
 * only after a wrap are far apart in time; those of a destroyed stream may not be. */
static int64_t allowed_skew(const struct join *j, const struct task *task, bool reused)
{
    return reused ? 20000 : 20000000 + llabs(task->start - j->device->side->begin) / 20000;
}

static void join_stream(struct join *j)
{
    uint32_t host_laps = number_host_laps(j), device_laps = number_device_laps(j);
    bool by_lap = host_laps == device_laps && !j->device->gaps && !j->profile->segment_ends.count;
    bool reused = false;
    for (size_t i = 1; i < j->host.count; i++)
        reused |= j->host.laps.items[i] != j->host.laps.items[i - 1] &&
                  launch_at(j, i)->id <= launch_at(j, i - 1)->id && launch_at(j, i - 1)->id < ID_COUNT / 2;
    struct anchor last = {0};
    size_t next = 0;
    for (size_t run = 0; run < j->runs.count; run++) {
        struct task *task = task_at(j, run);
        uint32_t first = by_lap ? launch_by_lap(j, &next, run)
                                : launch_by_time(j, &next, run, &last, allowed_skew(j, task, reused));
        uint32_t place = first == NONE ? NONE : find_context(j, first, task_context(task));
        if (first != NONE)
            last =
                (struct anchor){true, j->host.laps.items[first], j->runs.laps.items[run], task->batch, first};
        task->batch = j->runs.laps.items[run];
        task->is_known = first != NONE;
        if (place == NONE)
            continue;
        struct launch *launch = launch_at(j, place);
        task->launch = j->host.order[place];
        launch->replayed = launch->ran;
        launch->ran = true;
    }
    for (size_t place = j->host.count; place-- && !launch_at(j, place)->ran;)
        j->tally.left_queued += expects_run(work_at(j, place));
    j->base += j->host.count;
}

/* A task and its contexts are neighbours on their stream. */
static void relate_contexts(const struct join *j)
{
    struct task *whole = NULL, *part = NULL;
    for (size_t run = 0; run < j->runs.count; run++) {
        struct task *task = task_at(j, run);
        if (task->context == NO_CONTEXT) {
            whole = task;
        } else {
            bool in_same_run = part && part->id == task->id &&
                               (!whole || whole->id != task->id || part->end >= whole->start);
            if (in_same_run && part->context != task->context)
                part->has_siblings = task->has_siblings = true;
            part = task;
        }
        if (whole && part && whole->id == part->id && part->start <= whole->end && whole->start <= part->end)
            whole->has_contexts = true;
    }
}

struct by_stream join_tasks(const struct profile *profile, struct device *device)
{
    size_t streams = 0;
    vec_each (launch, &device->launches)
        streams = MAX(streams, launch->stream + 1U);
    vec_each (task, &device->tasks)
        streams = MAX(streams, task->stream + 1U);
    vec_reserve(&device->launches, 0);
    vec_reserve(&device->tasks, 0);
    struct by_stream launches = order_by_stream(&device->launches.items->stream, sizeof(struct launch),
                                                device->launches.count, streams);
    struct by_stream tasks =
        order_by_stream(&device->tasks.items->stream, sizeof(struct task), device->tasks.count, streams);
    sort_flips(device->host_flips.items, device->host_flips.count, NULL);
    sort_flips(device->device_flips.items, device->device_flips.count, NULL);
    struct join j = {profile, device, .latest = zeroed(ID_COUNT, sizeof(uint32_t)), .base = 1};
    for (uint32_t stream = 0; stream < streams; stream++) {
        select_stream(&j.host, &launches, &device->host_flips, stream);
        select_stream(&j.runs, &tasks, &device->device_flips, stream);
        join_stream(&j);
        relate_contexts(&j);
    }
    size_t before = device->tasks.count;
    account_for_join(profile, device, &j.tally);
    vec_free(&j.host.laps);
    vec_free(&j.runs.laps);
    free(j.latest);
    free_by_stream(&launches);
    if (device->tasks.count == before)
        return tasks;
    free_by_stream(&tasks);
    return order_by_stream(&device->tasks.items->stream, sizeof(struct task), device->tasks.count, streams);
}

void free_by_stream(struct by_stream *by)
{
    free(by->order);
    free(by->first);
}
