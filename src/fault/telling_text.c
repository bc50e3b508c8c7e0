#include "base/print.h"
#include "fault/telling.h"
#include "fault/telling_parts.h"

#include <inttypes.h>
#include <sys/ioctl.h>

enum { LABEL_WIDTH = 12, MOST_LISTED = 20, NARROWEST = 40, WIDEST = 120 };

struct page {
    FILE *out;
    size_t width; /* Of the terminal. In a file or a pipe, a sentence stays on its line for grep. */
    struct arena arena;
};

/* `lead` stands before the first line, and the others are indented as far. Words are never cut. */
static void paragraph(const struct page *page, const char *lead, const char *text)
{
    size_t indent = strlen(lead), room = page->width - indent;
    for (size_t left = text ? strlen(text) : 0; left; lead = "") {
        size_t size = left;
        if (left > room) {
            const char *space = memrchr(text, ' ', room + 1);
            size = space ? (size_t)(space - text) : strcspn(text, " ");
        }
        print_line(page->out, "%-*s%.*s", (int)indent, lead, (int)size, text);
        size += strspn(text + size, " ");
        text += size;
        left -= size;
    }
}

static void row(struct page *page, const char *label, const char *text)
{
    if (text)
        paragraph(page, arena_text(&page->arena, "  %-*s", LABEL_WIDTH - 2, label), text);
}

static void heading(const struct page *page, const char *text)
{
    fputc('\n', page->out);
    paragraph(page, "", text);
}

static void tell_kernel(struct page *page, const struct fault *fault, const struct diagnosis *diagnosis)
{
    const struct faulting_kernel *kernel = &fault->kernel;
    bool is_core = is_core_fault(fault);
    if (is_core)
        row(page, "Kernel", kernel->name ? kernel->name : "not named in this text");
    else
        row(page, "Operator", kernel->name);
    if (kernel->binary && (!kernel->name || strcmp(kernel->binary, kernel->name) != 0))
        row(page, "Binary", kernel->binary);
    if (fault->blamed && (is_core || fault->class == FAULT_SDMA || fault->class == FAULT_AICPU))
        row(page, "",
            arena_text(&page->arena, "(%s is only the call that noticed the error)", fault->blamed));
    else
        row(page, "Call", fault->blamed);
    if (diagnosis->offset != UNSAID)
        row(page, "Offset",
            arena_text(&page->arena, "0x%" PRIx64 " %s", (uint64_t)diagnosis->offset,
                       diagnosis->is_offset_exact ? "in the kernel" : "in the kernel, or a little before"));
}

static const char *number_text(struct arena *arena, const struct cause *cause)
{
    return cause->bit != UNSAID ? arena_text(arena, "bit %" PRId64, cause->bit)
                                : arena_text(arena, "code %" PRId64, cause->code);
}

static void tell_causes(struct page *page, const struct fault *fault, const struct diagnosis *diagnosis)
{
    struct arena *arena = &page->arena;
    vec_each (cause, &diagnosis->causes) {
        const char *text = joined(arena, number_text(arena, cause), ": ", cause->text);
        if (cause->cores.count < fault->cores.count)
            text = joined(arena, text, ", on ", cores_text(arena, fault, cause));
        row(page, cause == diagnosis->causes.items ? "Cause" : "", text);
        if (cause->detail)
            row(page, "", arena_text(arena, "(%s)", cause->detail));
    }
    row(page, "Assertion", fault->assertion);
    row(page, "Hardware", fault->hardware);
    if (!is_core_fault(fault))
        row(page, "Message", fault->message);
    const char *code = fault->error_code ? arena_text(arena, "error code %s", fault->error_code) : NULL;
    row(page, "Status", joined(arena, diagnosis->status, ", ", code));
}

static const char *source_text(struct arena *arena, const struct fault *fault)
{
    const char *text =
        fault->file && fault->line ? arena_text(arena, "%s:%" PRIu64, fault->file, fault->line) : fault->file;
    if (fault->pid != UNSAID)
        text = joined(arena, text, ", ", arena_text(arena, "process %" PRId64, fault->pid));
    if (fault->repeats)
        text =
            joined(arena, text, ", ",
                   arena_text(arena, "repeated %" PRIu64 " time%s", fault->repeats, plural(fault->repeats)));
    return text;
}

