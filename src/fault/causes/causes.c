#include "base/sort.h"
#include "fault/causes/tables.h"

#include <inttypes.h>

DEFINE_SORT(sort_causes, struct cause, a->bit != b->bit ? a->bit < b->bit : a->code < b->code)

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {"undecided", "software", "hardware"};
    return names[verdict];
}

static struct cause new_cause(struct arena *arena, const struct core_error *core, int64_t bit, int64_t code)
{
    static const char *const units[] = {"BIU", "IFU", "SC", "scalar", "cube", "vector", "MTE", "FIXP", "L1"};
    const struct meaning *meaning = bit != UNSAID ? bit_meaning(bit) : code_meaning(code);
    if (!meaning)
        return (struct cause){bit, code, CAUSE_UNKNOWN, .text = "an error that Cairn's tables do not have",
                              .detail = core->text};
    return (struct cause){bit,           code,
                          meaning->kind, units[meaning->unit],
                          meaning->text, .detail = bit != UNSAID ? register_detail(arena, core, bit) : NULL};
}

static void add_cause(struct diagnosis *diagnosis, const struct fault *fault, uint32_t position, int64_t bit,
                      int64_t code)
{
    struct cause *cause = NULL;
    vec_each (known, &diagnosis->causes)
        if (known->bit == bit && known->code == code)
            cause = known;
    if (!cause) {
        vec_push(&diagnosis->causes, new_cause(&diagnosis->arena, &fault->cores.items[position], bit, code));
        cause = vec_last(&diagnosis->causes);
    }
    if (!cause->cores.count || *vec_last(&cause->cores) != position)
        vec_push(&cause->cores, position);
}

/* The third word is two registers, and the second's bits are numbered straight after the first's 17. */
static int64_t bit_number(unsigned word, unsigned bit)
{
    return word == 2 && bit >= 32 ? 145 + bit - 32 : word * 64 + bit;
}

static void decode(struct diagnosis *diagnosis, const struct fault *fault)
{
    for (uint32_t position = 0; position < fault->cores.count; position++) {
        const struct core_error *core = &fault->cores.items[position];
        for (unsigned word = 0; word < COUNT_OF(core->words); word++)
            for (uint64_t rest = core->words[word]; rest; rest &= rest - 1)
                add_cause(diagnosis, fault, position, bit_number(word, __builtin_ctzll(rest)), UNSAID);
        vec_each (code, &core->numbers)
            add_cause(diagnosis, fault, position, UNSAID, *code);
    }
    if (diagnosis->causes.count)
        sort_causes(diagnosis->causes.items, diagnosis->causes.count, NULL);
}

static const char *title_of(const struct fault *fault)
{
    static const char *const titles[] = {
        [FAULT_AICORE] = "AI Core Error",
        [FAULT_AIVEC] = "AI Core Error on a vector core",
        [FAULT_TIMEOUT] = "AI Core timeout",
        [FAULT_AICPU] = "AI CPU failure, not an AI Core Error",
        [FAULT_OOM] = "Out of memory, not an AI Core Error",
        [FAULT_HCCL] = "HCCL failure, not an AI Core Error",
        [FAULT_SDMA] = "Copy engine (SDMA) failure, not an AI Core Error",
        [FAULT_OTHER] = "Not an AI Core Error, as far as this text shows",
    };
    return titles[fault->class];
}

static const char *status_text(struct arena *arena, const struct fault *fault)
{
    const struct status *status = status_of(fault);
    const char *text = "";
    if (fault->status != UNSAID)
        text = arena_text(arena, "%" PRId64, fault->status);
    if (fault->ret_code != UNSAID)
        text =
            arena_text(arena, "%s%sretCode 0x%" PRIx64, text, *text ? ", " : "", (uint64_t)fault->ret_code);
    return status ? arena_text(arena, "%s (%s)", status->text, text) : *text ? text : NULL;
}

void diagnose(const struct fault *fault, struct diagnosis *diagnosis)
{
    *diagnosis = (struct diagnosis){.title = title_of(fault), .offset = UNSAID};
    diagnosis->status = status_text(&diagnosis->arena, fault);
    if (!is_core_fault(fault)) {
        judge_other_fault(diagnosis, fault);
        return;
    }
    decode(diagnosis, fault);
    const struct cause *leading = NULL;
    vec_each (cause, &diagnosis->causes)
        if (!leading || cause->kind < leading->kind)
            leading = cause;
    if (fault->cores.count)
        locate(diagnosis, fault->family, &fault->cores.items[leading ? leading->cores.items[0] : 0], leading);
    if (fault->logged_offset != UNSAID) {
        diagnosis->offset = fault->logged_offset;
        diagnosis->is_offset_exact =
            leading || !fault->cores.count; /* Without a cause it too has only `current`. */
    }
    judge_core_fault(diagnosis, fault, leading);
}

void diagnosis_free(struct diagnosis *diagnosis)
{
    vec_each (cause, &diagnosis->causes)
        vec_free(&cause->cores);
    vec_free(&diagnosis->causes);
    vec_free(&diagnosis->advice);
    arena_free(&diagnosis->arena);
}
