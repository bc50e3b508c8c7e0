#include "model/graphs.h"

#include "base/sort.h"
#include "model/loading.h"

DEFINE_SORT(sort_names, struct model_name, a->model < b->model)
DEFINE_SEARCH(names_until, struct model_name, uint32_t, item->model <= key)

name model_name(const struct profile *profile, uint32_t model)
{
    const struct model_name *names = profile->graphs->names.items;
    size_t count = names_until(names, profile->graphs->names.count, model);
    return count && names[count - 1].model == model ? names[count - 1].title : NAME_NA;
}

static void read_names(struct host_loading *host, struct graphs_of_host *graphs)
{
    static const struct record_kind kind =
        HOST_KIND("additional.graph_id_map", struct model_name_record, "these models lack their names");
    struct reader reader = reader_open(host->side, &kind, host->findings);
    for (const struct model_name_record *record; (record = reader_next(&reader));)
        vec_push(&graphs->names, {record->model, record->name ? hash_name(host, record->name)
                                                              : intern_string(&host->profile->strings, "0")});
    sort_names(graphs->names.items, graphs->names.count, NULL);
}

static name join_originals(struct host_loading *host, const struct fusion_record *record)
{
    bytes joined = {0};
    for (size_t i = 0; i < MIN(record->count, FUSED_PER_RECORD); i++) {
        struct text original = name_text(host->profile, hash_name(host, record->originals[i]));
        vec_append(&joined, ";", i > 0);
        vec_append(&joined, original.data, original.size);
    }
    name id = joined.count ? intern(&host->profile->strings, joined.items, joined.count) : NAME_EMPTY;
    vec_free(&joined);
    return id;
}

static void read_fusions(struct host_loading *host, struct graphs_of_host *graphs)
{
    static const struct record_kind kind =
        HOST_KIND("additional.fusion_op_info", struct fusion_record, "these operators are not in fusion_op");
    const struct profile *profile = host->profile;
    uint64_t outside = 0;
    struct reader reader = reader_open(host->side, &kind, host->findings);
    for (const struct fusion_record *record; (record = reader_next(&reader));) {
        struct span_list *models = &spans_of(host, record->info.head.thread)->levels[SPAN_MODEL];
        uint32_t place = span_at(host, models, epoch_ns(&host->side->clock, record->info.time));
        outside += place == NONE;
        if (place == NONE)
            continue;
        const struct site *span = call_site(profile, &profile->calls.items[models->calls.items[place]]);
        struct fusion fusion = {.model = (uint32_t)span->item, .title = hash_name(host, record->name)};
        fusion.originals = join_originals(host, record);
        for (size_t i = 0; i < FUSION_SIZES; i++)
            fusion.sizes[i] = record->sizes[i];
        vec_push(&graphs->fusions, fusion);
    }
    lose_records(host->side, &kind, host->findings, outside, "has records whose model's call is missing");
}

static void read_logical_streams(struct host_loading *host, struct graphs_of_host *graphs)
{
    static const struct record_kind kind =
        HOST_KIND("additional.logic_stream_info", struct logical_stream_record,
                  "the timeline shows these streams apart");
    struct reader reader = reader_open(host->side, &kind, host->findings);
    for (const struct logical_stream_record *record; (record = reader_next(&reader));) {
        if (!graphs->logical_streams)
            graphs->logical_streams = zeroed(UINT16_MAX + 1, sizeof *graphs->logical_streams);
        for (size_t i = 0; i < MIN(record->count, STREAMS_PER_RECORD); i++)
            if (record->streams[i] <= UINT16_MAX && !graphs->logical_streams[record->streams[i]])
                graphs->logical_streams[record->streams[i]] = record->logical + 1;
    }
}

static void read_host(struct host_loading *host)
{
    struct graphs_of_host *graphs = host->profile->graphs = zeroed(1, sizeof *graphs);
    read_names(host, graphs);
    read_fusions(host, graphs);
    read_logical_streams(host, graphs);
}

static void release(struct profile *profile)
{
    vec_free(&profile->graphs->fusions);
    vec_free(&profile->graphs->names);
    free(profile->graphs->logical_streams);
    free(profile->graphs);
}

const struct subject graphs_subject = {.read_host = read_host, .release = release};
