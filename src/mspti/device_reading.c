#include "mspti/device_reading.h"

#include "collect/clock.h"
#include "collect/device_time.h"
#include "collect/ledger.h"
#include "collect/slices.h"
#include "format/hwts_entries.h"
#include "format/profiler_abi.h"
#include "mspti/activity.h"
#include "mspti/metrics.h"
#include "mspti/runs.h"
#include "mspti/tracks.h"
#include "mspti/wall_clock.h"

#include <pthread.h>
#include <stdlib.h>

enum { WAITING_BYTES_LIMIT = 128 << 20, LARGE_PIECE = 64 << 10, LONGEST_SIZED_RECORD = 1024 };

struct piece {
    struct piece *next;
    uint64_t time; /* Of its last record, by the host clock. */
    uint32_t device, channel, record_size;
    struct event_group counted[CORE_KINDS];
    size_t size;
    char bytes[];
};

static struct {
    pthread_mutex_t lock;
    struct piece *first, *last;
    size_t bytes, count, admitted;
} waiting = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* The start of a 310's record whose rest has not come, for ts_track and for the counters. */
static struct carry {
    size_t size;
    char bytes[LONGEST_SIZED_RECORD];
} carries[DEVICE_LIMIT][2];

/* A large piece may come from a backlog, and must not wait for the tracks of all that has run since. */
static uint64_t time_of(uint32_t device, const struct channel_plan *plan, const char *records, size_t size)
{
    uint64_t time = size >= LARGE_PIECE ? device_time_of(device, plan, records, size) : UNDATED;
    return time == UNDATED ? host_clock_now() : time;
}

void device_reading_add(uint32_t device, const struct channel_plan *plan, const char *records, size_t size)
{
    if (!size || plan->samples_system)
        return;
    struct piece *piece = malloc(sizeof *piece + size);
    if (piece) {
        *piece = (struct piece){NULL,
                                time_of(device, plan, records, size),
                                device,
                                plan->id,
                                plan->record_size,
                                {plan->counted[CORE_CUBE], plan->counted[CORE_VECTOR]},
                                size};
        memcpy(piece->bytes, records, size);
    }
    pthread_mutex_lock(&waiting.lock);
    bool fits = piece && waiting.bytes < WAITING_BYTES_LIMIT;
    if (fits) {
        *(waiting.first ? &waiting.last->next : &waiting.first) = piece;
        waiting.last = piece;
        waiting.bytes += size;
        waiting.count++;
    }
    pthread_mutex_unlock(&waiting.lock);
    if (!fits) {
        free(piece);
        activity_drop(size / (plan->record_size > RECORDS_UNMARKED ? plan->record_size
                                                                   : sizeof(struct timeline_record)));
    }
}

void device_reading_admit(void)
{
    pthread_mutex_lock(&waiting.lock);
    waiting.admitted = waiting.count;
    pthread_mutex_unlock(&waiting.lock);
}

static struct piece *take(uint64_t until)
{
    pthread_mutex_lock(&waiting.lock);
    struct piece *piece = waiting.admitted && waiting.first->time <= until ? waiting.first : NULL;
    if (piece) {
        waiting.first = piece->next;
        waiting.bytes -= piece->size;
        waiting.count--;
        waiting.admitted--;
    }
    pthread_mutex_unlock(&waiting.lock);
    return piece;
}

static void read_point(const struct source *source, const struct ts_record *record)
{
    bool is_wide = has_serials(source->chip);
    int64_t time = epoch_ns(source->clock, record->time);
    struct passed_point point = {
        .device = source->device,
        .stream =
            is_wide
                ? record->wide_step.stream
                : stars_ids(record->step.stream, record->step.task, tracks_have_expanded_ids(), true).stream,
        .id = record->step.index,
        .model = record->step.model,
        .tag = is_wide ? record->wide_step.point : record->step.point,
        .time = (uint64_t)time,
    };
    if (time != BAD_TIME)
        source->to->on_point(&point);
}

