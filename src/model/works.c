/* Turns what the host recorded about a launch into the names that reports show. */
#include "base/number.h"
#include "model/communication_loading.h"

struct task_traits task_traits(struct text type)
{
    static const struct {
        const char *name;
        struct task_traits traits;
    } known[] = {
        {"KERNEL_AICORE", {true, true, true, false, "AI_CORE"}},
        {"KERNEL_AICPU", {true, true, false, false, "AI_CPU"}},
        {"KERNEL_AIVEC", {true, true, true, false, "AI_VECTOR_CORE"}},
        {"KERNEL_SIMT", {true, true, true, false, "AI_VECTOR_CORE"}},
        {"KERNEL_MIX_AIC", {true, true, true, true, "MIX_AIC"}},
        {"KERNEL_MIX_AIV", {true, true, true, true, "MIX_AIV"}},
        {"FFTS_PLUS", {.may_compute = true, .has_contexts = true}},
        {"STARS_COMMON", {.may_compute = true}},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (text_is(type, known[i].name))
            return known[i].traits;
    return (struct task_traits){.may_compute = text_starts(type, "KERNEL")};
}

static void append_string(bytes *text, const char *string)
{
    enum { USUAL = 128 }; /* Most lists then need one allocation. */
    vec_reserve(text, text->count ? 0 : USUAL);
    vec_append(text, string, strlen(string));
}

static void append_number(bytes *text, const char *before, int64_t number)
{
    append_string(text, before);
    vec_reserve(text, NUMBER_ROOM);
    text->count = put_signed(text->items + text->count, number) - text->items;
}

static void append_named(bytes *text, const struct named *list, uint32_t number)
{
    const char *known = name_of(list, number);
    if (known)
        append_string(text, known);
    else
        append_number(text, "", number);
}

/* Each is a list with ; between tensors. */
struct tensor_texts {
    bytes shapes, data_types, formats;
};

static void append_tensor(struct tensor_texts *texts, const struct tensor *tensor)
{
    const char *separator = texts->formats.count ? ";" : "";
    vec_reserve(&texts->shapes, (size_t)TENSOR_DIMS * (NUMBER_ROOM + 1));
    char *out = texts->shapes.items + texts->shapes.count;
    *out++ = *separator ? ';' : '"';
    for (size_t d = 0; d < TENSOR_DIMS && tensor->dims[d]; d++) {
        *out = ',';
        out = put_signed(out + (d > 0), tensor->dims[d]);
    }
    texts->shapes.count = out - texts->shapes.items;
    append_string(&texts->data_types, separator);
    append_named(&texts->data_types, data_type_names, tensor->data_type);
    append_string(&texts->formats, separator);
    bool is_set = tensor->format != UINT32_MAX;
    append_named(&texts->formats, tensor_format_names, is_set ? tensor->format & 0xFF : tensor->format);
    if (is_set && tensor->format >> 8 & 0xFFFF)
        append_number(&texts->formats, ":", tensor->format >> 8 & 0xFFFF);
}

static name take_name(struct profile *profile, bytes *text)
{
    name id = text->count ? intern(&profile->strings, text->items, text->count) : NAME_NA;
    vec_free(text);
    return id;
}

static void name_tensors(struct host_loading *host, uint32_t last_link, struct work *work)
{
    VEC(const struct tensor_link *) links = {0};
    for (uint32_t id = last_link; id != NONE; id = (*vec_last(&links))->previous)
        vec_push(&links, interned(&host->tensor_links, id));
    struct tensor_texts texts[2] = {0};
    for (size_t i = links.count; i--;)
        for (const struct tensor *tensor = links.items[i]->tensors;
             tensor < links.items[i]->tensors + links.items[i]->count; tensor++)
            if (tensor->direction <= TENSOR_OUTPUT)
                append_tensor(&texts[tensor->direction], tensor);
    vec_free(&links);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (texts[i].shapes.count)
            append_string(&texts[i].shapes, "\"");
        work->tensors[i].shapes = take_name(host->profile, &texts[i].shapes);
        work->tensors[i].data_types = take_name(host->profile, &texts[i].data_types);
        work->tensors[i].formats = take_name(host->profile, &texts[i].formats);
    }
}

