/* aicpu.data, and the DATA_PREPROCESS streams that older drivers write in its place. */
#include "model/aicpu.h"

#include "base/sort.h"
#include "capture/lines.h"
#include "format/device_records.h"
#include "model/loading.h"
#include "model/proc_text.h"
#include "model/series.h"

#include <math.h>

#define EFFECT "rows of aicpu, dp or aicpu_mi are missing"

static const struct record_kind aicpu_kind = HOST_KIND("aicpu.data", struct aicpu_record, EFFECT);

DEFINE_SORT(sort_runs, struct aicpu_run, a->start < b->start)

/* The reading of one stream. */
struct intake {
    struct device *device;
    struct aicpu_of_device *aicpu;
    struct record_kind kind;
    uint64_t malformed;
};

static uint32_t text_id(struct intake *in, struct text text)
{
    return intern_utf8(&in->aicpu->texts, text);
}

static int64_t us_between(uint64_t from, uint64_t to)
{
    return (int64_t)((to - from) * 1000);
}

static void add_run(struct intake *in, struct task_ids ids, const struct aicpu_run_body *body)
{
    const struct side *side = in->device->side;
    if (!body->start_tick || !body->end_tick) /* It was running when the switch was turned. */
        return;
    int64_t start = epoch_ns(&side->clock, body->start_tick), end = epoch_ns(&side->clock, body->end_tick);
    uint64_t total = body->after_run_tick - body->submit_tick;
    in->malformed += start == BAD_TIME || end < start;
    if (start < side->begin || end < start)
        return;
    vec_push(&in->aicpu->runs,
             {start, end, us_between(body->compute_us, body->copy_us),
              us_between(body->copy_us, body->copy_end_us), us_between(0, body->dispatch_us),
              total <= side->clock.reach ? clock_span(&side->clock, total) : BAD_TIME, ids.stream, ids.task,
              NAME_NA});
}

static bool is_collected(const struct side *side, int64_t time)
{
    return time >= side->begin && time <= side->end;
}

/* Today's AI CPU stamps data preparation with its own clock, which gives `time`. The vendor's parser expects
 * the host's monotonic clock, so a stamp that only that places within the collection is read so. */
static void add_preparation(struct intake *in, int64_t time, uint64_t stamp, struct text action,
                            struct text source, uint64_t size)
{
    const struct side *side = in->device->side;
    int64_t on_host = stamp < INT64_MAX / 2 ? side->epoch_offset + (int64_t)stamp : BAD_TIME;
    if (!is_collected(side, time) && (is_collected(side, on_host) || time == BAD_TIME))
        time = on_host;
    if (time == BAD_TIME)
        in->malformed++;
    else
        vec_push(&in->aicpu->preparations, {time, size, text_id(in, action), text_id(in, source)});
}

static void add_preparation_body(struct intake *in, int64_t time, uint64_t stamp,
                                 const struct aicpu_preparation_body *body)
{
    add_preparation(in, time, stamp, (struct text){body->action, strnlen(body->action, sizeof body->action)},
                    (struct text){body->source, strnlen(body->source, sizeof body->source)}, body->size);
}

static struct task_ids node_ids(const struct device *device, const struct aicpu_record *record)
{
    if (device->chip->dialect == DIALECT_WIDE_STARS)
        return (struct task_ids){record->node.id_a, record->node.id_b};
    return stars_ids(record->node.id_a, record->node.id_b, device->expanded_ids, true);
}

static void read_records(struct intake *in)
{
    struct device *device = in->device;
    uint64_t unknown = 0;
    uint32_t first_unknown = 0;
    struct reader reader = reader_open(device->side, &aicpu_kind, &device->findings);
    for (const struct aicpu_record *record; (record = reader_next(&reader));) {
        uint32_t type = record->info.head.type;
        if (type == AICPU_NODE)
            add_run(in, node_ids(device, record), &record->node.run);
        else if (type == AICPU_PREPARATION)
            add_preparation_body(in, epoch_ns(&device->side->clock, record->info.time), record->info.time,
                                 &record->preparation);
        else if (type == AICPU_QUEUE)
            vec_push(&in->aicpu->waits,
                     {record->queue.start_us, record->queue.end_us, record->queue.size,
                      text_id(in, text_of(record->queue.tag == QUEUE_GET_NEXT_WAIT ? "GetNext_dequeue_wait"
                                                                                   : ""))});
        else if (type == AICPU_COMMUNICATION_TURN || type == AICPU_COMPUTE_TURN ||
                 (type >= AICPU_COMMUNICATION_OP && type <= AICPU_COMMUNICATION_TASKS))
            vec_push(&in->aicpu->communication, *record);
        else if (!unknown++)
            first_unknown = type;
    }
    if (unknown)
        add_note(&device->findings,
                 "%s/data/aicpu.data has %llu record%s of types that are not exported, such as %u.",
                 device->side->name, (unsigned long long)unknown, plural(unknown), first_unknown);
}