static void tell_first(struct page *page, const struct fault *fault, size_t count)
{
    static const char *const verdicts[] = {"Software or hardware is undecided", "This looks like software",
                                           "This looks like hardware"};
    struct arena *arena = &page->arena;
    struct diagnosis diagnosis;
    diagnose(fault, &diagnosis);
    if (count > 1)
        fprintf(page->out, "The first of %zu faults\n\n", count);
    paragraph(page, "", arena_text(arena, "%s: %s.", diagnosis.title, diagnosis.summary));
    paragraph(page, "", arena_text(arena, "%s: %s.", verdicts[diagnosis.verdict], diagnosis.reason));
    fputc('\n', page->out);
    tell_kernel(page, fault, &diagnosis);
    tell_causes(page, fault, &diagnosis);
    row(page, "Where", joined(arena, place_text(arena, fault), ", ", cores_text(arena, fault, NULL)));
    row(page, "When", fault->time);
    row(page, "Log", source_text(arena, fault));
    row(page, "Dump", fault->kernel.dump);
    heading(page, "What to try");
    for (size_t i = 0; i < diagnosis.advice.count; i++)
        paragraph(page, arena_text(arena, "  %zu. ", i + 1), diagnosis.advice.items[i]);
    diagnosis_free(&diagnosis);
}

static void tell_briefly(struct page *page, const struct fault *fault)
{
    struct arena *arena = &page->arena;
    struct diagnosis diagnosis;
    diagnose(fault, &diagnosis);
    const char *listed = NULL, *text = joined(arena, diagnosis.title, ": ", diagnosis.summary);
    vec_each (cause, &diagnosis.causes)
        listed = joined(arena, listed, ", ", number_text(arena, cause));
    paragraph(page, "  - ", listed ? arena_text(arena, "%s (%s)", text, listed) : text);
    const char *place = joined(arena, place_text(arena, fault), ", ", cores_text(arena, fault, NULL));
    place = joined(arena, joined(arena, fault->kernel.name, "; ", place), "; ",
                   fault->time ? fault->time : source_text(arena, fault));
    if (place)
        paragraph(page, "    ", place);
    diagnosis_free(&diagnosis);
}

static void tell_rest(struct page *page, size_t count)
{
    if (count > MOST_LISTED)
        print_line(page->out, "  and %zu more, which `cairn explain --json` lists", count - MOST_LISTED);
}

static void tell_others(struct page *page, const struct faults *faults, bool stale, const char *title)
{
    size_t count = 0;
    vec_each (fault, &faults->list) {
        if (fault == faults->list.items || fault->is_victim || fault->is_stale != stale)
            continue;
        if (!count)
            heading(page, title);
        if (count++ < MOST_LISTED)
            tell_briefly(page, fault);
    }
    tell_rest(page, count);
}

static void tell_victims(struct page *page, const struct faults *faults)
{
    numbers ranks = {0};
    size_t count = 0, unranked = 0;
    vec_each (fault, &faults->list)
        count += fault->is_victim;
    if (!count)
        return;
    heading(page,
            arena_text(&page->arena, "Victims: %zu HCCL timeout%s, from waiting for the rank that failed",
                       count, plural(count)));
    vec_each (fault, &faults->list) {
        if (fault->is_victim && fault->rank != UNSAID)
            vec_push(&ranks, fault->rank);
        else if (fault->is_victim && unranked++ < MOST_LISTED) {
            const char *place = place_text(&page->arena, fault);
            paragraph(page, "  - ", joined(&page->arena, place, "; ", source_text(&page->arena, fault)));
        }
    }
    tell_rest(page, unranked);
    sort_distinct(&ranks);
    if (ranks.count)
        paragraph(page, "  - ", ranges_text(&page->arena, "rank", &ranks));
    vec_free(&ranks);
}

static void tell_findings(struct page *page, const struct findings *findings)
{
    if (findings->losses.count || findings->notes.count)
        heading(page, "Notes");
    vec_each (loss, &findings->losses)
        paragraph(page, "  - ", loss_text(&page->arena, loss));
    vec_each (note, &findings->notes)
        paragraph(page, "  - ", *note);
}

void tell_text(FILE *out, const struct faults *faults)
{
    struct page page = {.out = out, .width = SIZE_MAX};
    struct winsize window;
    if (ioctl(fileno(out), TIOCGWINSZ, &window) == 0 && window.ws_col >= NARROWEST)
        page.width = MIN(window.ws_col - 1, WIDEST);
    if (faults->list.count) {
        tell_first(&page, faults->list.items, faults->list.count);
        tell_victims(&page, faults);
        tell_others(&page, faults, false, "Later faults");
        tell_others(&page, faults, true, "Older errors, which do not belong to this failure");
    } else {
        paragraph(&page, "", "No AI Core Error, and no other fault of an NPU, is in this text.");
        paragraph(&page, "",
                  "If the job did fail, explain its whole output or ~/ascend/log, or gather the logs with "
                  "`asys collect`.");
    }
    tell_findings(&page, &faults->findings);
    arena_free(&page.arena);
}
