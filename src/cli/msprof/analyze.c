/* msprof --analyze=on */
#include "base/progress.h"
#include "cli/msprof/reading.h"
#include "sinks/analysis.h"
#include "sinks/receipt.h"

static enum job_result write_files(const struct job *job, const struct profile *profile,
                                   const struct analysis *analysis)
{
    const struct reading_options *options = job->options;
    struct analysis_choice choice = {options->rules & RULE_COMMUNICATION, options->rules & RULE_MATRIX,
                                     options->outputs.text};
    file_names written = {0};
    char *failure = write_analysis(profile, analysis, choice, job->root, &written);
    if (failure)
        print_line(stderr, "msprof: cannot write to %s/analyze: %s. Give another place with --dest.",
                   job->root, failure);
    else
        print_line(stdout, "  %zu communication operator%s, in %s:", analysis->ops.count,
                   plural(analysis->ops.count), job->root);
    vec_each (title, &written) {
        if (!failure)
            print_line(stdout, "    %s", *title);
        free(*title);
    }
    vec_free(&written);
    enum job_result result = failure ? JOB_FAILED : JOB_DONE;
    free(failure);
    return result;
}

enum job_result job_analyze(struct job *job)
{
    struct profile profile;
    profile_load(&profile, &job->capture, &job->findings);
    progress_end();
    struct analysis analysis = analyze_communication(&profile, NULL);
    print_heading("Analysed", &job->capture);
    enum job_result result = has_records(&profile) || !job->findings.losses.count ? JOB_DONE : JOB_UNREADABLE;
    if (result == JOB_UNREADABLE)
        print_line(stderr, "msprof: none of the records of %s can be read.", job->capture.title);
    else if (!analysis.ops.count)
        print_line(stdout, "  It holds no communication, so there is nothing to analyse.");
    else if (!profile.detailed)
        print_line(stdout, "  Level 0 records no sizes or links, so there is nothing to analyse. "
                           "Collect with --task-time=l1.");
    else
        result = write_files(job, &profile, &analysis);
    print_losses(&job->capture, &job->findings, false);
    analysis_free(&analysis);
    profile_free(&profile);
    return result;
}
