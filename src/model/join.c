/* Gives each run on the device the launch that caused it.
 *
 * Where both sides count the same laps on a stream, the laps pair by number, whatever the clocks say. Else a
 * run takes the next launch of its id, or after a gap the latest before it, since an id is not given out
 * again until its task is done. It stays nameless where that launch may be a lap old. */
#include "base/sort.h"
#include "model/laps.h"
#include "model/serials.h"

/* One side of one stream. A place is an index into `order`. */
struct sequence {
    const uint32_t *order;
    size_t count;
    struct laps laps;
    indices lap_at;
};

/* The last run that found its task. */
struct anchor {
    bool set;
    uint32_t place, run;
    uint16_t device_gaps;
};

struct join {
    const struct profile *profile;
    struct device *device;
    struct sequence host, runs;
    uint32_t *latest; /* By id: the place of a task's first launch, plus `base`. */
    uint32_t base;    /* Entries below it are void. */
    size_t taken;     /* The launches that are in `latest`. */
    struct anchor last;
    struct join_tally tally;
};

static void select_stream(struct sequence *side, const struct by_stream *by, const flips *all,
                          uint32_t stream)
{
    side->count = stream < by->streams ? by->first[stream + 1] - by->first[stream] : 0;
    side->order = by->order + (side->count ? by->first[stream] : 0);
    side->laps = laps_begin(all, stream);
    vec_reserve(&side->lap_at, side->count);
}

static struct launch *launch_at(const struct join *j, size_t place)
{
    return &j->device->launches.items[j->host.order[place]];
}

static struct task *task_at(const struct join *j, size_t run)
{
    return &j->device->tasks.items[j->runs.order[run]];
}

static const struct work *work_at(const struct join *j, size_t place)
{
    return &j->profile->works.items[launch_at(j, place)->work];
}

static bool follows_wrap(const struct launch *launch, const struct flip *flip)
{
    return launch->wraps == (struct launch){.wraps = flip->number}.wraps;
}

static struct mark launch_mark(const void *join, size_t place, const struct flip *flip)
{
    const struct launch *launch = launch_at(join, place);
    return (struct mark){launch->time, launch->id, follows_wrap(launch, flip)};
}

static struct mark run_mark(const void *join, size_t run, const struct flip *flip)
{
    const struct join *j = join;
    const struct task *task = task_at(j, run);
    const struct flip *sent = flip_before(&j->device->host_flips, task->stream, task->start);
    return (struct mark){task->start, task->id, sent && sent->number == flip->number && sent->id == flip->id};
}

static bool same_task(const struct join *j, size_t a, size_t b)
{
    return launch_at(j, a)->time == launch_at(j, b)->time && launch_at(j, a)->id == launch_at(j, b)->id;
}

static uint32_t latest_of(const struct join *j, uint32_t id)
{
    uint32_t entry = j->latest[id % ID_COUNT];
    return entry >= j->base && launch_at(j, entry - j->base)->id == id ? entry - j->base : NONE;
}

/* Returns the launch that had the id until now, or NONE. */
static uint32_t take_launch(struct join *j)
{
    size_t place = j->taken++;
    uint32_t id = launch_at(j, place)->id, twin = latest_of(j, id);
    if (twin == NONE || !same_task(j, twin, place))
        j->latest[id % ID_COUNT] = j->base + place;
    return twin;
}

static void forget_launches(struct join *j)
{
    j->base += j->host.count;
    j->taken = 0;
}

/* A gap may hold flips. Each launch also says how often its stream has wrapped. */
static uint32_t laps_in_gap(const struct join *j, size_t place)
{
    const struct launch none = {0}, *launch = launch_at(j, place),
                        *before = place ? launch_at(j, place - 1) : &none;
    if (launch->segment == before->segment)
        return 0;
    uint32_t wraps = launch->wraps >= before->wraps ? launch->wraps - before->wraps : 1;
    return MAX(wraps, place && launch->id <= before->id && launch->time > before->time);
}

static void number_host_laps(struct join *j)
{
    struct laps *laps = &j->host.laps;
    laps_place_flips(laps, launch_mark, j, j->host.count, j->profile->segment_ends.count);
    for (size_t place = 0; place < j->host.count; place++) {
        const struct launch *launch = launch_at(j, place);
        uint32_t before = laps->lap, counted = laps_advance(laps, launch->time, launch->id) - before;
        uint32_t twin = take_launch(j), known = laps_in_gap(j, place);
        if (twin != NONE && same_task(j, twin, place))
            j->tally.duplicates += work_at(j, twin)->context == work_at(j, place)->context;
        else if (twin != NONE && j->host.lap_at.items[twin] == before) /* The flip between is lost. */
            known = MAX(known, 1);
        laps_add(laps, launch->time, known - MIN(known, counted));
        j->host.lap_at.items[place] = laps->lap;
    }
    forget_launches(j);
}

