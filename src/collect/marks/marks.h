/* Records the application's marks. Each call leaves one event in its thread's ring and remembers nothing, so
 * it needs no lock. A ring's readers pair the ends of ranges and give the events their own form. */
#pragma once

#include "collect/ledger.h"
#include "collect/marks/domains.h"
#include "format/mark_records.h"

#include <stddef.h>

enum mark_phase { PHASE_WHOLE, PHASE_START, PHASE_END };

/* A ring entry of the kind RECORD_MARK. Its text follows, without a null. */
struct mark_event {
    uint64_t time;
    uint64_t id;                      /* Shared by the ends of a range, which two threads may report. */
    const struct mark_domain *domain; /* Null for a stamp. */
    uint32_t thread;
    uint32_t category;
    int32_t payload_type;
    uint8_t kind;  /* enum mark_kind */
    uint8_t phase; /* enum mark_phase */
    bool on_stream, is_cut : 1;
    bool skips_capture : 1, for_mspti : 1;
};

enum { MARK_TEXT_LIMIT = 65000 };

/* Until a capture starts, marks are kept for it. The list is as for mark_domains_choose(). */
void marks_start(bool wanted, const char *list, bool only_those, struct ledger *ledger);
void marks_stop(void);
/* Drops the marks that were kept for the next capture. */
void marks_forget(void);

/* Keeps no marks while there is no capture. For a process that has no reason to expect one. */
void marks_expect_no_capture(void);
/* A capture will start when a device opens, so marks are kept for it in any case. */
void marks_await_capture(void);

/* These are read in place, so that a mark which nobody wants costs no call. */
enum marks_state { MARKS_BEFORE_CAPTURE, MARKS_WANTED, MARKS_UNWANTED };
extern __attribute__((visibility("hidden"))) _Atomic enum marks_state marks_state;
extern __attribute__((visibility("hidden"))) atomic_bool marks_for_mspti;

/* False while a capture is made without marks, or none is expected. */
static inline bool marks_wanted(void)
{
    return atomic_load_explicit(&marks_state, memory_order_relaxed) != MARKS_UNWANTED;
}

/* Never 0. They come round again after the limit, which leaves room for the bits of hidden.h. */
#define MARK_ID_LIMIT (MARK_ID_UNCAPTURED / 8)
uint64_t mark_new_id(void);
uint32_t mark_thread(void);

/* Fills in the thread and the time. With a stream, the device records when it gets there too.
 * False if the mark, or its point on the stream, is lost. */
bool mark_put(struct mark_event *event, const char *text, size_t length, void *stream);

/* Has the runtime queue a point, outside any model, which comes back in ts_track. */
bool mark_put_point(uint64_t id, uint16_t tag, void *stream);