static void read_firmware_record(const struct source *source, const struct ts_head *head)
{
    const struct ts_record *note = (const void *)head;
    const struct timeline_record *change = (const void *)head;
    const struct timeline_counter_record *counted = (const void *)head;
    struct log_entry edge;
    bool is_timeline = source->chip->dialect == DIALECT_TIMELINE;
    if (head->tag == TS_STEP && (!is_timeline || head->size >= sizeof *note)) {
        read_point(source, note);
    } else if (head->tag == TS_TASK_TYPE && source->chip->firmware_logs == FIRMWARE_LOGS_AI_CPU) {
        if (firmware_log_entry(note, source->chip, &edge))
            runs_log(source, &edge);
    } else if (is_timeline && head->tag == TS_TIMELINE && head->size == sizeof *change) {
        if (timeline_log_entry(change, &edge))
            runs_log(source, &edge);
    } else if (is_timeline && head->tag == TS_COUNTERS && head->size == sizeof *counted) {
        struct counter_entry entry;
        timeline_counter_entry(counted, &entry);
        runs_count(source, &entry, counted->blocks);
    }
}

/* A 310's records each say how long they are. After damage, the next head is looked for byte by byte. */
static void read_sized(const struct source *source, const struct piece *piece)
{
    struct carry *carry = &carries[piece->device][piece->channel != CHANNEL_TS_TRACK];
    const struct ts_head *head = (const void *)carry->bytes;
    for (size_t at = 0; at < piece->size;) {
        size_t wanted = carry->size < sizeof *head ? sizeof *head : head->size;
        size_t part = wanted - carry->size < piece->size - at ? wanted - carry->size : piece->size - at;
        memcpy(carry->bytes + carry->size, piece->bytes + at, part);
        carry->size += part;
        at += part;
        if (carry->size < sizeof *head)
            continue;
        if (head->size < sizeof *head || head->size > sizeof carry->bytes || head->size % 4) {
            memmove(carry->bytes, carry->bytes + 1, --carry->size);
        } else if (carry->size == head->size) {
            read_firmware_record(source, head);
            carry->size = 0;
        }
    }
}

static void read_task(const struct source *source, const void *record)
{
    struct log_entry entry;
    if (source->chip->dialect == DIALECT_HWTS)
        hwts_log_entry(record, &entry);
    else if (has_serials(source->chip))
        serial_log_entry(record, &entry);
    else
        stars_log_entry(record, tracks_have_expanded_ids(), &entry);
    runs_log(source, &entry);
}

static void read_counters(const struct source *source, const void *record)
{
    struct counter_entry entry;
    if (source->chip->dialect == DIALECT_HWTS)
        hwts_counter_entry(record, &entry);
    else if (has_serials(source->chip))
        serial_counter_entry(record, &entry);
    else
        stars_counter_entry(record, source->chip, tracks_have_expanded_ids(), &entry);
    runs_count(source, &entry, 0);
}

static void read_piece(const struct listener *to, const struct piece *piece)
{
    const struct chip *chip = tracks_chip(piece->device);
    struct source source = {piece->device, chip, chip ? wall_clock_of(piece->device, chip) : NULL, to};
    if (!source.clock) {
        ledger_note(ledger_spoken(), "device %u gives no records, since the driver does not give its clock",
                    piece->device);
        return;
    }
    if (piece->counted->name)
        metrics_choose(piece->device, chip, piece->counted);
    if (piece->record_size == RECORDS_UNMARKED) {
        read_sized(&source, piece);
        return;
    }
    for (const char *at = piece->bytes; at < piece->bytes + piece->size; at += piece->record_size) {
        if (piece->channel == CHANNEL_TS_TRACK)
            read_firmware_record(&source, (const void *)at);
        else if (((const struct stars_head *)at)->magic == STARS_MAGIC)
            piece->counted->name ? read_counters(&source, at) : read_task(&source, at);
    }
}

void device_reading_turn(const struct listener *to, bool is_behind, bool is_drain)
{
    uint64_t until = is_behind ? tracks_latest() : UINT64_MAX;
    for (struct piece *piece; (piece = take(until)); free(piece))
        read_piece(to, piece);
    if (!is_behind)
        runs_retry(to, is_drain);
}

void device_reading_forget(bool in_child)
{
    if (!in_child)
        device_reading_admit();
    for (struct piece *piece; !in_child && (piece = take(UINT64_MAX));)
        free(piece);
    if (in_child)
        waiting = (__typeof__(waiting)){.lock = PTHREAD_MUTEX_INITIALIZER};
    for (uint32_t device = 0; device < DEVICE_LIMIT; device++)
        carries[device][0].size = carries[device][1].size = 0;
    runs_forget(in_child);
}
