#include "cli/export.h"

#include "sinks/receipt.h"

#include <errno.h>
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

static void say_none_found(const char *input)
{
    char *capture = capture_around(input);
    if (capture)
        print_line(stderr, "msprof: %s is only a part of a capture. Give the whole: --output=\"%s\"", input,
                   capture);
    else
        print_line(
            stderr,
            "msprof: no capture is in or below %s. A capture is a directory that holds host/ or device_N/.",
            input);
    free(capture);
}

/* False if some place could not be searched. */
static bool search(const char *input, paths *captures)
{
    paths closed = {0};
    int error = find_captures(input, captures, &closed);
    if (error)
        print_line(stderr, "msprof: cannot read %s: %s.%s", input, strerror(-error),
                   error == -ENOTDIR ? " Give the capture's directory, unpacked if it is an archive." : "");
    vec_each (place, &closed) {
        print_line(stderr, "msprof: cannot read %s. Any capture there is not exported.", *place);
        free(*place);
    }
    bool is_whole = !error && !closed.count;
    if (is_whole && !captures->count)
        say_none_found(input);
    vec_free(&closed);
    return is_whole;
}

int command_export(const struct export_options *options)
{
    signal(SIGXFSZ, SIG_IGN); /* A file size limit is then an error like a full disk. */
    signal(SIGPIPE, SIG_IGN); /* `| head` must not cost the later captures. */
    paths captures = {0};
    bool failed = !search(options->input, &captures) && options->strict, exported = false;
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
