/* The faulting kernel's .o and .json, and the settings of custom operators. */
#include "fault/bundle/gathering.h"
#include "fault/kernel_files.h"

enum { WORK_DEPTH = 6 }; /* Where the user keeps other things too. */

struct search {
    struct gathering *g;
    const struct faulting_kernel *kernel;
    const char *beside;
    bool has[KERNEL_LOADED_OBJECT + 1];
};

static bool may_belong(const char *name, const void *kernel)
{
    return may_be_kernel_file(kernel, name);
}

static bool is_compiled(const char *name, const void *context)
{
    (void)context;
    return text_ends(text_of(name), ".o") || text_ends(text_of(name), ".json");
}

static void search_in(struct search *s, const char *root, int depth, bool by_name)
{
    if (!root || (s->has[KERNEL_JSON] && s->has[KERNEL_OBJECT]))
        return;
    sources found = {0};
    list_below(s->g, root, "", depth, by_name ? may_belong : is_compiled, s->kernel, &found);
    vec_each (source, &found) {
        enum kernel_file kind =
            S_ISREG(source->status.st_mode) ? kernel_file_kind(s->kernel, source->path) : NOT_THE_KERNELS;
        if (kind == NOT_THE_KERNELS || s->has[kind])
            continue;
        s->has[kind] = true;
        take_file(s->g, PART_KERNELS, source, "dfx/ops/%s", source->name);
        if (s->beside)
            take_file(s->g, PART_KERNELS, source, "%s/%s", s->beside, source->name);
    }
    vec_free(&found);
}

static paths custom_operator_roots(struct gathering *g)
{
    paths roots = {0};
    const char *list = getenv("ASCEND_CUSTOM_OPP_PATH");
    for (struct text rest = text_of(list ? list : ""); rest.size;) {
        struct text root = text_cut(&rest, ':');
        add_root(&roots, arena_text(&g->arena, "%.*s", (int)root.size, root.data));
    }
    return roots;
}

static const char *installed_operators(struct gathering *g)
{
    const char *named = directory_in("ASCEND_OPP_PATH");
    return named || !*g->request->cann ? named : arena_text(&g->arena, "%s/opp", g->request->cann);
}

/* Ranks fault in the same kernel, and a CANN install has a hundred thousand files. */
static bool was_searched_for(const struct gathering *g, const struct fault *fault, const char *name)
{
    for (const struct fault **other = g->faults.items; *other != fault; other++) {
        const struct faulting_kernel *kernel = &(*other)->kernel;
        const char *other_name = kernel->binary ? kernel->binary : kernel->name;
        if (is_core_fault(*other) && other_name && strcmp(other_name, name) == 0)
            return true;
    }
    return false;
}

static void search_everywhere(struct search *s)
{
    struct gathering *g = s->g;
    search_in(s, g->request->task_dir, WORK_DEPTH, true);
    search_in(s, directory_in("NPU_COLLECT_PATH"), WORK_DEPTH, true);
    search_in(s, directory_in("ASCEND_CACHE_PATH"), ANY_DEPTH, true);
    search_in(s, directory_in("ASCEND_WORK_PATH"), WORK_DEPTH, true);
    search_in(s, at_home(g, "atc_data"), ANY_DEPTH, true);
    paths custom = custom_operator_roots(g);
    vec_each (root, &custom)
        search_in(s, *root, ANY_DEPTH, true);
    vec_free(&custom);
    const char *installed = installed_operators(g);
    search_in(s, installed, ANY_DEPTH, true);
    if (installed) /* Releases that install the kernels apart link to them. */
        search_in(s, arena_text(&g->arena, "%s/../opp_kernel", installed), ANY_DEPTH, true);
    search_in(s, directory_in("TRITON_CACHE_DIR"), WORK_DEPTH, true);
    search_in(s, ".", WORK_DEPTH, true);
}

static void reuse_found(struct search *s)
{
    for (size_t i = 0, count = s->g->entries.count; s->beside && i < count; i++) {
        struct entry entry = s->g->entries.items[i];
        if (text_starts(text_of(entry.name), "dfx/ops/") && kernel_file_kind(s->kernel, entry.source.path))
            take_file(s->g, PART_KERNELS, &entry.source, "%s/%s", s->beside, entry.source.name);
    }
}

void gather_kernel(struct gathering *g, const struct fault *fault, const char *near, const char *beside)
{
    struct search s = {g, &fault->kernel, beside, {0}};
    const char *name = s.kernel->binary ? s.kernel->binary : s.kernel->name;
    if (!name)
        return;
    search_in(&s, near, 1, false);
    if (was_searched_for(g, fault, name)) {
        reuse_found(&s);
        return;
    }
    search_everywhere(&s);
    bool has_object = s.has[KERNEL_OBJECT] || s.has[KERNEL_LOADED_OBJECT];
    if (!has_object || !s.has[KERNEL_JSON])
        add_note(&g->findings, "Missing: the %s of %s. --task_dir names a further place to look.",
                 has_object           ? ".json"
                 : s.has[KERNEL_JSON] ? ".o"
                                      : ".o and .json",
                 name);
}

static void take_settings(struct gathering *g, const char *root, const char *start, const char *folder)
{
    sources found = {0};
    list_below(g, root, start, ANY_DEPTH, is_compiled, NULL, &found);
    vec_each (source, &found)
        if (strstr(source->below, "/config/") && text_ends(text_of(source->name), ".json"))
            take_file(g, PART_HOST, source, "dfx/ops/%s/%s", folder,
                      source->below + (*start ? strlen(start) + 1 : 0));
    vec_free(&found);
}

static void take_folder(struct gathering *g, const char *root, const char *start, const char *folder)
{
    sources found = {0};
    list_below(g, root, start, ANY_DEPTH, NULL, NULL, &found);
    vec_each (source, &found)
        take_file(g, PART_KERNELS, source, "%s%s", folder, source->below + strlen(start));
    vec_free(&found);
}

void gather_operator_settings(struct gathering *g)
{
    if (g->request->task) /* What was compiled under NPU_COLLECT_PATH. */
        take_folder(g, g->request->task->directory, "extra-info/ops", "dfx/ops");
    g->absence[PART_KERNELS] = "no faulting kernel's .o or .json was found";
    paths custom = custom_operator_roots(g);
    for (size_t i = 0; i < custom.count; i++)
        take_settings(g, custom.items[i], "",
                      i ? arena_text(&g->arena, "custom_config/%zu", i) : "custom_config");
    vec_free(&custom);
    const char *installed = installed_operators(g);
    if (!installed)
        return;
    take_settings(g, installed, "vendors", "vendor_config");
    struct source order;
    if (source_at(g, arena_text(&g->arena, "%s/vendors/config.ini", installed), &order))
        take_file(g, PART_HOST, &order, "dfx/ops/vendor_config/config.ini");
    take_folder(g, installed, "debug_kernel", "dfx/ops/debug_kernel");
}
