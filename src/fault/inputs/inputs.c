#include "base/parallel.h"
#include "base/progress.h"
#include "fault/inputs/internal.h"

typedef VEC(struct reading) readings;

/* Starting threads costs more than scanning this much. */
enum { LITTLE = 256 << 10 };

/* A file that the user names is read whatever its name. */
static bool plan(struct inputs *inputs, const char *const *paths, size_t count, readings *planned)
{
    struct intern seen = {0}, named = {0};
    for (size_t i = 0; i < count && !inputs->refusal; i++) {
        uint32_t known = intern_count(&named);
        if (intern_string(&named, paths[i]) < known)
            continue;
        if (strcmp(paths[i], "-") == 0)
            vec_push(&inputs->files, {INPUT_OTHER, "-", "standard input", 0});
        else
            list_files(inputs, paths[i], &seen);
    }
    vec_each (file, &inputs->files) {
        bool is_named = intern_find(&named, file->path, strlen(file->path)) != NONE;
        if (is_named || file->kind == INPUT_LOG)
            vec_push(planned, {file, is_named, .arena = &inputs->faults.arena});
    }
    intern_free(&named);
    intern_free(&seen);
    return !inputs->refusal;
}

static void read_one(void *all, size_t index, unsigned worker)
{
    (void)worker;
    read_input((struct reading *)all + index);
}

static void read_all(struct inputs *inputs, const readings *planned, source_list *found)
{
    uint64_t size = 0;
    vec_each (reading, planned)
        size += reading->file->size;
    if (size >= LITTLE)
        progress_begin("Reading logs", size);
    (size < LITTLE ? serial_for : parallel_for)(planned->count, read_one, planned->items);
    if (size >= LITTLE)
        progress_end();
    vec_each (reading, planned) {
        const char *name = strcmp(reading->file->path, "-") ? reading->file->path : reading->file->name;
        if (reading->failure && !reading->is_named)
            add_loss(&reading->findings, name, UNKNOWN_COUNT, "faults in it are missed", "cannot be read: %s",
                     reading->failure);
        else if (reading->failure && !inputs->refusal)
            inputs->refusal =
                arena_text(&inputs->faults.arena, "%s cannot be read: %s", name, reading->failure);
        findings_take(&inputs->faults.findings, &reading->findings);
        vec_append(found, reading->sources.items, reading->sources.count);
        vec_free(&reading->sources);
    }
    inputs->logs = found->count;
    vec_each (source, found)
        inputs->log_bytes += source->size;
}

static void finish_place(void *all, size_t index, unsigned worker)
{
    (void)worker;
    struct place *place = (struct place *)all + index;
    scan_finish(place->scan, &place->faults);
}

bool inputs_read(struct inputs *inputs, const char *const *paths, size_t count)
{
    return inputs_read_tapped(inputs, paths, count, NULL);
}

bool inputs_read_tapped(struct inputs *inputs, const char *const *paths, size_t count,
                        const struct log_tap *tap)
{
    *inputs = (struct inputs){0};
    readings planned = {0};
    source_list found = {0};
    bool is_listed = plan(inputs, paths, count, &planned);
    vec_each (reading, &planned)
        reading->tap = tap;
    if (is_listed)
        read_all(inputs, &planned, &found);
    vec_free(&planned);

    place_list places = {0};
    sort_into_places(&found, &inputs->faults.arena, &places);
    vec_free(&found);
    (inputs->log_bytes < LITTLE ? serial_for : parallel_for)(places.count, finish_place, places.items);

    sightings all = {0};
    struct clocks clocks = {0};
    identify_faults(&places, &all, &clocks);
    vec_each (place, &places) {
        findings_take(&inputs->faults.findings, &place->faults.findings);
        arena_take(&inputs->faults.arena, &place->faults.arena);
        faults_free(&place->faults);
        vec_free(&place->memberships);
    }
    vec_free(&places);
    order_faults(&all, &clocks, &inputs->faults);
    vec_free(&all);
    vec_free(&clocks.list);
    intern_free(&clocks.names);
    return !inputs->refusal;
}

void inputs_free(struct inputs *inputs)
{
    faults_free(&inputs->faults);
    vec_free(&inputs->files);
}
