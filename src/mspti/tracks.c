#include "mspti/tracks.h"

#include "collect/dictionary.h"
#include "collect/driver.h"
#include "format/graph_records.h"
#include "format/profiler_abi.h"
#include "format/serial_records.h"
#include "mspti/activity.h"
#include "mspti/correlation.h"
#include "mspti/id_map.h"

#include <stdlib.h>

enum { TYPE_TASK_TRACK = 802, TYPE_STREAM_SPEC = 804, DETAILED_TRACK_LENGTH = 40, RECENT_THREADS = 256 };

/* The two clocks may differ by this much. A track may also be stamped after its task has started, if its
 * thread was held up, but by less than it takes a stream's ids to wrap. */
enum { CLOCK_SLACK_NS = 1000 * 1000, LATEST_STAMP_NS = 200 * CLOCK_SLACK_NS };

/* A device queues far fewer tasks, so the oldest past a limit is one that never ran, or a graph that is gone.
 */
enum shelf { WAITING, REPLAYED, AWAITING_COUNTERS, SHELVES };
static const size_t limits[SHELVES] = {1 << 17, 1 << 20, 1 << 17};

/* Ids come in sequence, so neighbours lie together. A slot for each cost a cache miss for each task. */
enum { PAGE_IDS = 32 };
struct page {
    size_t count;
    struct kept_track *newest[PAGE_IDS];
};

static struct {
    struct id_map pages;
    TAILQ_HEAD(, kept_track) shelves[SHELVES];
    size_t counts[SHELVES];
    struct launch {
        uint64_t key, correlation;
    } launches[RECENT_THREADS]; /* The last kernel of each thread, by its id's low bits. */
    bool has_expanded_ids, has_overflowed;
    uint64_t latest;
} tracks;

const struct chip *tracks_chip(uint32_t device)
{
    static const struct chip *chips[DEVICE_LIMIT];
    if (device >= DEVICE_LIMIT)
        return NULL;
    return chips[device] ? chips[device] : (chips[device] = driver_chip(device));
}

bool tracks_have_expanded_ids(void)
{
    return tracks.has_expanded_ids;
}

bool tracks_have_overflowed(void)
{
    return tracks.has_overflowed;
}

uint64_t tracks_latest(void)
{
    return tracks.latest;
}

struct task_ids reader_track_ids(const struct task_track_record *track)
{
    if (has_serials(tracks_chip(track->device)))
        return (struct task_ids){0, ((uint32_t)track->flip << 16 | track->task) & SERIAL_MASK};
    return stars_ids(track->stream, track->task, tracks.has_expanded_ids, true);
}

static enum shelf shelf_of(const struct kept_track *kept)
{
    return kept->track.is_replayed ? REPLAYED : kept->has_run ? AWAITING_COUNTERS : WAITING;
}

static void unshelve(struct kept_track *kept)
{
    TAILQ_REMOVE(&tracks.shelves[shelf_of(kept)], kept, by_age);
    tracks.counts[shelf_of(kept)]--;
}

static struct page *page_of(uint64_t key)
{
    struct id_slot *slot = id_map_find(&tracks.pages, key / PAGE_IDS);
    return slot ? slot->pointer : NULL;
}

/* Null without memory. */
static struct page *page_for(uint64_t key)
{
    struct id_slot *slot = id_map_add(&tracks.pages, key / PAGE_IDS);
    if (slot && !slot->pointer)
        slot->pointer = calloc(1, sizeof(struct page));
    return slot ? slot->pointer : NULL;
}

static struct kept_track *newest(uint64_t key)
{
    const struct page *page = page_of(key);
    return page ? page->newest[key % PAGE_IDS] : NULL;
}

static void discard(struct kept_track *kept)
{
    struct page *page = page_of(kept->key);
    struct kept_track **link = &page->newest[kept->key % PAGE_IDS];
    while (*link != kept)
        link = &(*link)->older;
    *link = kept->older;
    if (!--page->count) {
        id_map_remove(&tracks.pages, kept->key / PAGE_IDS);
        free(page);
    }
    unshelve(kept);
    free(kept);
}

static void shelve(struct kept_track *kept)
{
    enum shelf shelf = shelf_of(kept);
    if (!tracks.counts[shelf]++)
        TAILQ_INIT(&tracks.shelves[shelf]);
    TAILQ_INSERT_TAIL(&tracks.shelves[shelf], kept, by_age);
    if (tracks.counts[shelf] > limits[shelf]) {
        tracks.has_overflowed |= shelf != AWAITING_COUNTERS;
        discard(TAILQ_FIRST(&tracks.shelves[shelf]));
    }
}

