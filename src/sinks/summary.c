/* What a user sees when an export ends. */
#include "model/totals.h"
#include "sinks/receipt.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

enum { TOP_OPERATORS = 10, LONGEST_NAME = 100, MOST_LINES = 20 };

void print_line(FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *line = formatted_list(format, arguments);
    va_end(arguments);
    for (unsigned char *at = (unsigned char *)line; *at; at++) {
        bool is_c1 = at[0] == 0xC2 && at[1] >= 0x80 && at[1] < 0xA0;
        if (is_c1)
            at[1] = '?';
        if (is_c1 || *at < ' ' || *at == 0x7F)
            *at = '?';
    }
    fprintf(stream, "%s\n", line);
    free(line);
}

static bool by_type_or_name(const struct profile *profile, const struct work *work, name key[2])
{
    (void)profile;
    key[0] = work->op_type != NAME_NA ? work->op_type : work->op_name;
    return work->is_listed;
}

static void print_top_operators(const struct profile *profile)
{
    op_totals totals = total_ops(profile, NULL, by_type_or_name);
    double all = 0;
    vec_each (total, &totals)
        all += total->durations.total;
    if (totals.count)
        printf("\nTop operators by device time:\n%14s %7s %9s %12s  %s\n", "Total (us)", "Share", "Count",
               "Mean (us)", "Operator");
    for (size_t i = 0; i < MIN(totals.count, TOP_OPERATORS); i++) {
        const struct durations *d = &totals.items[i].durations;
        struct text title = name_text(profile, totals.items[i].key[0]);
        size_t shown = MIN(title.size, LONGEST_NAME);
        while ((title.data[shown] & 0xC0) == 0x80) /* Not within a character. */
            shown--;
        print_line(stdout, "%14.3f %6.1f%% %9" PRIu64 " %12.3f  %.*s%s", d->total / 1000,
                   all > 0 ? 100 * d->total / all : 0, d->count, d->total / 1000 / (double)d->count,
                   (int)shown, title.data, shown < title.size ? "..." : "");
    }
    vec_free(&totals);
}

static void print_losses(const struct export *export)
{
    const char *program = program_invocation_short_name, *capture = export->catalog->profile->capture->path;
    size_t count = export->findings->losses.count, shown = export->failure ? count : MIN(count, MOST_LINES);
    for (const struct loss *loss = export->findings->losses.items;
         shown && loss < export->findings->losses.items + shown; loss++) {
        char records[48] = "an unknown number of records";
        if (loss->records != UNKNOWN_COUNT)
            snprintf(records, sizeof records, "%" PRIu64 " record%s", loss->records,
                     loss->records == 1 ? "" : "s");
        print_line(stderr, "%s: %s/%s %s (%s). Effect: %s.", program, capture, loss->file, loss->cause,
                   records, loss->effect);
    }
    if (shown < count)
        print_line(stderr, "%s: export_report.json lists all %zu losses.", program, count);
    if (export->failure)
        print_line(stderr, "%s: %s was not exported: %s.", program, capture, export->failure);
}

void print_summary(const struct export *export)
{
    const struct profile *profile = export->catalog->profile;
    const struct findings *findings = export->findings;
    if (!export->failure) {
        print_line(stdout, "Exported %s%s", profile->capture->path,
                   profile->capture->simulated ? " (simulated device: the times are modelled, not measured)"
                                               : "");
        print_line(stdout, "Wrote to %s:", export->root);
        vec_each (file, &export->files)
            printf("  %-66s %10" PRIu64 " %s%s\n", file->name, file->rows,
                   text_ends(text_of(file->name), ".json") ? "event" : "row", file->rows == 1 ? "" : "s");
        printf("  " REPORT_DIRECTORY "/export_report.json\n");
        print_top_operators(profile);
        if (findings->absences.count || findings->notes.count || export->has_older)
            putchar('\n');
        vec_each (absence, &findings->absences)
            print_line(stdout, "No %s: %s.", absence->report, absence->reason);
        vec_each (note, &findings->notes)
            print_line(stdout, "Note: %s", *note);
        if (export->has_older)
            print_line(stdout, "Older exports remain in %s. This one's files end in %s.", export->root,
                       export->stamp);
    }
    fflush(stdout);
    print_losses(export);
}
