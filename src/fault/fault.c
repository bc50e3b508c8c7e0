#include "fault/fault.h"

const char *class_name(enum fault_class class)
{
    static const char *const names[] = {"aicore", "aivec", "timeout", "aicpu",
                                        "oom",    "hccl",  "sdma",    "other"};
    return names[class];
}

const struct field *core_field(const struct core_error *core, const char *name)
{
    vec_each (field, &core->fields)
        if (strcmp(field->name, name) == 0)
            return field;
    return NULL;
}

void fault_free(struct fault *fault)
{
    vec_each (core, &fault->cores) {
        vec_free(&core->numbers);
        vec_free(&core->fields);
    }
    vec_free(&fault->cores);
    vec_free(&fault->kernel.tiling);
    vec_free(&fault->kernel.before);
    vec_free(&fault->kernel.after);
    vec_free(&fault->kernel.tensors);
    vec_free(&fault->kernel.files);
}

void faults_free(struct faults *faults)
{
    vec_each (fault, &faults->list)
        fault_free(fault);
    vec_free(&faults->list);
    findings_free(&faults->findings);
    arena_free(&faults->arena);
}
