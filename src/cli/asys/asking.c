#include "cli/asys/asking.h"

#include "base/print.h"

#include <errno.h>
#include <inttypes.h>

int read_command(const struct flag_group *group, const char *usage, int argc, char **argv)
{
    char **rest = flags_read_anywhere(group, 1, argc, argv);
    if (!rest || (*rest && !refuse("%s is no option", *rest)))
        return EXIT_USAGE;
    if (!group->given[group->count - 1])
        return GO_ON;
    fputs(usage, stdout);
    flags_print(stdout, group);
    return 0;
}

int tell_findings(struct findings *findings)
{
    const char *name = program_invocation_short_name;
    if (fflush(stdout) != 0 || ferror(stdout))
        add_absence(findings, "the output", strerror(errno));
    vec_each (note, &findings->notes)
        print_line(stderr, "%s: %s", name, *note);
    vec_each (absence, &findings->absences)
        print_line(stderr, "%s: cannot give %s: %s", name, absence->report, absence->reason);
    vec_each (loss, &findings->losses)
        if (loss->records == UNKNOWN_COUNT)
            print_line(stderr, "%s: %s: %s; %s", name, loss->file, loss->cause, loss->effect);
        else
            print_line(stderr, "%s: %s: %" PRIu64 " message%s lost: %s", name, loss->file, loss->records,
                       plural(loss->records), loss->cause);
    int status = findings->losses.count || findings->absences.count;
    findings_free(findings);
    return status;
}

int tell_machine(enum machine_subject subject, const struct flag *flag, const char *given, int otherwise)
{
    uint64_t device = 0;
    if (!flag_number(flag, given, 0, DEVICE_LIMIT - 1, &device))
        return EXIT_USAGE;
    struct findings findings = {0};
    machine_print(stdout, subject, given ? (int)device : otherwise, &findings);
    return tell_findings(&findings);
}
