/* msprof --export=on and --parse=on */
#include "cli/msprof/reading.h"
#include "cli/msprof/torch_npu.h"
#include "sinks/receipt.h"

enum job_result job_export(struct job *job)
{
    struct profile profile;
    struct catalog catalog;
    profile_load(&profile, &job->capture, &job->findings);
    char *refusal = narrow_profile(&profile, job->options->selection);
    if (refusal) {
        print_line(stderr, "msprof: %s is not exported: %s.", job->capture.title, refusal);
        free(refusal);
        profile_free(&profile);
        return JOB_FAILED;
    }
    catalog_build(&catalog, &profile);
    name_columns_for_torch_npu(&catalog, job->root);
    struct exporting export = {&catalog, job->root, job->options->outputs, profile.selection,
                               .findings = &job->findings};
    export_write(&export);
    print_summary(&export);
    enum job_result result = export.is_unreadable ? JOB_UNREADABLE : export.failure ? JOB_FAILED : JOB_DONE;
    export_free(&export);
    catalog_free(&catalog);
    profile_free(&profile);
    return result;
}

enum job_result job_parse(struct job *job)
{
    struct profile profile;
    profile_load(&profile, &job->capture, &job->findings);
    bool is_readable = has_records(&profile) || !job->findings.losses.count;
    print_check(&profile, &job->findings, is_readable);
    profile_free(&profile);
    return is_readable ? JOB_DONE : JOB_UNREADABLE;
}
