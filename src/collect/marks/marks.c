#include "collect/marks/marks.h"

#include "collect/clock.h"
#include "collect/marks/pace.h"
#include "collect/ring.h"
#include "collect/runtime.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { IDS_AT_ONCE = 64, EARLY_ROOM = 1 << 20 };

static_assert(sizeof(struct ring_entry) + sizeof(struct mark_event) + MARK_TEXT_LIMIT <=
                  sizeof((struct ring_block *)0)->data,
              "fits a block");

_Atomic enum marks_state marks_state;
atomic_bool marks_for_mspti;
static atomic_bool is_awaited;
static _Atomic enum marks_state without_capture = MARKS_BEFORE_CAPTURE;

static __attribute__((tls_model("initial-exec"))) _Thread_local struct {
    uint32_t id;
    uint64_t last_mark;
} this_thread;

/* A program's outermost range often starts before it opens a device, when there are no rings yet. */
static struct {
    pthread_mutex_t lock;
    size_t used;
    uint64_t dropped;
    _Alignas(8) unsigned char entries[EARLY_ROOM];
} early = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void after_fork(void)
{
    this_thread.id = 0;
    marks_state = without_capture;
    early.used = early.dropped = 0;
    pthread_mutex_init(&early.lock, NULL);
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, after_fork);
}

/* Threads take ids in blocks, so that they do not fight over the counter. */
uint64_t mark_new_id(void)
{
    static _Atomic uint64_t taken;
    if (this_thread.last_mark % IDS_AT_ONCE == 0)
        this_thread.last_mark =
            atomic_fetch_add_explicit(&taken, IDS_AT_ONCE, memory_order_relaxed) % MARK_ID_LIMIT;
    return ++this_thread.last_mark;
}

uint32_t mark_thread(void)
{
    if (!this_thread.id)
        this_thread.id = (uint32_t)syscall(SYS_gettid);
    return this_thread.id;
}

bool mark_put_point(uint64_t id, uint16_t tag, void *stream)
{
    typedef int32_t trace_function(uint64_t index, uint64_t model, uint16_t tag, void *stream);
    static trace_function *_Atomic trace;
    if (!trace)
        trace = runtime_function("rtProfilerTraceEx");
    return trace && trace(id, UINT32_MAX, tag, stream) == 0;
}

static inline void fill(unsigned char *room, const struct mark_event *event, const char *text, size_t length)
{
    memcpy(room, event, sizeof *event);
    if (length)
        memcpy(room + sizeof *event, text, length);
}

/* False if a capture has started meanwhile. */
static __attribute__((noinline)) bool keep_early(const struct mark_event *event, const char *text,
                                                 size_t length)
{
    struct ring_entry entry = {.size = (uint32_t)(sizeof *event + length)};
    pthread_mutex_lock(&early.lock);
    bool is_early = marks_state == MARKS_BEFORE_CAPTURE;
    if (is_early && early.used + ring_entry_span(entry.size) > EARLY_ROOM) {
        early.dropped++;
    } else if (is_early) {
        memcpy(early.entries + early.used, &entry, sizeof entry);
        struct mark_event copy = *event;
        copy.for_mspti = false; /* That reader gets it at once. */
        fill(early.entries + early.used + sizeof entry, &copy, text, length);
        early.used += ring_entry_span(entry.size);
    }
    pthread_mutex_unlock(&early.lock);
    return is_early;
}

bool mark_put(struct mark_event *event, const char *text, size_t length, void *stream)
{
    event->thread = mark_thread();
    event->time = host_clock_now();
    event->is_cut = length > MARK_TEXT_LIMIT;
    length = event->is_cut ? MARK_TEXT_LIMIT : length;
    if (!event->skips_capture &&
        ((atomic_load_explicit(&marks_state, memory_order_acquire) == MARKS_BEFORE_CAPTURE &&
          keep_early(event, text, length)) ||
         !marks_wanted()))
        event->skips_capture = true;
    struct ring_pool *pool = atomic_load_explicit(&ring_current, memory_order_acquire);
    if (!pool || (event->skips_capture && !event->for_mspti))
        return true;
    /* The runtime reports into this thread's ring, so it goes first. */
    event->on_stream =
        stream && mark_put_point(event->id, event->phase == PHASE_WHOLE ? POINT_MARK : POINT_RANGE, stream);
    unsigned char *room = ring_claim(pool, RECORD_MARK, true, (uint32_t)(sizeof *event + length));
    if (!room)
        return false;
    fill(room, event, text, length);
    ring_publish();
    if (event->for_mspti && room == ring_writer.block->data + sizeof(struct ring_entry))
        marks_keep_pace(pool);
    return event->on_stream || !stream;
}

void marks_start(bool wanted, const char *list, bool only_those, struct ledger *ledger)
{
    mark_domains_choose(list, only_those);
    pthread_mutex_lock(&early.lock);
    for (size_t at = 0; wanted && at < early.used;) {
        const struct ring_entry *entry = (const void *)(early.entries + at);
        const struct mark_event *event = (const void *)(entry + 1);
        if (!event->domain || event->domain->is_chosen)
            ring_put(RECORD_MARK, true, event, entry->size);
        at += ring_entry_span(entry->size);
    }
    if (wanted && early.dropped)
        ledger_drop(ledger, record_kind_names[RECORD_MARK],
                    "more than 1 MiB of marks came before a device was opened", early.dropped);
    early.used = early.dropped = 0;
    marks_state = wanted ? MARKS_WANTED : MARKS_UNWANTED;
    pthread_mutex_unlock(&early.lock);
}

void marks_forget(void)
{
    pthread_mutex_lock(&early.lock);
    early.used = early.dropped = 0;
    pthread_mutex_unlock(&early.lock);
}

void marks_expect_no_capture(void)
{
    without_capture = MARKS_UNWANTED;
    if (!is_awaited)
        atomic_compare_exchange_strong(&marks_state, &(enum marks_state){MARKS_BEFORE_CAPTURE},
                                       MARKS_UNWANTED);
}

void marks_await_capture(void)
{
    is_awaited = true;
    marks_state = MARKS_BEFORE_CAPTURE;
}

void marks_stop(void)
{
    is_awaited = false;
    marks_state = without_capture;
}
