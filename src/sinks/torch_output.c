#include "sinks/torch_output.h"

#include "base/progress.h"
#include "model/torch.h"
#include "sinks/database.h"
#include "sinks/text_files.h"
#include "sinks/transit_json.h"

#include <errno.h>
#include <sqlite3.h>
#include <unistd.h>

#define DONE_MARK "analyse.done"

struct database_file {
    const struct catalog *catalog;
    const char *name;
    char *scratch, *failure;
    uint64_t rows;
};

struct writing {
    struct torch_output *output;
    struct staging staging;
    struct text_files text;
    struct database_file databases[2];
    size_t database_count;
};

/* A database takes longest and one thread only, so those start first. */
static void write_some(void *context, size_t index, unsigned worker)
{
    struct writing *w = context;
    if (index >= w->database_count) {
        text_files_write(&w->text, index - w->database_count, worker);
        return;
    }
    struct database_file *file = &w->databases[index];
    file->failure = write_database(file->catalog, file->scratch, &file->rows);
    if (file->failure)
        w->text.error = -ECANCELED;
}

static void fail(struct torch_output *output, const char *cause)
{
    if (!output->failure)
        output->failure =
            arena_text(&output->arena, "cannot write to %s: %s. Choose another place with --dest=DIR",
                       output->path, cause);
}

static void keep(struct writing *w, const char *scratch, struct written file)
{
    staging_keep(&w->staging, scratch, "%s", file.name);
    vec_push(&w->output->files, file);
}

static planned_files plan_texts(struct torch_output *output)
{
    planned_files plan = {0};
    if (!output->text)
        return plan;
    vec_push(&plan, {TEXT_TIMELINE, "trace_view.json", .parts = output->torch->catalog.timeline});
    vec_each (table, &output->torch->reports)
        vec_push(&plan, {TEXT_CSV, arena_text(&output->arena, "%s.csv", (*table)->name), *table,
                         (*table)->parts, .is_torch_csv = true});
    return plan;
}

static const char *database_name(struct torch_output *output)
{
    int rank = output->torch->catalog.profile->torch->directory->rank;
    return rank < 0 ? "ascend_pytorch_profiler.db"
                    : arena_text(&output->arena, "ascend_pytorch_profiler_%d.db", rank);
}

static uint64_t plan_databases(struct writing *w)
{
    const struct torch_catalog *torch = w->output->torch;
    w->databases[0] = (struct database_file){&torch->catalog, .name = database_name(w->output)};
    w->databases[1] = (struct database_file){&torch->analysis, .name = "analysis.db"};
    w->database_count = w->output->db ? 1 + (database_items(&torch->analysis) > 0) : 0;
    uint64_t items = 0;
    for (size_t i = 0; i < w->database_count; i++) {
        w->databases[i].scratch = staging_scratch(&w->staging);
        items += database_items(w->databases[i].catalog);
    }
    return items;
}

static void stage_done_mark(struct writing *w)
{
    char *scratch = staging_scratch(&w->staging);
    struct bulk_file out = bulk_create(scratch);
    int error = bulk_close(&out);
    if (error)
        fail(w->output, strerror(-error));
    staging_keep(&w->staging, scratch, DONE_MARK);
    free(scratch);
}

static void stage_communication(struct writing *w, const char *title, bool is_matrix)
{
    const struct torch_catalog *torch = w->output->torch;
    char *scratch = staging_scratch(&w->staging);
    int error = write_step_transit_json(torch->catalog.profile, &torch->file_transits, is_matrix, scratch);
    if (error)
        fail(w->output, strerror(-error));
    uint64_t rows = 0;
    vec_each (step, &torch->file_transits.steps)
        for (int kind = 0; kind < TRANSIT_CLASSES; kind++)
            rows += is_matrix ? step->classes[kind].links.count : step->classes[kind].ops.count;
    keep(w, scratch, (struct written){title, .rows = rows});
    free(scratch);
}

