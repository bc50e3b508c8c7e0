#include "cli/export.h"

#include "sinks/receipt.h"

#include <signal.h>
#include <stdio.h>

/* The status of this capture alone. */
static int export_capture(const struct export_options *options, const char *path, bool *is_unreadable)
{
    /* Below --dest, captures keep the places that they have below the input. */
    const char *below = path + MIN(strlen(options->input), strlen(path));
    char *root = options->dest ? formatted("%s%s%s", options->dest, *below && *below != '/' ? "/" : "", below)
                               : formatted("%s", path);
    struct findings findings = {0};
    struct capture capture;
    struct profile profile;
    struct catalog catalog;
    capture_open(&capture, path, &findings);
    profile_load(&profile, &capture, &findings);
    catalog_build(&catalog, &profile);
    struct export export = {&catalog, root, options->text, options->db, .findings = &findings};
    export_write(&export);
    print_summary(&export);
    *is_unreadable = export.is_unreadable;
    int status = export.outcome == OUTCOME_FAILED || (options->strict && findings.losses.count);
    export_free(&export);
    catalog_free(&catalog);
    profile_free(&profile);
    capture_close(&capture);
    findings_free(&findings);
    free(root);
    return status;
}

int command_export(const struct export_options *options)
{
    paths captures = {0};
    int error = find_captures(options->input, &captures);
    if (error)
        fprintf(stderr, "msprof: cannot read %s: %s\n", options->input, strerror(-error));
    else if (!captures.count)
        fprintf(
            stderr,
            "msprof: no capture is in or below %s. A capture is a directory that holds host/ or device_N/.\n",
            options->input);
    signal(SIGXFSZ, SIG_IGN); /* A file size limit is then an error like a full disk. */
    bool failed = false, exported = false;
    vec_each (path, &captures) {
        if (path != captures.items)
            putchar('\n');
        bool is_unreadable = false;
        int status = export_capture(options, *path, &is_unreadable);
        failed |= status && (options->strict || !is_unreadable);
        exported |= !status;
        free(*path);
    }
    vec_free(&captures);
    return failed || !exported;
}
