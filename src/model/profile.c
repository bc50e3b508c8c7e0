/* The order of loading: the host and each device side by side, then each device's joins. */
#include "base/parallel.h"
#include "base/progress.h"
#include "model/dialect.h"
#include "model/from_csv.h"
#include "model/loading.h"
#include "model/torch.h"
#include "model/ts_track.h"

#include <math.h>

#define LIST_SUBJECT(name) &name##_subject,
static const struct subject *const subjects[] = {SUBJECTS(LIST_SUBJECT) NULL};

#define FOR_SUBJECTS(step, ...) \
    for (size_t i_ = 0; subjects[i_]; i_++) \
        if (subjects[i_]->step) \
    subjects[i_]->step(__VA_ARGS__)

static void load_host(struct host_loading *host)
{
    read_dictionaries(host);
    read_calls(host);
    index_spans(host);
    read_descriptions(host);
    FOR_SUBJECTS(read_host, host);
    read_launches(host);
    free_spans(host);
    intern_free(&host->descriptions);
    intern_free(&host->tensor_links);
    intern_free(&host->context_lists);
    intern_free(&host->further_keys);
    vec_free(&host->further_ops);
}

static void load_side(void *context, size_t index, unsigned worker)
{
    (void)worker;
    struct host_loading *host = context;
    if (index == 0) {
        load_host(host);
        return;
    }
    struct device *device = &host->profile->devices.items[index - 1];
    read_ts_track(device);
    read_task_log(device);
    FOR_SUBJECTS(read_device, host->profile, device);
}

static void join_device(void *context, size_t index, unsigned worker)
{
    (void)worker;
    const struct profile *profile = context;
    struct device *device = &profile->devices.items[index];
    struct by_stream tasks = join_tasks(profile, device);
    attach_counters(profile, device, &tasks);
    FOR_SUBJECTS(join_device, profile, device, &tasks);
    free_by_stream(&tasks);
}

static void add_devices(struct profile *profile, struct findings *findings)
{
    bool expanded = false, is_stated = read_id_encoding(profile->capture, &expanded, findings);
    vec_each (side, &profile->capture->devices) {
        if (side->fault)
            continue;
        const json_t *info = side_device_info(side);
        vec_push(&profile->devices, {
                                        .side = side,
                                        .chip = side->chip,
                                        .id = side->device,
                                        .window = {INT64_MIN, INT64_MAX},
                                        .expanded_ids = is_stated ? expanded : guess_id_encoding(side),
                                        .rated_mhz = fmin(fmax(meta_real(info, "aic_frequency", 0), 0), 1e6),
                                        .cores = {(uint16_t)meta_integer(info, "ai_core_num", 0),
                                                  (uint16_t)meta_integer(info, "aiv_num", 0)},
                                    });
    }
}

/* Which hardware queue serves each stream. No report has a place for that, nor does the vendor's parser. */
static bool is_bookkeeping(const struct stream *stream)
{
    return strcmp(stream->kind, "compact.stream_sq_info") == 0;
}

static void note_unread(const struct side *side, struct findings *findings)
{
    vec_each (stream, &side->streams)
        if (!side->fault && !stream->read && stream->size && !is_bookkeeping(stream))
            add_note(findings, "%s/data/%s (%llu bytes) is of a kind that this release does not export.",
                     side->name, stream->name, (unsigned long long)stream->size);
}

static bool is_detailed(const json_t *sample)
{
    const char *level = meta_text(sample, json_object_get(sample, "profLevel") ? "profLevel" : "prof_level");
    return strcmp(level, "l0") != 0 && strcmp(level, "level0") != 0;
}

