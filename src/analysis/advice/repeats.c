/* Some of the vendor's rules see a symptom whose cause another rule names. */
#include "analysis/advice/advice.h"

enum relation {
    SAME_MATTER,    /* The cause says all that the symptom would, on whichever device. */
    SAME_TIME,      /* The causes on its device add up to most of the symptom's time. */
    SAME_OPERATORS, /* Likewise, counting a cause only if it has the symptom's first operator. */
};

static const struct {
    const char *symptom, *cause;
    enum relation relation;
} explanations[] = {
    {"task-waits", "host-bound", SAME_TIME},
    {"task-waits", "idle-gaps", SAME_TIME},
    {"task-waits", "needless-sync", SAME_TIME},
    {"transdata", "conversions", SAME_MATTER},
    {"few-blocks", "idle-cores", SAME_OPERATORS},
    {"low-cube-use", "scalar-bound", SAME_OPERATORS},
    {"low-vector-use", "scalar-bound", SAME_OPERATORS},
    {"ai-cpu-operators", "ai-cpu-fallback", SAME_MATTER},
    {"ai-cpu-int64", "ai-cpu-fallback", SAME_MATTER},
    {"ai-cpu-serial", "ai-cpu-fallback", SAME_MATTER},
};

static bool has_first_operator(const struct finding *cause, const struct finding *symptom)
{
    for (size_t i = 0; symptom->operator_count && i < cause->operator_count; i++)
        if (cause->operators[i] == symptom->operators[0])
            return true;
    return false;
}

static double explained_by(const struct finding *cause, const struct finding *symptom, enum relation relation)
{
    if (relation == SAME_MATTER)
        return symptom->saving_ns;
    bool applies =
        cause->device == symptom->device && (relation == SAME_TIME || has_first_operator(cause, symptom));
    return applies ? cause->saving_ns : 0;
}

bool is_worth_reading(const struct advice *advice, const struct finding *finding)
{
    double explained = 0;
    for (size_t i = 0; i < COUNT_OF(explanations); i++) {
        if (strcmp(finding->rule->id, explanations[i].symptom) != 0)
            continue;
        vec_each (other, &advice->findings)
            if (strcmp(other->rule->id, explanations[i].cause) == 0)
                explained += explained_by(other, finding, explanations[i].relation);
    }
    return !finding->is_by_design && explained < 2.0 / 3 * finding->saving_ns;
}
