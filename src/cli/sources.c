#include "cli/sources.h"

#include "base/print.h"

#include <errno.h>

char *source_below(const struct sources *sources, const char *top, const char *path)
{
    const char *below = path + MIN(strlen(sources->top), strlen(path));
    return formatted("%s%s%s", top, *below && *below != '/' ? "/" : "", below);
}

void say_none_found(const struct sources *sources, const char *flag)
{
    const char *program = program_invocation_short_name;
    char *capture = sources->is_archive ? NULL : capture_around(sources->top);
    if (capture)
        print_line(stderr, "%s: %s is only a part of a capture. Give the whole: %s\"%s\"", program,
                   sources->shown, flag, capture);
    else
        print_line(
            stderr,
            "%s: no capture is in or below %s. A capture is a directory that holds host/ or device_N/.",
            program, sources->shown);
    free(capture);
}

bool sources_open(struct sources *sources, const char *path, const char *place)
{
    *sources = (struct sources){.shown = path, .top = path, .is_archive = may_be_archive(path)};
    if (sources->is_archive) {
        if (!archive_unpack(&sources->unpacked, path, place))
            return false;
        sources->top = sources->unpacked.top;
    }
    return true;
}

void sources_find(struct sources *sources, const char *path, const char *place, const char *flag)
{
    const char *program = program_invocation_short_name;
    if (!sources_open(sources, path, place))
        return;
    struct search *search = &sources->search;
    int error = find_captures(sources->top, search);
    if (error)
        print_line(stderr, "%s: cannot read %s: %s.", program, path, strerror(-error));
    vec_each (closed, &search->closed)
        print_line(stderr, "%s: cannot read %s. Any capture there is left out.", program, *closed);
    vec_each (old, &search->too_old) {
        char *title = source_below(sources, path, *old);
        print_line(stderr,
                   "%s: %s is a JOB* capture, in the format from before 2023, which cannot be read. "
                   "Export it with the CANN release that made it.",
                   program, title);
        free(title);
    }
    sources->is_whole = !error && !search->closed.count && !search->too_old.count;
    if (flag && sources->is_whole && !search->captures.count)
        say_none_found(sources, flag);
}

void sources_close(struct sources *sources, bool failed)
{
    search_free(&sources->search);
    if (!sources->is_archive)
        return;
    if (sources->unpacked.fault && failed)
        print_line(stderr, "%s: %s %s.", program_invocation_short_name, sources->shown,
                   sources->unpacked.fault);
    archive_remove(&sources->unpacked);
}

void source_begin(struct source *source, const struct sources *sources, const char *path)
{
    *source = (struct source){sources, path, .title = source_below(sources, sources->shown, path)};
    likeness_make(&source->likeness, path);
}

void add_archive_fault(const struct sources *sources, struct findings *findings)
{
    if (sources->unpacked.fault)
        add_loss(findings, ".", UNKNOWN_COUNT, "files of the capture may be missing",
                 "came out of %s, which %s", sources->shown, sources->unpacked.fault);
}

void source_open(const struct source *source, struct capture *capture, struct findings *findings)
{
    capture_open(capture, source->likeness.path ? source->likeness.path : source->path, findings);
    capture->title = source->title;
    add_archive_fault(source->sources, findings);
}

void source_end(struct source *source)
{
    likeness_remove(&source->likeness);
    free(source->title);
}
