#include "mspti/correlation.h"

#include "collect/marks/marks.h"
#include "mspti/activity.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { IDS_AT_ONCE = 256, KINDS = MSPTI_EXTERNAL_CORRELATION_KIND_SIZE };
/* Linux's thread ids have 22 bits. */
enum { PAGE_THREADS = 256, PAGES = (1 << 22) / PAGE_THREADS };

/* The top of a stack. Its state is twice the number of changes so far, plus 1 if it is not empty. */
struct top {
    uint64_t state, id;
};

/* On lines of their own, since the thread writes one half and the poller the other. */
struct thread {
    _Alignas(64) uint64_t latest, launching;
    struct top told[KINDS];
    /* While nobody collects external ids there may be no ring, and the thread leaves its tops here. */
    _Alignas(64) struct {
        _Atomic uint64_t state, id;
    } left[KINDS];
    _Atomic uint64_t changes;
};

static struct thread *_Atomic pages[PAGES];

/* Null if memory has run out. */
static struct thread *thread_of(uint32_t id)
{
    struct thread *_Atomic *slot = &pages[id / PAGE_THREADS % PAGES];
    struct thread *page = atomic_load_explicit(slot, memory_order_acquire);
    if (!page) {
        struct thread *made = aligned_alloc(_Alignof(struct thread), PAGE_THREADS * sizeof *made);
        if (!made)
            return NULL;
        memset(made, 0, PAGE_THREADS * sizeof *made);
        if (atomic_compare_exchange_strong(slot, &page, made))
            page = made;
        else
            free(made);
    }
    return &page[id % PAGE_THREADS];
}

struct call_event {
    struct event_head head;
    uint64_t id; /* 0 for leaving. */
    bool launches;
};

struct external_event {
    struct event_head head;
    struct top top;
    uint32_t kind;
};

/* Callers */

static __attribute__((tls_model("initial-exec"))) _Thread_local uint64_t last_id;
static __attribute__((tls_model("initial-exec"))) _Thread_local struct stacks {
    uint32_t thread_id;
    struct thread *thread;
    struct stack {
        uint64_t *ids;
        size_t count, room;
    } of[KINDS];
} * stacks;

/* Threads take ids in blocks, so that they do not fight over the counter. */
uint64_t correlation_take_id(void)
{
    static _Atomic uint64_t taken;
    if (last_id % IDS_AT_ONCE == 0)
        last_id = atomic_fetch_add_explicit(&taken, IDS_AT_ONCE, memory_order_relaxed);
    return ++last_id;
}

void correlation_enter(uint64_t id, bool launches)
{
    struct call_event event = {{EVENT_CORRELATION, mark_thread()}, id, launches};
    reader_put(&event, sizeof event);
}

void correlation_leave(void)
{
    correlation_enter(0, true);
}

static void tell_top(uint32_t kind)
{
    const struct stack *stack = &stacks->of[kind];
    struct thread *thread = stacks->thread;
    uint64_t changes = atomic_load_explicit(&thread->changes, memory_order_relaxed) + 1;
    atomic_store_explicit(&thread->changes, changes, memory_order_relaxed);
    struct top top = {changes << 1 | (stack->count > 0), stack->count ? stack->ids[stack->count - 1] : 0};
    if (activity_is_on(MSPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION) && ring_current) {
        struct external_event event = {{EVENT_EXTERNAL, stacks->thread_id}, top, kind};
        if (reader_put(&event, sizeof event))
            return;
    }
    /* The poller may pair the state before this one with this id, so it is always one that was pushed. */
    if (stack->count)
        atomic_store_explicit(&thread->left[kind].id, top.id, memory_order_relaxed);
    atomic_store_explicit(&thread->left[kind].state, top.state, memory_order_release);
}

/* A later thread may get this one's id. */
static void at_thread_exit(void *own)
{
    for (uint32_t kind = 0; kind < KINDS; kind++) {
        struct stack left = stacks->of[kind];
        stacks->of[kind].count = 0;
        if (left.count)
            tell_top(kind);
        free(left.ids);
    }
    stacks = NULL;
    free(own);
}