static void read_old_nodes(struct intake *in)
{
    struct reader reader = reader_open(in->device->side, &in->kind, &in->device->findings);
    for (const struct old_node_record *record; (record = reader_next(&reader));) {
        in->malformed += record->tag != OLD_NODE_TAG;
        if (record->tag == OLD_NODE_TAG)
            add_run(in, (struct task_ids){record->stream & OLD_STREAM_MASK, record->task}, &record->run);
    }
}

/* Hands each message of a text stream to `take`. A message ends in a null, a newline or both. */
static void read_messages(struct intake *in, bool (*take)(struct intake *in, struct text message))
{
    struct lines lines;
    lines_open_kind(&lines, in->device->side, in->kind.name, EFFECT, &in->device->findings);
    for (struct text line; lines_next(&lines, &line);)
        while (line.size) {
            struct text message = text_cut(&line, '\0');
            in->malformed += message.size && !take(in, message);
        }
}

/* Splits "key:value, key:value" and keeps the last `count` values. False if there are fewer. */
static bool last_values(struct text message, struct text *values, size_t count)
{
    size_t found = 0;
    for (; message.size; found++) {
        struct text field = text_cut(&message, ',');
        memmove(values, values + 1, (count - 1) * sizeof *values);
        while (field.size)
            values[count - 1] = text_cut(&field, ':');
    }
    return found >= count;
}

static bool parse_word(struct text text, uint64_t *number)
{
    return next_numbers(&text, number, 1);
}

/* "[<time>] Last queue dequeue, source:<name>, index:<n>, size:<n>". The other queues are not reported. */
static bool take_preparation(struct intake *in, struct text message)
{
    static const char action[] = "Last queue dequeue";
    if (!memmem(message.data, message.size, action, strlen(action)))
        return true;
    struct text values[3] = {0}, stamp = text_cut(&message, ']');
    uint64_t time = 0, size = 0;
    text_cut(&stamp, '[');
    if (!parse_word(stamp, &time) || !last_values(message, values, 3) || !parse_word(values[2], &size))
        return false;
    add_preparation(in, BAD_TIME, time, text_of(action), values[0], size);
    return true;
}

/* "Node:<name>, queue size:<n>, Run start:<us>, Run end:<us>" */
static bool take_wait(struct intake *in, struct text message)
{
    struct text values[4] = {0};
    struct queue_wait wait = {0};
    if (!last_values(message, values, 4) || !parse_word(values[1], &wait.size) ||
        !parse_word(values[2], &wait.start_us) || !parse_word(values[3], &wait.end_us))
        return false;
    wait.node = text_id(in, values[0]);
    vec_push(&in->aicpu->waits, wait);
    return true;
}

static void read_old_preparations(struct intake *in)
{
    const struct side *side = in->device->side;
    const uint16_t head[] = {HOST_MAGIC, OLD_PREPARATION_TAG};
    char front[sizeof(struct old_preparation_record) + sizeof head];
    if (!memmem(front, peek_stream(side, in->kind.name, front, sizeof front), head, sizeof head)) {
        read_messages(in, take_preparation);
        return;
    }
    uint64_t hz = (uint64_t)llround(meta_real(side_device_info(side), "hwts_frequency", 0) * 1e6);
    struct reader reader = reader_open(side, &in->kind, &in->device->findings);
    for (const struct old_preparation_record *record; (record = reader_next(&reader));) {
        unsigned __int128 ticks = (unsigned __int128)record->time_us * hz / 1000000;
        add_preparation_body(in, ticks <= INT64_MAX ? epoch_ns(&side->clock, (uint64_t)ticks) : BAD_TIME,
                             record->time_us, &record->preparation);
    }
}

static void read_old_waits(struct intake *in)
{
    read_messages(in, take_wait);
}