static void describe(struct host_loading *host, const struct description *description, struct work *work)
{
    struct profile *profile = host->profile;
    name_tensors(host, description->tensors, work);
    if (description->attributes)
        work->attributes = hash_name(host, description->attributes);
    if (!description->has_basics)
        return;
    uint32_t type = description->task_type;
    if (type == NODE_COMMUNICATION && text_is(name_text(profile, work->runtime_type), "KERNEL_AICPU"))
        type = NODE_AI_CPU;
    work->task_type = listed_name(profile, node_task_type_names, type);
    work->op_type = hash_name(host, description->op_type);
    work->state = intern_string(&profile->strings, description->is_dynamic ? "dynamic" : "static");
    work->hf32 = intern_string(&profile->strings, description->hf32 ? "YES" : "NO");
    work->blocks = description->blocks;
    work->mix_blocks = description->blocks * description->mix_ratio;
    if (type == NODE_COMMUNICATION)
        work->is_listed = text_ends(name_text(profile, work->op_name), "AivKernel");
    else
        work->is_listed = type != NODE_WRITE_BACK && type != NODE_INVALID;
}

/* Newer runtimes say in the track itself how wide a kernel runs. */
static void take_detail(struct profile *profile, const struct work_key *key, struct work *work)
{
    struct task_track_record track;
    memcpy(track.detail, key->detail, sizeof track.detail);
    if (!text_is(name_text(profile, work->runtime_type), "KERNEL_SIMT")) {
        work->blocks = track.blocks;
        work->mix_blocks = track.blocks * (track.mix_ratio & 7);
        return;
    }
    work->grid_dims = intern_format(&profile->strings, "%u,%u,%u", track.simt.grid[0], track.simt.grid[1],
                                    track.simt.grid[2]);
    work->block_dims = intern_format(&profile->strings, "%u,%u,%u", track.simt.block[0], track.simt.block[1],
                                     track.simt.block[2]);
}

struct work make_work(struct host_loading *host, const struct work_key *key)
{
    struct profile *profile = host->profile;
    struct work work = {
        .runtime_type = type_name(host, LEVEL_RUNTIME, (uint32_t)key->runtime_type),
        .kernel = key->kernel ? hash_name(host, key->kernel) : NAME_NA,
        .model = key->model,
        .context = key->context,
        .transfer = key->transfer,
        .attributes = NAME_EMPTY,
        .replayable = !key->is_aging || (key->model != NONE && !key->is_per_run),
        .is_op = key->role != ROLE_OTHER,
        .is_listed = key->role != ROLE_OTHER,
    };
    struct text type = name_text(profile, work.runtime_type);
    struct task_traits traits = task_traits(type);
    work.is_kernel = traits.is_kernel;
    work.is_copy = text_is(type, "MEMCPY_ASYNC");
    work.is_generic = text_is(type, "FFTS_PLUS");
    if (key->role == ROLE_BARE_KERNEL) {
        work.op_name = work.kernel;
        if (profile->detailed) {
            work.op_type = work.kernel;
            work.task_type = intern_string(&profile->strings, traits.op_task_type);
        }
    } else if (key->role == ROLE_NODE_OP) {
        const struct description *description =
            key->description == NONE ? NULL : interned(&host->descriptions, key->description);
        work.op_name = hash_name(host, description ? description->op_name : key->node_item);
        work.lacks_details = profile->detailed && !(description && description->has_basics);
        if (profile->detailed && description)
            describe(host, description, &work);
        if (key->transfer)
            name_communication_kernel(host, key, &work);
    }
    if (work.is_op && key->has_detail)
        take_detail(profile, key, &work);
    return work;
}