static void see_track(const struct task_track_record *record, bool is_replayed)
{
    const struct definition *type =
        dictionary_find(DICTIONARY_TYPES, type_key(LEVEL_RUNTIME, (uint32_t)record->type));
    uint32_t thread = record->info.head.thread;
    struct task_ids ids = reader_track_ids(record);
    struct track track = {
        .time = record->info.time,
        .name = record->kernel,
        .thread = thread,
        .stream = has_serials(tracks_chip(record->device)) ? record->stream : (uint16_t)ids.stream,
        .type = (uint16_t)record->type,
        .is_kernel = type && strncmp(type->text, "KERNEL", strlen("KERNEL")) == 0,
        .is_replayed = is_replayed,
    };
    track.correlation = track.is_kernel ? correlation_new(thread) : correlation_latest(thread);
    if (track.is_kernel && record->info.length == DETAILED_TRACK_LENGTH &&
        strcmp(type->text, "KERNEL_SIMT") != 0) {
        track.blocks = record->blocks;
        track.mix_ratio = record->mix_ratio & 7;
    }
    tracks.latest = is_replayed ? tracks.latest : track.time;
    if (!is_replayed && !(activity_kinds() & KINDS_OF_TASKS))
        return;

    uint64_t key = task_key(record->device, ids);
    struct kept_track *kept = malloc(sizeof *kept);
    struct page *page = kept ? page_for(key) : NULL;
    if (!page) {
        free(kept);
        activity_drop(track.is_kernel);
        return;
    }
    *kept = (struct kept_track){track, .key = key, .wall_ns = reader_wall_ns(track.time),
                                .older = page->newest[key % PAGE_IDS]};
    page->newest[key % PAGE_IDS] = kept;
    page->count++;
    shelve(kept);
    if (track.is_kernel)
        tracks.launches[thread % RECENT_THREADS] = (struct launch){key, track.correlation};
}

static void set_blocks(struct kept_track *kept, uint16_t blocks, uint16_t mix_ratio)
{
    if (kept && !kept->track.blocks) {
        kept->track.blocks = blocks;
        kept->track.mix_ratio = mix_ratio;
    }
}

/* An operator is described after its launch. */
static void see_basics(const struct node_basic_record *record)
{
    const struct launch *launch = &tracks.launches[record->info.head.thread % RECENT_THREADS];
    struct kept_track *kept = newest(launch->key);
    if (kept && kept->track.correlation == launch->correlation &&
        kept->track.thread == record->info.head.thread)
        set_blocks(kept, record->blocks, record->mix_ratio);
}

static void see_captured_op(const struct captured_op_record *record)
{
    struct task_track_record track = {.device = (uint16_t)record->device,
                                      .stream = (uint16_t)record->stream,
                                      .task = (uint16_t)record->task,
                                      .flip = (uint16_t)(record->task >> 16)};
    set_blocks(newest(task_key(track.device, reader_track_ids(&track))), record->blocks, record->mix_ratio);
}

static bool is_captured_op(const struct ring_entry *entry, const struct host_head *head)
{
    if (entry->aging || (entry->kind != RECORD_ADDITIONAL && entry->kind != RECORD_VARIABLE))
        return false;
    const struct definition *type = dictionary_find(DICTIONARY_TYPES, type_key(head->level, head->type));
    return type && strcmp(type->text, "capture_op_info") == 0;
}

void tracks_see(const struct ring_entry *entry, const void *record)
{
    const struct host_head *head = record;
    if (is_captured_op(entry, head))
        see_captured_op(record);
    if (entry->kind != RECORD_COMPACT)
        return;
    if (head->level == LEVEL_RUNTIME && head->type == TYPE_TASK_TRACK)
        see_track(record, !entry->aging);
    else if (head->level == LEVEL_RUNTIME && head->type == TYPE_STREAM_SPEC)
        tracks.has_expanded_ids = ((const struct stream_spec_record *)record)->expanded == 1;
    else if (head->level == LEVEL_NODE && head->type == NODE_TYPE_BASIC)
        see_basics(record);
}

/* The last that was stamped before the start; failing that, the first after it. */
struct kept_track *tracks_find(uint64_t key, uint64_t start_ns)
{
    struct kept_track *before = NULL, *after = NULL;
    for (struct kept_track *kept = newest(key); kept; kept = kept->older) {
        if (kept->wall_ns <= start_ns + CLOCK_SLACK_NS)
            before = before && before->wall_ns >= kept->wall_ns ? before : kept;
        else if (kept->track.is_replayed || kept->wall_ns <= start_ns + LATEST_STAMP_NS)
            after = after && after->wall_ns < kept->wall_ns ? after : kept;
    }
    return before && !(before->has_run && !before->track.is_replayed && after && !after->has_run) ? before
                                                                                                  : after;
}

struct kept_track *tracks_find_uncounted(uint64_t key)
{
    struct kept_track *oldest = NULL;
    for (struct kept_track *kept = newest(key); kept; kept = kept->older) {
        if (kept->has_run && kept->track.is_replayed)
            return oldest ? oldest : kept;
        if (kept->has_run && !kept->is_counted)
            oldest = kept;
    }
    return oldest;
}

void tracks_finish(struct kept_track *kept, bool awaits_counters)
{
    /* Those of earlier laps that have not run never will. */
    for (struct kept_track *older = kept->older, *next; older; older = next) {
        next = older->older;
        if (older->wall_ns <= kept->wall_ns && (shelf_of(older) != AWAITING_COUNTERS || older->is_counted))
            discard(older);
    }
    if (!kept->track.is_replayed && !(awaits_counters && kept->track.is_kernel)) {
        discard(kept);
        return;
    }
    unshelve(kept);
    kept->has_run = true;
    shelve(kept);
}

void tracks_forget(bool in_child)
{
    for (int shelf = 0; shelf < SHELVES && !in_child; shelf++)
        for (struct kept_track *kept = tracks.counts[shelf] ? TAILQ_FIRST(&tracks.shelves[shelf]) : NULL,
                               *next;
             kept; kept = next) {
            next = TAILQ_NEXT(kept, by_age);
            discard(kept);
        }
    if (!in_child)
        id_map_clear(&tracks.pages);
    memset(&tracks, 0, sizeof tracks);
}
