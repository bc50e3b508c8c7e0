/* The steps of profile_load(), and what they share. */
#pragma once

#include "capture/reader.h"
#include "format/host_records.h"
#include "format/names.h"
#include "model/profile.h"

#define HOST_KIND(name, type, effect) \
    { \
        name, sizeof(type), HOST_MAGIC, 0, effect \
    }

struct dictionary {
    struct intern keys;
    VEC(name) values;
    uint32_t unknown; /* Keys that were asked for and have no entry. */
};

/* The spans of one level on one thread that take part in the nesting. */
struct span_list {
    indices calls;
    indices parents;      /* Nodes only, which may nest: a place in this list, or NONE. */
    indices descriptions; /* Nodes only: an id in the host's descriptions, or NONE. */
    size_t hint;
};

enum span_level { SPAN_ACL, SPAN_MODEL, SPAN_NODE, SPAN_COMMUNICATION, SPAN_LEVELS };

struct thread_spans {
    struct span_list levels[SPAN_LEVELS];
    uint64_t last_info_time, last_info_name;
};

/* What the info records of one node span say. Hashes are not yet looked up. */
struct description {
    uint64_t op_name, op_type, attributes;
    uint32_t task_type, blocks, mix_ratio, hf32;
    uint32_t tensors, contexts; /* The last tensor link and the context list, or NONE. */
    uint32_t has_basics, is_dynamic;
};

/* An operator's tensors come five at a time. */
struct tensor_link {
    uint32_t previous; /* Or NONE. */
    uint32_t count;
    struct tensor tensors[TENSORS_PER_RECORD];
};

/* An FFTS+ node runs many operators, each as some of its contexts. These are the ones after its first. */
struct further_op {
    uint32_t description;
    uint32_t next; /* Or NONE. */
};

/* The state of reading the host's side. */
struct host_loading {
    struct profile *profile;
    const struct side *side;
    struct findings *findings;
    struct dictionary hashes, types;
    struct intern thread_ids;
    VEC(struct thread_spans) threads;
    uint32_t recent_sites[256];
    uint32_t last_thread_id, last_thread;
    struct intern descriptions;
    struct intern tensor_links;
    struct intern context_lists; /* Arrays of ids. */
    struct intern further_keys;
    VEC(struct further_op) further_ops;
};

/* dictionaries.c. A number without an entry is its own name. */
void read_dictionaries(struct host_loading *host);
name hash_name(struct host_loading *host, uint64_t hash);
name type_name(struct host_loading *host, uint32_t level, uint32_t type);
bool close_dictionaries(struct host_loading *host); /* False if they lacked a name. */
name listed_name(struct profile *profile, const struct named *list, uint32_t number);

/* calls.c */
extern const struct record_kind api_kind;
void read_calls(struct host_loading *host);

/* spans.c. Host records carry no ids for each other: they belong to the span of their thread that has
 * start < time <= end. */
void index_spans(struct host_loading *host);
struct thread_spans *spans_of(struct host_loading *host, uint32_t thread);
uint32_t span_at(const struct host_loading *host, struct span_list *list,
                 int64_t time); /* A place, or NONE. */
void free_spans(struct host_loading *host);

/* descriptions.c */
extern const struct record_kind basics_kind;
void read_descriptions(struct host_loading *host);
uint32_t first_further_op(const struct host_loading *host, uint32_t call); /* Or NONE. */
uint32_t link_tensors(struct host_loading *host, uint32_t previous, const struct tensor *tensors,
                      uint32_t count);

/* works.c: what a launch is, from its track and its node. */
struct work_key {
    uint64_t runtime_type, kernel;
    uint64_t node_item;
    uint32_t description; /* Or NONE. */
    uint32_t model, context;
    uint32_t transfer, padding;
    uint8_t detail[16]; /* As in the track. */
    bool has_detail, is_aging;
    enum __attribute__((packed)) work_role {
        ROLE_OTHER,
        ROLE_NODE_OP,    /* It runs the operator of its node span, or one that a captured graph describes. */
        ROLE_BARE_KERNEL /* An operator by its kernel's name alone. */
    } role;
    bool is_per_run; /* Its model launches it anew in each iteration. */
};
struct work make_work(struct host_loading *host, const struct work_key *key);

/* What a task type's name tells. */
struct task_traits {
    bool is_kernel, may_compute, has_contexts, is_mixed;
    const char *op_task_type; /* For a kernel outside any node, or null if that is no operator. */
};
struct task_traits task_traits(struct text runtime_type);

/* launches.c */
extern const struct record_kind track_kind;
void read_launches(struct host_loading *host);

/* task_log.c: these use nothing of the host's, and run beside it. */
bool read_id_encoding(const struct capture *capture, bool *expanded, struct findings *findings);
bool guess_id_encoding(const struct side *side);
void read_task_log(struct device *device);
bool records_flips(const struct device *device);

/* A device's tasks, or launches, stream by stream and in order of time. */
struct by_stream {
    uint32_t *order;
    uint32_t *first; /* Stream s has order[first[s]] up to order[first[s + 1]]. */
    size_t streams;
};

struct by_stream tasks_by_stream(const struct device *device);
struct by_stream launches_by_stream(const struct device *device);
void free_by_stream(struct by_stream *by);

/* join.c: gives each task its launch. Returns the tasks by stream. */
struct by_stream join_tasks(const struct profile *profile, struct device *device);

/* accounting.c: reports what the join left over, and removes the tasks that no report shows. */
struct join_tally {
    uint64_t duplicates, host_flips_lost, device_flips_lost;
    uint64_t left_queued; /* Operators behind their stream's last run. */
};
void trim_aged(struct device *device);
void account_for_join(const struct profile *profile, struct device *device, const struct join_tally *tally);

/* The same for the host, once all devices are joined. `knows_names`: the dictionaries lacked none. */
void account_for_host(const struct profile *profile, bool knows_names, struct findings *findings);

/* A graph may be loaded and never run. */
static inline bool expects_run(const struct work *work)
{
    return work->is_op && (work->model == NONE || !work->replayable);
}

/* block_counts.c: before the join, on one thread. */
void apply_block_counts(struct profile *profile, struct device *device);

/* counters.c */
void attach_counters(const struct profile *profile, struct device *device, const struct by_stream *tasks);

void drop_other_metrics(struct profile *profile);

/* overlap.c */
void find_overlaps(struct profile *profile);

/* When a subject takes part in loading. Any of these may be null. */
struct subject {
    /* Calls, spans and descriptions are read, and launches are not. It alone may add names at this stage. */
    void (*read_host)(struct host_loading *host);
    /* On the device's own thread, beside the host. It reports to device->findings. */
    void (*read_device)(const struct profile *profile, struct device *device);
    /* On the device's own thread, once its tasks have their launches. */
    void (*join_device)(const struct profile *profile, struct device *device, const struct by_stream *tasks);
    /* Last, on one thread. It may add names, and the dictionaries are still there. */
    void (*finish)(struct host_loading *host);
    /* Later, if tasks were taken away for --model-id or --iteration-id: task i is now places[i], or NONE. */
    void (*narrow)(const struct profile *profile, struct device *device, const uint32_t *places);
    /* Whether it has anything to report. */
    bool (*has_records)(const struct profile *profile);
    /* Frees what is not in the profile's or a device's arena. */
    void (*release)(struct profile *profile);
};

void narrow_subjects(const struct profile *profile, struct device *device, const uint32_t *places);

#define DECLARE_SUBJECT(name) extern const struct subject name##_subject;
SUBJECTS(DECLARE_SUBJECT)