/* The thread that forked keeps its stacks, under a new id. */
static void after_fork(void)
{
    for (size_t page = 0; page < PAGES; page++)
        if (pages[page])
            memset(pages[page], 0, PAGE_THREADS * sizeof(struct thread));
    if (!stacks)
        return;
    uint32_t id = (uint32_t)syscall(SYS_gettid);
    struct thread *thread = thread_of(id);
    if (!thread)
        return;
    stacks->thread_id = id;
    stacks->thread = thread;
    thread->changes = 1;
    for (uint32_t kind = 0; kind < KINDS; kind++)
        if (stacks->of[kind].count) {
            thread->left[kind].id = stacks->of[kind].ids[stacks->of[kind].count - 1];
            thread->left[kind].state = 1 << 1 | 1;
        }
}

static pthread_key_t exit_key;
static bool has_exit_key;

static void watch_threads(void)
{
    has_exit_key = pthread_key_create(&exit_key, at_thread_exit) == 0;
    pthread_atfork(NULL, NULL, after_fork);
}

static bool make_stacks(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_threads);
    struct thread *thread = thread_of(mark_thread());
    stacks = thread && has_exit_key ? calloc(1, sizeof *stacks) : NULL;
    if (!stacks)
        return false;
    stacks->thread_id = mark_thread();
    stacks->thread = thread;
    pthread_setspecific(exit_key, stacks);
    return true;
}

static bool is_kind(msptiExternalCorrelationKind kind)
{
    return kind != MSPTI_EXTERNAL_CORRELATION_KIND_INVALID && (uint32_t)kind < KINDS;
}

msptiResult msptiActivityPushExternalCorrelationId(msptiExternalCorrelationKind kind, uint64_t id)
{
    if (!is_kind(kind))
        return MSPTI_ERROR_INVALID_PARAMETER;
    if (!stacks && !make_stacks())
        return MSPTI_ERROR_INNER;
    struct stack *stack = &stacks->of[kind];
    if (stack->count == stack->room) {
        size_t room = 2 * stack->room + 8;
        uint64_t *ids = reallocarray(stack->ids, room, sizeof *ids);
        if (!ids)
            return MSPTI_ERROR_INNER;
        *stack = (struct stack){ids, stack->count, room};
    }
    stack->ids[stack->count++] = id;
    tell_top(kind);
    return MSPTI_SUCCESS;
}

msptiResult msptiActivityPopExternalCorrelationId(msptiExternalCorrelationKind kind, uint64_t *lastId)
{
    if (!is_kind(kind) || !lastId)
        return MSPTI_ERROR_INVALID_PARAMETER;
    if (!stacks || !stacks->of[kind].count)
        return MSPTI_ERROR_QUEUE_EMPTY;
    *lastId = stacks->of[kind].ids[--stacks->of[kind].count];
    tell_top(kind);
    return MSPTI_SUCCESS;
}

/* The poller */

static void begin(struct thread *thread, uint64_t id)
{
    thread->latest = id;
    if (!activity_is_on(MSPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION))
        return;
    for (uint32_t kind = 0; kind < KINDS; kind++) {
        struct top top = thread->told[kind];
        uint64_t state = atomic_load_explicit(&thread->left[kind].state, memory_order_acquire);
        if (state > top.state)
            top = (struct top){state, atomic_load_explicit(&thread->left[kind].id, memory_order_relaxed)};
        if (top.state & 1)
            activity_emit(&(msptiActivityExternalCorrelation){MSPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION, kind,
                                                              top.id, id});
    }
}

uint64_t correlation_new(uint32_t thread_id)
{
    struct thread *thread = thread_of(thread_id);
    if (!thread)
        return correlation_take_id();
    if (thread->launching)
        thread->latest = thread->launching;
    else
        begin(thread, correlation_take_id());
    thread->launching = 0;
    return thread->latest;
}

uint64_t correlation_latest(uint32_t thread_id)
{
    const struct thread *thread = thread_of(thread_id);
    return thread ? thread->latest : MSPTI_INVALID_CORRELATION_ID;
}

static void on_host(const struct ring_entry *entry, const void *record)
{
    const struct event_head *head = record;
    if (entry->kind != RECORD_EVENT || (head->type != EVENT_CORRELATION && head->type != EVENT_EXTERNAL))
        return;
    struct thread *thread = thread_of(head->thread);
    if (thread && head->type == EVENT_EXTERNAL) {
        const struct external_event *event = record;
        thread->told[event->kind] = event->top;
    } else if (thread) {
        const struct call_event *event = record;
        if (event->id)
            begin(thread, event->id);
        if (event->launches)
            thread->launching = event->id;
    }
}

const struct listener correlation_listener = {.on_host = on_host};
