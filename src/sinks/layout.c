#include "sinks/layout.h"

#include "base/file.h"

#include <inttypes.h>

/* The keys of the vendor's reports_sample_config.json. */
static const char *const topics[] = {
    "ascend",
    "acc_pmu",
    "cann",
    "ddr",
    "stars_chip_trans",
    "hbm",
    "communication",
    "hccs",
    "os_runtime_api",
    "network_usage",
    "disk_usage",
    "memory_usage",
    "cpu_usage",
    "msproftx",
    "npu_mem",
    "overlap_analyse",
    "pcie",
    "sio",
    "stars_soc",
    "step_trace",
    "freq",
    "llc",
    "nic",
    "roce",
    "qos",
    "device_tx",
    "ccu",
    "biu_perf",
    "ub",
    "block_detail",
    "dpu",
    "fusion_task",
};

static uint64_t topic_bit(const char *topic)
{
    for (size_t i = 0; topic && i < COUNT_OF(topics); i++)
        if (strcasecmp(topics[i], topic) == 0)
            return UINT64_C(1) << i;
    return 0;
}

static char *refuse_topic(const char *key)
{
    bytes known = {0};
    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        vec_append(&known, ", ", i ? 2 : 0);
        vec_append(&known, topics[i], strlen(topics[i]));
    }
    char *fault =
        formatted("names the unknown lane \"%s\"; the lanes are %.*s", key, (int)known.count, known.items);
    vec_free(&known);
    return fault;
}

char *choose_lanes(struct output_choice *choice, const char *path)
{
    bytes content = {0};
    int error = read_file(path, 1 << 20, &content);
    struct text text = text_without_bom((struct text){content.items, content.count});
    json_error_t syntax;
    json_t *all = error ? NULL : json_loadb(text.data, text.size, 0, &syntax),
           *lanes = json_object_get(all, "json_process");
    vec_free(&content);
    char *fault = error                    ? formatted("cannot be read: %s", strerror(-error))
                  : !all                   ? formatted("is not JSON: line %d: %s", syntax.line, syntax.text)
                  : !json_is_object(lanes) ? formatted("has no \"json_process\" object")
                                           : NULL;
    /* As with the vendor, a lane that the file leaves out is off, unless it names none. */
    choice->hidden_lanes = json_object_size(lanes) ? UINT64_MAX : 0;
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (lanes, key, value) {
        if (!fault && !topic_bit(key))
            fault = refuse_topic(key);
        else if (!fault && !json_is_boolean(value))
            fault = formatted("gives \"%s\" a value other than true or false", key);
        choice->hidden_lanes &= json_is_true(value) ? ~topic_bit(key) : UINT64_MAX;
    }
    json_decref(all);
    return fault;
}

struct planning {
    struct arena *arena;
    const struct catalog *catalog;
    const struct output_choice *choice;
    const struct side *side; /* In the split layout. */
    const char *suffix;
    planned_files files;
};

/* A device's files also hold what the host did. */
static void plan(struct planning *p, const char *title, const struct table *table, uint64_t only_topics)
{
    const char *directory = p->side
                                ? arena_text(p->arena, "%s/%s", p->side->name, table ? "summary" : "timeline")
                                : REPORT_DIRECTORY;
    struct planned_file file = {!table            ? TEXT_TIMELINE
                                : p->choice->json ? TEXT_JSON
                                                  : TEXT_CSV,
                                arena_text(p->arena, "%s/%s%s", directory, title, p->suffix), .table = table};
    vec_each (part, table ? &table->parts : &p->catalog->timeline) {
        bool is_elsewhere = p->side && part->device && part->device->side != p->side;
        bool is_off_topic = only_topics && !(topic_bit(part->topic) & only_topics);
        if (!is_elsewhere && !is_off_topic && !(p->choice->hidden_lanes & topic_bit(part->topic)))
            vec_push(&file.parts, *part);
    }
    vec_push(&p->files, file);
}

static void plan_timelines(struct planning *p)
{
    static const char *const own_files[][2] = {{"task_time", "ascend"},
                                               {"step_trace", "step_trace"},
                                               {"hccl", "communication"},
                                               {"npu_mem", "npu_mem"}};
    plan(p, "msprof", NULL, 0);
    plan(p, "msprof_tx", NULL, topic_bit("msproftx") | topic_bit("device_tx"));
    for (size_t i = 0; i < COUNT_OF(own_files); i++)
        if (p->side || strcmp(own_files[i][0], "step_trace") == 0)
            plan(p, own_files[i][0], NULL, topic_bit(own_files[i][1]));
}

static void plan_reports(struct planning *p)
{
    vec_each (table, &p->catalog->reports) {
        bool has_old_name = p->side && strcmp((*table)->name, "communication_statistic") == 0;
        plan(p, has_old_name ? "hccl_statistic" : (*table)->name, *table, 0);
    }
}

/* The first model that ran there, for an export of all. */
static uint32_t first_model(const struct profile *profile, const struct side *side)
{
    vec_each (device, &profile->devices)
        vec_each (task, &device->tasks) {
            if (device->side != side)
                break;
            if (task_work(profile, device, task)->model != NONE)
                return task_work(profile, device, task)->model;
        }
    return NONE;
}

planned_files plan_files(struct arena *arena, const struct catalog *catalog,
                         const struct output_choice *choice, const struct selection *selection)
{
    const struct profile *profile = catalog->profile;
    struct planning p = {arena, catalog, choice, .suffix = ""};
    void (*const steps[])(struct planning *) = {plan_timelines, plan_reports};
    for (size_t step = 0; choice->text && step < COUNT_OF(steps); step++) {
        if (steps[step] == plan_timelines ? choice->no_timeline : choice->no_reports)
            continue;
        if (!choice->split || !profile->devices.count) {
            p.side = choice->split ? &profile->capture->host : NULL;
            steps[step](&p);
            continue;
        }
        vec_each (device, &profile->devices) {
            p.side = device->side;
            p.suffix = arena_text(arena, "_%d_%" PRIu64 "_%" PRIu64, device->id,
                                  selection->has_model ? selection->model : first_model(profile, p.side),
                                  MAX(selection->iteration, 1));
            steps[step](&p);
        }
    }
    return p.files;
}
