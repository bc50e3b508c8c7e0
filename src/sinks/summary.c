/* What a user sees when an export ends. */
#include "base/utf8.h"
#include "model/totals.h"
#include "sinks/advice.h"
#include "sinks/receipt.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

enum { TOP_OPERATORS = 10, LONGEST_NAME = 100, MOST_LINES = 20 };

static bool by_type_or_name(const struct profile *profile, const struct work *work, name key[3])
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
        size_t shown = utf8_front(title, LONGEST_NAME).size;
        print_line(stdout, "%14.3f %6.1f%% %9" PRIu64 " %12.3f  %.*s%s", d->total / 1000,
                   all > 0 ? 100 * d->total / all : 0, d->count, d->total / 1000 / (double)d->count,
                   (int)shown, title.data, shown < title.size ? "..." : "");
    }
    vec_free(&totals);
}

void print_loss(const char *title, const char *file, const struct loss *loss)
{
    char records[48] = "an unknown number of records";
    if (loss->records != UNKNOWN_COUNT)
        snprintf(records, sizeof records, "%" PRIu64 " record%s", loss->records, plural(loss->records));
    print_line(stderr, "%s: %s%s%s %s (%s). Effect: %s.", program_invocation_short_name, title,
               file ? "/" : "", file ? file : "", loss->cause, records, loss->effect);
}

void print_losses(const struct capture *capture, const struct findings *findings, bool all)
{
    const char *program = program_invocation_short_name;
    size_t count = findings->losses.count, shown = all ? count : MIN(count, MOST_LINES);
    flush_answer();
    for (size_t i = 0; i < shown; i++)
        print_loss(capture->title, findings->losses.items[i].file, &findings->losses.items[i]);
    if (shown < count)
        print_line(stderr, "%s: export_report.json lists all %zu losses.", program, count);
}

void print_heading(const char *action, const struct capture *capture)
{
    print_line(stdout, "%s %s%s", action, capture->title,
               capture->simulated ? " (simulated device: the times are modelled, not measured)" : "");
}

static void print_notes(const struct findings *findings)
{
    vec_each (note, &findings->notes)
        print_line(stdout, "Note: %s", *note);
}

void print_summary(const struct exporting *export)
{
    const struct profile *profile = export->catalog->profile;
    const struct findings *findings = export->findings;
    if (export->failure) {
        print_losses(profile->capture, findings, true);
        print_line(stderr, "%s: %s was not exported: %s.", program_invocation_short_name,
                   profile->capture->title, export->failure);
        return;
    }
    print_heading("Exported", profile->capture);
    vec_each (side, &profile->capture->devices)
        if (json_object_get(side_device_info(side), "logical_id"))
            printf("Device %d is logical device %" PRId64 " of the application, and physical device %" PRId64
                   ".\n",
                   side->device, meta_integer(side_device_info(side), "logical_id", -1),
                   meta_integer(side_device_info(side), "physical_id", -1));
    print_line(stdout, "Wrote to %s:", export->root);
    vec_each (file, &export->files)
        printf("  %-66s %10" PRIu64 " %s%s\n", file->name, file->rows, file->is_timeline ? "event" : "row",
               plural(file->rows));
    vec_each (title, &export->advice_files)
        print_line(stdout, "  %s", *title);
    printf("  " REPORT_DIRECTORY "/export_report.json\n");
    print_top_operators(profile);
    if (count_operators(profile)) {
        struct sheet sheet = sheet_open(stdout, false);
        putchar('\n');
        print_advice(&sheet, profile, &export->advice, SIZE_MAX);
    }
    if (findings->absences.count || findings->notes.count || export->has_older)
        putchar('\n');
    vec_each (absence, &findings->absences)
        print_line(stdout, "No %s: %s.", absence->report, absence->reason);
    print_notes(findings);
    if (export->has_older)
        print_line(stdout, "Older exports remain in %s. This one's files end in %s.", export->root,
                   export->stamp);
    print_losses(profile->capture, findings, false);
}

void print_check(const struct profile *profile, const struct findings *findings, bool is_readable)
{
    print_heading("Checked", profile->capture);
    printf("  host: %zu API call%s\n", profile->calls.count, plural(profile->calls.count));
    vec_each (device, &profile->devices)
        print_line(stdout, "  %s: %s, %zu task%s, %" PRIu64 " of them in op_summary", device->side->name,
                   device->chip->product, device->tasks.count, plural(device->tasks.count),
                   device->operators);
    print_notes(findings);
    if (is_readable)
        puts(findings->losses.count ? "Some records are lost. --export=on exports the rest."
                                    : "It is sound. --export=on exports it.");
    print_losses(profile->capture, findings, true);
    if (!is_readable)
        print_line(stderr, "%s: none of the records of %s can be read.", program_invocation_short_name,
                   profile->capture->title);
}
