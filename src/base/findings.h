/* What a user must be told beside the results: data that is lost, reports that are absent, and notes.
 * A zeroed list is empty. One thread at a time may add to it. */
#pragma once

#include "base/vec.h"

#include <stdbool.h>

#define UNKNOWN_COUNT UINT64_MAX

struct loss {
    const char *file, *cause, *effect;
    uint64_t records; /* Or UNKNOWN_COUNT. */
    bool presumed;    /* There may never have been such records. */
};

struct absence {
    const char *report, *reason;
};

struct findings {
    struct arena arena;
    VEC(struct loss) losses;
    VEC(struct absence) absences;
    VEC(const char *) notes;
};

/* All text is copied. A loss of no records is none, so a caller may hand in any count. */
void add_loss(struct findings *findings, const char *file, uint64_t records, const char *effect,
              const char *cause, ...) PRINTF_LIKE(5);
void add_absence(struct findings *findings, const char *report, const char *reason);
void add_note(struct findings *findings, const char *format, ...) PRINTF_LIKE(2);

/* Appends `from` and frees it. */
void findings_take(struct findings *findings, struct findings *from);
void findings_free(struct findings *findings);

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}