static void number_device_laps(struct join *j)
{
    uint32_t *lap_at = j->runs.lap_at.items;
    laps_place_flips(&j->runs.laps, run_mark, j, j->runs.count, j->device->gaps);
    for (size_t run = 0; run < j->runs.count; run++) {
        const struct task *task = task_at(j, run);
        lap_at[run] = laps_advance(&j->runs.laps, task->start, task->id);
        /* A stream runs in order, so one lap is over before the next one's first task is. */
        for (size_t i = run; i && lap_at[run] != lap_at[run - 1] && lap_at[i - 1] == lap_at[run - 1]; i--)
            task_at(j, i - 1)->spans_wrap = task_at(j, i - 1)->end > task->end;
    }
}

/* Among the launches of the task whose first is at `first`. */
static uint32_t find_context(const struct join *j, uint32_t first, uint32_t context)
{
    size_t low = first;
    for (size_t step = 1; step;) {
        size_t probe = low + step - 1;
        bool is_before =
            probe < j->host.count && same_task(j, first, probe) && work_at(j, probe)->context < context;
        low += is_before ? step : 0;
        step = is_before ? step * 2 : step / 2;
    }
    return low < j->host.count && same_task(j, first, low) && work_at(j, low)->context == context ? low
                                                                                                  : NONE;
}

/* How far a run may seem to come before its launch, since the two clocks drift apart. It stays well below the
 * time in which an id comes again. */
static int64_t allowed_skew(const struct join *j, const struct task *task)
{
    int64_t drift = 20000000 + llabs(task->start - j->device->side->begin) / 20000;
    return MIN(drift, MIN(j->host.laps.shortest, j->runs.laps.shortest) / 8);
}

/* Whether launches are missing between the one at `place` and the start of the run. */
static bool gap_follows(const struct join *j, size_t place, const struct task *task)
{
    const struct launch *launch = launch_at(j, place);
    return launch->segment < j->profile->segment_ends.count &&
           j->profile->segment_ends.items[launch->segment] < task->start;
}

static bool has_run(const struct join *j, uint32_t first, const struct task *task)
{
    uint32_t place = find_context(j, first, task_context(task));
    return place != NONE && launch_at(j, place)->ran;
}

DEFINE_SEARCH(laps_until, uint32_t, uint32_t, *item <= key)

/* Whether the id may have been given out again, in a gap, since the launch at `place`. */
static bool may_be_superseded(const struct join *j, uint32_t place, const struct task *task)
{
    if (!gap_follows(j, place, task) || work_at(j, place)->replayable)
        return false;
    const struct launch *launch = launch_at(j, place);
    const struct flip *flip = flip_before(&j->device->device_flips, task->stream, task->start);
    if (has_run(j, place, task) || (flip && flip->destroys && flip->time > launch->time))
        return true;
    const uint32_t *lap_at = j->host.lap_at.items;
    size_t last_of_lap = laps_until(lap_at, j->host.count, lap_at[place]) - 1;
    /* An id comes again after all the others, or on a new stream after those below it. */
    int64_t ids_between = j->device->has_all_flips ? ID_COUNT : task->id;
    return gap_follows(j, last_of_lap, task) && task->start - launch->time > ids_between * FASTEST_ID_NS;
}

static uint32_t task_by_lap(struct join *j, size_t run)
{
    const struct task *task = task_at(j, run);
    uint32_t lap = j->runs.lap_at.items[run];
    while (j->taken < j->host.count && j->host.lap_at.items[j->taken] <= lap)
        take_launch(j);
    uint32_t place = latest_of(j, task->id);
    if (place == NONE || j->host.lap_at.items[place] != lap)
        return NONE;
    return may_be_superseded(j, place, task) && has_run(j, place, task) ? NONE : place;
}

/* No file need show that the host's last slices are gone, so a run after a gap may be laps ahead of them. */
static bool may_outlast_host(const struct join *j, uint32_t place, const struct task *task)
{
    const struct launch *launch = launch_at(j, place);
    if (!task->batch || task->start <= vec_last(&j->device->launches)->time || work_at(j, place)->replayable)
        return false;
    if (!j->device->has_all_flips)
        return task->start - launch->time > SHORTEST_LAP_NS && !has_run(j, place, task);
    const struct flip *flip = flip_before(&j->device->device_flips, task->stream, task->start);
    return flip && flip->time > launch->time && (flip->destroys || !follows_wrap(launch, flip));
}

