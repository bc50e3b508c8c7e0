/* Some of the vendor's rules see a symptom whose cause another rule names. */
#include "analysis/advice/advice.h"

static const struct {
    const char *symptom, *cause;
} explanations[] = {
    {"task-waits", "host-bound"},         {"task-waits", "idle-gaps"},
    {"task-waits", "needless-sync"},      {"transdata", "conversions"},
    {"few-blocks", "idle-cores"},         {"ai-cpu-operators", "ai-cpu-fallback"},
    {"ai-cpu-serial", "ai-cpu-fallback"},
};

bool is_repeat(const struct advice *advice, const struct finding *finding)
{
    double explained = 0;
    for (size_t i = 0; i < COUNT_OF(explanations); i++) {
        if (strcmp(finding->rule->id, explanations[i].symptom) != 0)
            continue;
        vec_each (other, &advice->findings)
            if (other->device == finding->device && strcmp(other->rule->id, explanations[i].cause) == 0)
                explained += other->saving_ns;
    }
    return explained >= 0.9 * finding->saving_ns;
}