void profile_load(struct profile *profile, const struct capture *capture, struct findings *findings)
{
    *profile = (struct profile){
        .capture = capture,
        .chip = capture->host.chip,
        .pid = (uint32_t)meta_integer(capture->host.info, "pid", 0),
        .detailed = is_detailed(capture->host.sample),
    };
    intern_string(&profile->strings, "N/A");
    intern_string(&profile->strings, "");
    name unknown = intern_string(&profile->strings, "UNKNOWN");
    const struct named *own_names = profile->chip ? dialect_of(profile->chip)->type_names : NULL;
    const struct named *types = own_names ? own_names : sqe_type_names;
    for (uint32_t type = 0; type < COUNT_OF(profile->subtype_names); type++) {
        profile->subtype_names[type] =
            name_of(ffts_subtype_names, type) ? listed_name(profile, ffts_subtype_names, type) : unknown;
        if (type < COUNT_OF(profile->sqe_names))
            profile->sqe_names[type] = name_of(types, type) ? listed_name(profile, types, type) : unknown;
    }
    if (profile->chip && profile->chip->untyped_tasks)
        profile->sqe_names[0] = intern_string(&profile->strings, "Other");
    vec_push(&profile->works, {.runtime_type = unknown, .model = NONE, .context = NONE, .is_generic = true});
    add_devices(profile, findings);
    if (profile->devices.count)
        profile->chip = profile->devices.items[0].chip;

    uint64_t size = side_bytes(&capture->host, NULL);
    vec_each (side, &capture->devices)
        size += side_bytes(side, NULL);
    progress_begin("Reading", size);
    struct host_loading host = {.profile = profile, .side = &capture->host, .findings = findings};
    parallel_for(profile->devices.count + 1, load_side, &host);
    vec_each (device, &profile->devices)
        apply_block_counts(profile, device);
    parallel_for(profile->devices.count, join_device, profile);

    drop_other_metrics(profile);
    uint64_t global_id = 0;
    vec_each (device, &profile->devices) {
        device->first_global_id = global_id;
        global_id += device->launches.count + device->tasks.count;
    }
    FOR_SUBJECTS(finish, &host);
    find_overlaps(profile);
    bool knows_names = close_dictionaries(&host);

    note_unread(&capture->host, findings);
    vec_each (device, &profile->devices) {
        findings_take(findings, &device->findings);
        note_unread(device->side, findings);
    }
    account_for_host(profile, knows_names, findings);
}

void narrow_subjects(const struct profile *profile, struct device *device, const uint32_t *places)
{
    if (!profile->csv)
        FOR_SUBJECTS(narrow, profile, device, places);
}

bool has_records(const struct profile *profile)
{
    bool found = profile->calls.count > 0 || (profile->torch && profile->torch->ops.count);
    vec_each (device, &profile->devices)
        found |= device->tasks.count > 0;
    for (size_t i = 0; !profile->csv && subjects[i]; i++)
        found |= subjects[i]->has_records && subjects[i]->has_records(profile);
    return found;
}

uint64_t count_operators(const struct profile *profile)
{
    uint64_t count = 0;
    vec_each (device, &profile->devices)
        count += device->operators;
    return count;
}

void profile_free(struct profile *profile)
{
    torch_free(profile->torch);
    if (profile->csv)
        release_csv(profile);
    else
        FOR_SUBJECTS(release, profile);
    vec_each (device, &profile->devices) {
        vec_free(&device->launches);
        vec_free(&device->tasks);
        vec_free(&device->host_flips);
        vec_free(&device->device_flips);
        vec_free(&device->clock_changes);
        vec_free(&device->gap_times);
        vec_free(&device->untimed.records);
        vec_free(&device->block_sums);
        free(device->block_sum_of);
        arena_free(&device->arena);
        for (size_t kind = 0; kind < OVERLAP_KINDS; kind++)
            vec_free(&device->overlap[kind]);
    }
    vec_free(&profile->devices);
    vec_free(&profile->sites);
    vec_free(&profile->calls);
    vec_free(&profile->works);
    vec_free(&profile->segment_ends);
    intern_free(&profile->strings);
    arena_free(&profile->arena);
}
