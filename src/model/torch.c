/* The order of loading PyTorch's records: the files side by side, then the joins. */
#include "base/parallel.h"
#include "base/utf8.h"
#include "model/torch_loading.h"

enum { OPS, QUEUE, FRAMES, MEMORY, COLLECTIONS, FILES };

static void read_file_of(void *context, size_t index, unsigned worker)
{
    (void)worker;
    static void (*const readers[FILES])(struct torch_loading *) = {
        read_torch_ops, read_torch_queue, read_torch_frames, read_torch_memory, read_torch_collections};
    struct torch_loading *loading = (struct torch_loading *)context + index;
    intern_string(&loading->strings, "N/A");
    intern_string(&loading->strings, "");
    readers[index](loading);
}

struct adoption {
    struct profile *profile;
    const struct intern *strings;
    name *names; /* For each of those, plus one. */
    bytes valid;
};

static void adopt(struct adoption *adoption, name *local)
{
    name *known = &adoption->names[*local];
    if (!*known) {
        adoption->valid.count = 0;
        vec_reserve(&adoption->valid, 0);
        append_utf8(&adoption->valid, interned_text(adoption->strings, *local));
        *known = intern(&adoption->profile->strings, adoption->valid.items, adoption->valid.count) + 1;
    }
    *local = *known - 1;
}

/* In a fixed order, so that ids do not depend on which file was read first. */
static void adopt_names(struct profile *profile, const struct torch_loading *loading, int file)
{
    struct torch *torch = profile->torch;
    struct adoption adoption = {profile, &loading->strings,
                                .names = zeroed(intern_count(&loading->strings), sizeof(name))};
    for (size_t i = 0; file == OPS && i < torch->sites.count; i++) {
        struct torch_site *site = &torch->sites.items[i];
        name *names[] = {&site->title, &site->data_types, &site->shapes,
                         &site->stack, &site->modules,    &site->flops};
        for (size_t j = 0; j < COUNT_OF(names); j++)
            adopt(&adoption, names[j]);
    }
    for (size_t i = 0; file == QUEUE && i < torch->dequeues.count; i++)
        adopt(&adoption, &torch->dequeues.items[i].title);
    for (size_t i = 0; file == FRAMES && i < torch->frames.count; i++)
        adopt(&adoption, &torch->frames.items[i].title);
    free(adoption.names);
    vec_free(&adoption.valid);
}

/* torch_npu warns of an "Incorrect schedule" without saying whether anything is missing. */
static void check_schedule(const struct torch *torch, struct findings *findings)
{
    int64_t active = meta_integer(json_object_get(torch->directory->common, "schedule"), "active", 0);
    if (torch->steps.count && (int64_t)torch->steps.count < active)
        add_note(
            findings,
            "The schedule asked for %lld active steps, and profiling stopped after %zu. What was recorded is "
            "sound. For more, let the loop call step() more often.",
            (long long)active, torch->steps.count);
}

void torch_load(struct profile *profile, const struct torch_directory *directory, struct torch_choice choice,
                struct findings *findings)
{
    struct torch *torch = profile->torch = zeroed(1, sizeof *torch);
    torch->directory = directory;
    torch->without_stacks = choice.without_stacks;
    struct clock clock = {0};
    if (!torch_clock(directory, profile->capture, &clock) && directory->framework)
        add_loss(findings, "FRAMEWORK", UNKNOWN_COUNT,
                 "its times are shown as recorded, and may not be nanoseconds",
                 "has no clock, since neither profiler_info.json nor a capture gives one");
    struct torch_loading loadings[FILES];
    for (int file = 0; file < FILES; file++)
        loadings[file] = (struct torch_loading){.torch = torch, .choice = choice, .clock = clock};
    (directory->framework ? parallel_for : serial_for)(FILES, read_file_of, loadings);
    for (int file = 0; file < FILES; file++) {
        torch->pid = torch->pid ? torch->pid : loadings[file].pid;
        adopt_names(profile, &loadings[file], file);
        intern_free(&loadings[file].strings);
        findings_take(findings, &loadings[file].findings);
    }
    torch->pid = torch->pid ? torch->pid : profile->pid;
    profile->pid = profile->pid ? profile->pid : torch->pid;
    join_torch(profile, torch, findings);
    check_schedule(torch, findings);
}

void torch_free(struct torch *torch)
{
    if (!torch)
        return;
    vec_free(&torch->sites);
    vec_free(&torch->ops);
    vec_free(&torch->enqueues);
    vec_free(&torch->dequeues);
    vec_free(&torch->gradients);
    vec_free(&torch->frames);
    vec_free(&torch->memory);
    vec_free(&torch->collections);
    vec_free(&torch->steps);
    free(torch->owners);
    free(torch->launched);
    free(torch);
}

void torch_profile_load(struct torch_profile *whole, const char *path, struct torch_choice choice,
                        struct findings *findings)
{
    struct torch_directory *directory = &whole->directory;
    torch_directory_open(directory, path, findings);
    /* Without a capture, the directory stands for an empty one, which has nothing to complain of. */
    struct findings ignored = {0}, *of_capture = directory->capture ? findings : &ignored;
    capture_open(&whole->capture, directory->capture ? directory->capture : path, of_capture);
    profile_load(&whole->profile, &whole->capture, of_capture);
    findings_free(&ignored);
    if (!directory->experimental && directory->capture && whole->profile.detailed)
        directory->level = TORCH_LEVEL_1;
    torch_load(&whole->profile, directory, choice, findings);
}

void torch_profile_free(struct torch_profile *whole)
{
    profile_free(&whole->profile);
    capture_close(&whole->capture);
    torch_directory_close(&whole->directory);
}
