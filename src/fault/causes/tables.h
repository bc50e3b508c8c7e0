/* What the parts of src/fault/causes share. */
#pragma once

#include "fault/causes/causes.h"

enum unit { UNIT_BIU, UNIT_IFU, UNIT_SC, UNIT_SCALAR, UNIT_CUBE, UNIT_VECTOR, UNIT_MTE, UNIT_FIXP, UNIT_L1 };

struct meaning {
    enum unit unit;
    enum cause_kind kind;
    const char *text;
};

/* Null for a number that no chip defines. */
const struct meaning *bit_meaning(uint64_t bit);
const struct meaning *code_meaning(uint64_t code);

#define REASON_RAS "the device reported a hardware (RAS) event with it"
#define TRY_HEALTH "Run `asys health`, and keep the output of `asys collect` for the card's supplier."

enum { STATUS_MODEL_FAILED = 507011, STATUS_SUSPECT_REMOTE = 507057 };

struct status {
    int64_t acl, ret_code; /* The latter is 0 where there is none. */
    const char *text;
    enum verdict verdict;
    const char *advice;                                   /* Null where the fault's class says enough. */
    enum { STOP_UNSAID, STOP_EXCEPTION, STOP_TRAP } stop; /* How a core stopped. */
};

/* By the ACL status, else or if that only wraps it, by the task's return code. Null if neither is known. */
const struct status *status_of(const struct fault *fault);

/* What the core's registers add to a bit, or null. */
const char *register_detail(struct arena *arena, const struct core_error *core, uint64_t bit);

/* Whether the memory system handed the core data that it knew to be corrupt. */
bool read_poison(const struct core_error *core, uint64_t bit);

/* Sets the offset. `cause` is one of the core's, or null. */
void locate(struct diagnosis *diagnosis, enum core_family family, const struct core_error *core,
            const struct cause *cause);

/* Each sets the summary, the verdict, its reason and the advice. `leading` is the most telling cause, or
 * null. */
void judge_core_fault(struct diagnosis *diagnosis, const struct fault *fault, const struct cause *leading);
void judge_other_fault(struct diagnosis *diagnosis, const struct fault *fault);

static inline void advise(struct diagnosis *diagnosis, const char *advice)
{
    if (advice)
        vec_push(&diagnosis->advice, advice);
}