static void stage_files(struct writing *w)
{
    struct torch_output *output = w->output;
    planned_files plan = plan_texts(output);
    uint64_t items =
        plan_databases(w) + text_files_open(&w->text, &output->torch->catalog, &plan, &w->staging);
    if (output->shows_progress)
        progress_begin("Writing", items);
    parallel_for(w->database_count + w->text.chunks.count, write_some, w);
    if (output->shows_progress)
        progress_end();
    for (struct database_file *file = w->databases; file < w->databases + w->database_count; file++) {
        if (file->failure)
            fail(output, file->failure);
        keep(w, file->scratch, (struct written){file->name, .rows = file->rows});
        free(file->scratch);
        free(file->failure);
    }
    int error = text_files_finish(&w->text);
    if (error)
        fail(output, strerror(-error));
    vec_each (file, &w->text.files) {
        const struct table *table = file->plan->table;
        if (file->slices.count)
            keep(w, file->slices.items->path,
                 (struct written){file->plan->stem, file->slices.items->rows, !table});
        else if (table && table->why_empty && !output->failure)
            add_absence(output->torch->findings, file->plan->stem, table->why_empty);
    }
    if (output->text && output->torch->file_transits.steps.count) {
        stage_communication(w, "communication.json", false);
        stage_communication(w, "communication_matrix.json", true);
    }
    stage_done_mark(w);
    text_files_free(&w->text);
    vec_free(&plan);
}

static void remove_file(const struct torch_output *output, const char *title, const char *ending)
{
    char *path = formatted("%s/%s%s", output->path, title, ending);
    unlink(path);
    free(path);
}

/* SQLite would play a journal that is left over into the new file. */
static void remove_database(const struct torch_output *output, const char *title)
{
    static const char *const endings[] = {"", "-journal", "-wal", "-shm"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        remove_file(output, title, endings[i]);
}

/* A file that this export lacks must not pass for a part of it. The mark goes first, as it comes last. */
static void remove_earlier(const struct writing *w)
{
    static const char *const texts[] = {"trace_view.json", "communication.json", "communication_matrix.json"};
    const struct torch_output *output = w->output;
    remove_file(output, DONE_MARK, "");
    for (size_t i = 0; output->db && i < COUNT_OF(w->databases); i++)
        remove_database(output, w->databases[i].name);
    if (!output->text)
        return;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        remove_file(output, texts[i], "");
    vec_each (table, &output->torch->reports)
        remove_file(output, (*table)->name, ".csv");
    /* MindStudio Insight would show this cache in place of the new timeline. */
    remove_database(output, "mindstudio_insight_data.db");
}

static bool has_file(const struct torch_output *output, const char *title)
{
    char *path = formatted("%s/%s", output->path, title);
    bool found = access(path, F_OK) == 0;
    free(path);
    return found;
}

/* Whether the earlier export's database has rows in a table. */
static bool had_table(struct torch_output *output, const char *title)
{
    const char *path = arena_text(&output->arena, "%s%s/%s", *output->path == '/' ? "" : "./", output->path,
                                  database_name(output));
    sqlite3 *db = NULL;
    sqlite3_stmt *query = NULL;
    bool found = has_file(output, database_name(output)) &&
                 sqlite3_open_v2(path, &db, SQLITE_OPEN_READONLY, NULL) == SQLITE_OK &&
                 sqlite3_prepare_v2(db, arena_text(&output->arena, "SELECT 1 FROM %s", title), -1, &query,
                                    NULL) == SQLITE_OK &&
                 sqlite3_step(query) == SQLITE_ROW;
    sqlite3_finalize(query);
    sqlite3_close(db);
    return found;
}

/* Older releases of torch_npu delete FRAMEWORK after their own export, and users delete PROF_* for space. */
static const char *missing_source(struct torch_output *output)
{
    const struct profile *profile = output->torch->catalog.profile;
    if (!profile->torch->ops.count &&
        (has_file(output, "operator_details.csv") || had_table(output, "PYTORCH_API")))
        return "FRAMEWORK";
    bool has_tasks = false;
    vec_each (device, &profile->devices)
        has_tasks |= device->tasks.count > 0;
    return !has_tasks && (has_file(output, "kernel_details.csv") || had_table(output, "TASK")) ? "PROF_*"
                                                                                               : NULL;
}

void torch_output_write(struct torch_output *output)
{
    const char *missing = missing_source(output);
    if (missing) {
        output->failure =
            arena_text(&output->arena,
                       "%s was made from records of %s that are gone, so it is kept. Write elsewhere "
                       "with --dest=DIR",
                       output->path, missing);
        return;
    }
    struct writing w = {.output = output};
    int error = staging_open(&w.staging, output->path, ".");
    if (!error)
        stage_files(&w);
    if (!error && !output->failure) {
        remove_earlier(&w);
        error = staging_publish(&w.staging);
    }
    if (error)
        fail(output, strerror(-error));
    if (output->failure)
        output->files.count = 0;
    staging_close(&w.staging);
}

void torch_output_free(struct torch_output *output)
{
    vec_free(&output->files);
    arena_free(&output->arena);
}
