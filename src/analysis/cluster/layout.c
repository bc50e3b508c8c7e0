#include "analysis/cluster/layout.h"

#include "base/sort.h"
#include "format/dictionary_key.h"
#include "model/torch.h"

#include <unistd.h>

/* Every member declares a group's whole list. If all carried it, summaries would grow with the square of the
 * ranks. */
enum { CARRIERS = 4 };

DEFINE_SORT(sort_numbers, uint32_t, *a < *b)

static void add_declared(struct rank_summary *summary, uint32_t group, const char *id, const json_t *info)
{
    struct declared_group declared = {group, intern_string(&summary->strings, id),
                                      intern_string(&summary->strings, meta_text(info, "group_name")),
                                      (uint32_t)summary->declared_ranks.count, 0};
    const json_t *listed = json_object_get(info, "global_ranks");
    indices numbers = {0};
    size_t lower = 0;
    for (size_t i = 0; i < json_array_size(listed); i++) {
        const json_t *number = json_array_get(listed, i);
        if (json_is_integer(number) && json_integer_value(number) >= 0 && json_integer_value(number) < NONE) {
            vec_push(&numbers, (uint32_t)json_integer_value(number));
            lower += *vec_last(&numbers) < summary->is.rank;
        }
    }
    if (lower < CARRIERS && numbers.count) {
        sort_numbers(numbers.items, numbers.count, NULL);
        vec_append(&summary->declared_ranks, numbers.items, numbers.count);
        declared.count = (uint32_t)numbers.count;
    }
    vec_push(&summary->declared, declared);
    vec_free(&numbers);
}

static void read_metadata(struct rank_summary *summary, const json_t *metadata)
{
    struct intern keys = {0};
    vec_each (group, &summary->groups)
        intern(&keys, &group->key, sizeof group->key);
    json_t *groups = json_object_get(metadata, "parallel_group_info");
    for (void *at = json_object_iter(groups); at; at = json_object_iter_next(groups, at)) {
        const char *id = json_object_iter_key(at);
        uint64_t key = dictionary_key(id, strlen(id));
        uint32_t group = intern_find(&keys, &key, sizeof key);
        if (group != NONE)
            add_declared(summary, group, id, json_object_iter_value(at));
    }
    intern_free(&keys);

    json_t *arguments = json_copy(json_object_get(metadata, "distributed_args"));
    json_object_del(arguments, "rank");
    char *text = json_object_size(arguments) ? json_dumps(arguments, 0) : NULL;
    if (text)
        summary->is.distributed_args = intern_string(&summary->strings, text);
    free(text);
    json_decref(arguments);
}

static name directory_of(struct rank_summary *summary, const struct profile *profile)
{
    const char *capture = summary_string(summary, summary->is.path);
    if (access(capture, F_OK) != 0) /* It is in an archive. */
        return summary->is.path;
    char *whole = realpath(profile->torch ? profile->torch->directory->path : capture, NULL);
    name directory = whole ? intern_string(&summary->strings, whole) : summary->is.path;
    free(whole);
    return directory;
}

void summarize_layout(struct rank_summary *summary, const struct profile *profile,
                      const struct device *device)
{
    step_time_list steps = step_times_of(profile, device);
    if (steps.count == 1) /* A lone step takes all communication. */
        steps.items->span.time = WHOLE_CAPTURE_SPAN.time;
    vec_append(&summary->step_times, steps.items, steps.count);
    if (profile->torch) {
        vec_free(&steps);
        steps = step_times_by_launches(profile, device);
    }
    vec_append(&summary->database_step_times, steps.items, steps.count);
    vec_free(&steps);
    summary->is.directory = directory_of(summary, profile);
    if (profile->torch && profile->torch->directory->metadata)
        read_metadata(summary, profile->torch->directory->metadata);
}