/* The clocks' skew lets a launch seem later than its run, but not later than the end of the run's stream. */
static bool is_on_later_stream(const struct join *j, uint32_t place, const struct task *task)
{
    const struct launch *launch = launch_at(j, place);
    if (!launch->segment || launch->time <= task->start)
        return false;
    const struct flip *flip = flip_before(&j->device->device_flips, task->stream, launch->time);
    return flip && flip->destroys && flip->time > task->start;
}

static bool is_stale(const struct join *j, uint32_t place, size_t run)
{
    const struct task *task = task_at(j, run);
    const struct anchor *last = &j->last;
    if (last->set) {
        uint32_t lap = j->host.lap_at.items[place], last_lap = j->host.lap_at.items[last->place];
        bool gap_between =
            place > last->place && launch_at(j, place)->segment != launch_at(j, last->place)->segment;
        if (lap < last_lap ||
            (lap == last_lap && !gap_between && j->runs.lap_at.items[run] > j->runs.lap_at.items[last->run]))
            return true;
    }
    bool continues = task->batch == last->device_gaps && place >= last->place && !has_run(j, place, task);
    return !continues && (may_be_superseded(j, place, task) || may_outlast_host(j, place, task));
}

static uint32_t task_by_time(struct join *j, size_t run)
{
    const struct task *task = task_at(j, run);
    int64_t limit = task->start + allowed_skew(j, task);
    bool after_gap = task->batch != j->last.device_gaps;
    for (;; take_launch(j)) {
        uint32_t place = latest_of(j, task->id);
        int64_t next = j->taken < j->host.count ? launch_at(j, j->taken)->time : INT64_MAX;
        bool fits = place != NONE && launch_at(j, place)->time <= limit && !is_stale(j, place, run) &&
                    !is_on_later_stream(j, place, task);
        if (fits && (next > task->start || !(after_gap || has_run(j, place, task))))
            return place;
        if (next > limit)
            return NONE;
    }
}

static bool laps_agree(const struct join *j)
{
    const struct laps *host = &j->host.laps, *device = &j->runs.laps;
    /* Whole laps may lie in a gap of the task log, and as many be gone from the host's records. */
    bool host_is_whole = !j->profile->segment_ends.count && j->host.count && host->last_id == device->last_id;
    if (laps_in_all(host) == laps_in_all(device))
        return !j->device->gaps || j->device->has_all_flips || host_is_whole;
    return host->lap == device->lap && !j->profile->segment_ends.count && !j->device->gaps;
}

static void join_stream(struct join *j)
{
    number_host_laps(j);
    number_device_laps(j);
    j->tally.host_flips_lost += j->host.laps.inferred;
    j->tally.device_flips_lost += j->runs.laps.inferred;
    bool by_lap = laps_agree(j);
    j->last = (struct anchor){0};
    for (size_t run = 0; run < j->runs.count; run++) {
        struct task *task = task_at(j, run);
        uint32_t first = by_lap ? task_by_lap(j, run) : task_by_time(j, run);
        uint32_t place = first == NONE ? NONE : find_context(j, first, task_context(task));
        if (first != NONE)
            j->last = (struct anchor){true, first, run, task->batch};
        task->batch = j->runs.lap_at.items[run];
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
    forget_launches(j);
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
    if (has_serials(device->chip)) {
        struct join_tally tally = {0};
        join_by_serial(profile, device, &tally);
        account_for_join(profile, device, &tally);
        return tasks_by_stream(device);
    }
    struct by_stream launches = launches_by_stream(device), tasks = tasks_by_stream(device);
    sort_flips_by_stream(&device->host_flips);
    sort_flips_by_stream(&device->device_flips);
    struct join j = {profile, device, .latest = zeroed(ID_COUNT, sizeof(uint32_t)), .base = 1};
    for (uint32_t stream = 0; stream < MAX(launches.streams, tasks.streams); stream++) {
        select_stream(&j.host, &launches, &device->host_flips, stream);
        select_stream(&j.runs, &tasks, &device->device_flips, stream);
        join_stream(&j);
        relate_contexts(&j);
    }
    vec_free(&j.host.lap_at);
    vec_free(&j.runs.lap_at);
    free(j.latest);
    free_by_stream(&launches);
    size_t before = device->tasks.count;
    account_for_join(profile, device, &j.tally);
    if (device->tasks.count == before)
        return tasks;
    free_by_stream(&tasks);
    return tasks_by_stream(device);
}