static void read_device(const struct profile *profile, struct device *device)
{
    (void)profile;
    static const struct {
        const char *kind;
        void (*read)(struct intake *in);
    } streams[] = {
        {"aicpu.data", read_records},
        {"DATA_PREPROCESS.AICPU", read_old_nodes},
        {"DATA_PREPROCESS.dev.AICPU", read_old_nodes},
        {"DATA_PREPROCESS.DP", read_old_preparations},
        {"DATA_PREPROCESS.dev.DP", read_old_preparations},
        {"DATA_PREPROCESS.AICPUMI", read_old_waits},
        {"DATA_PREPROCESS.dev.AICPUMI", read_old_waits},
    };
    for (size_t i = 0; i < COUNT_OF(streams); i++) {
        if (!side_stream(device->side, streams[i].kind))
            continue;
        if (!device->aicpu)
            device->aicpu = arena_zeroed(&device->arena, 1, sizeof *device->aicpu);
        struct intake in = {device, device->aicpu,
                            .kind = HOST_KIND(streams[i].kind, struct old_node_record, EFFECT)};
        streams[i].read(&in);
        lose_records(device->side, &in.kind, &device->findings, in.malformed,
                     "has records that are malformed or hold an impossible time");
    }
    if (device->aicpu)
        sort_runs(device->aicpu->runs.items, device->aicpu->runs.count, NULL);
}

struct moment {
    const struct task *tasks;
    int64_t time;
};

DEFINE_SEARCH(ranked_before, uint32_t, struct moment, key.tasks[*item].start <= key.time)
DEFINE_SEARCH(started_before, struct task, int64_t, item->start <= key)

/* The task with the run's id that was running when the run ended. */
static const struct task *task_of(const struct device *device, const struct by_stream *by,
                                  const struct aicpu_run *run)
{
    /* How many later tasks may have started meanwhile, on its stream and on the whole device. */
    enum { STREAM_REACH = 8, DEVICE_REACH = 4096 };
    const struct task *tasks = device->tasks.items;
    if (device->chip->dialect == DIALECT_WIDE_STARS) { /* The record has only the id's low half. */
        size_t after = started_before(tasks, device->tasks.count, run->end);
        for (size_t i = after; i-- && after - i < DEVICE_REACH;)
            if ((uint16_t)tasks[i].id == run->id && tasks[i].end >= run->start)
                return &tasks[i];
    } else if (run->stream < by->streams) {
        const uint32_t *order = by->order + by->first[run->stream];
        size_t after = ranked_before(order, by->first[run->stream + 1] - by->first[run->stream],
                                     (struct moment){tasks, run->end});
        for (size_t i = after; i-- && after - i < STREAM_REACH;)
            if (tasks[order[i]].id == run->id)
                return &tasks[order[i]];
    }
    return NULL;
}

static void join_device(const struct profile *profile, struct device *device, const struct by_stream *tasks)
{
    if (!device->aicpu)
        return;
    vec_each (run, &device->aicpu->runs) {
        const struct task *task = task_of(device, tasks, run);
        if (!task)
            continue;
        const struct work *work = task_work(profile, device, task);
        run->op_name = work->is_op ? work->op_name : NAME_NA;
        run->stream = task->stream;
        run->id = task->id;
    }
}

static bool has_reports(const struct profile *profile)
{
    vec_each (device, &profile->devices)
        if (device->aicpu &&
            device->aicpu->runs.count + device->aicpu->preparations.count + device->aicpu->waits.count)
            return true;
    return false;
}

static void narrow(const struct profile *profile, struct device *device, const uint32_t *places)
{
    (void)profile;
    (void)places;
    if (!device->aicpu)
        return;
    size_t kept = 0;
    vec_each (run, &device->aicpu->runs)
        if (in_window(device, run->start, run->end))
            device->aicpu->runs.items[kept++] = *run;
    device->aicpu->runs.count = kept;
}

static void release(struct profile *profile)
{
    vec_each (device, &profile->devices) {
        if (!device->aicpu)
            continue;
        vec_free(&device->aicpu->runs);
        vec_free(&device->aicpu->preparations);
        vec_free(&device->aicpu->waits);
        vec_free(&device->aicpu->communication);
        intern_free(&device->aicpu->texts);
    }
}

const struct subject aicpu_subject = {.read_device = read_device,
                                      .join_device = join_device,
                                      .narrow = narrow,
                                      .has_records = has_reports,
                                      .release = release};
