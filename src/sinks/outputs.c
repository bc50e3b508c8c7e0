#include "sinks/outputs.h"

#include "base/progress.h"
#include "sinks/database.h"
#include "sinks/receipt.h"
#include "sinks/text_files.h"

#include <errno.h>
#include <unistd.h>

struct writing {
    struct exporting *export;
    struct staging staging;
    struct text_files text;
    char *db_path, *db_failure;
    uint64_t db_rows;
};

/* The database takes longest and one thread only, so it starts first. The advice is found beside it. */
static void write_some(void *context, size_t index, unsigned worker)
{
    struct writing *w = context;
    if (w->export->choice.db && index == 0)
        w->db_failure = write_database(w->export->catalog, w->db_path, &w->db_rows);
    else if (index == w->export->choice.db)
        w->export->advice = advise(w->export->catalog->profile);
    else
        text_files_write(&w->text, index - w->export->choice.db - 1, worker);
    if (w->export->choice.db && index == 0 && w->db_failure)
        w->text.error = -ECANCELED;
}

static void keep(struct writing *w, const char *scratch, struct written file)
{
    staging_keep(&w->staging, scratch, "%s", file.name);
    vec_push(&w->export->files, file);
}

static void keep_texts(struct writing *w, bool timelines)
{
    struct exporting *export = w->export;
    vec_each (file, &w->text.files) {
        const struct planned_file *plan = file->plan;
        for (size_t i = 0; timelines == !plan->table && i < file->slices.count; i++) {
            const char *slice = file->slices.count > 1 ? arena_text(&export->arena, "_slice_%zu", i) : "";
            const char *title = arena_text(&export->arena, "%s%s_%s.%s", plan->stem, slice, export->stamp,
                                           plan->kind == TEXT_CSV ? "csv" : "json");
            keep(w, file->slices.items[i].path,
                 (struct written){title, file->slices.items[i].rows, timelines});
        }
    }
}

static void note_absences(const struct writing *w)
{
    vec_each (table, &w->export->catalog->reports) {
        bool is_absent = w->export->choice.text && !w->export->choice.no_reports && (*table)->why_empty;
        vec_each (file, &w->text.files)
            is_absent &= file->plan->table != *table || !file->slices.count;
        if (is_absent)
            add_absence(w->export->findings, (*table)->name, (*table)->why_empty);
    }
}

static const char *write_failure(struct exporting *export, const char *cause)
{
    return arena_text(&export->arena, "cannot write to %s: %s. Choose another place with --dest=DIR",
                      export->root, cause);
}

/* torch_npu starts to read everything once it sees a CSV file, so those get their names last. */
static void write_files(struct writing *w)
{
    struct exporting *export = w->export;
    uint64_t items = export->choice.db ? database_items(export->catalog) : 0;
    planned_files plan = plan_files(&export->arena, export->catalog, &export->choice, &export->selection);
    items += text_files_open(&w->text, export->catalog, &plan, &w->staging);
    w->db_path = staging_scratch(&w->staging);
    progress_begin("Writing", items);
    parallel_for(export->choice.db + 1 + w->text.chunks.count, write_some, w);
    int error = text_files_finish(&w->text);
    if (!w->db_failure && !error && !export->choice.no_reports)
        error = stage_advice(export, &w->staging);
    if (w->db_failure || error) {
        export->failure = write_failure(export, w->db_failure ? w->db_failure : strerror(-error));
    } else {
        keep_texts(w, true);
        if (export->choice.db)
            keep(w, w->db_path,
                 (struct written){arena_text(&export->arena, "msprof_%s.db", export->stamp), w->db_rows,
                                  false});
        keep_texts(w, false);
        note_absences(w);
    }
    if (export->failure) { /* Makes room for the receipt on a full disk. */
        staging_drop(&w->staging);
        export->advice_files.count = 0;
        unlink(w->db_path);
        vec_each (file, &w->text.files)
            vec_each (slice, &file->slices)
                unlink(slice->path);
    }
    text_files_free(&w->text);
    vec_each (file, &plan)
        vec_free(&file->parts);
    vec_free(&plan);
    free(w->db_path);
    free(w->db_failure);
}

enum outcome outcome_of_profile(const struct profile *profile, const struct findings *findings)
{
    if (findings->losses.count)
        return OUTCOME_PARTIAL;
    uint64_t kernels = count_operators(profile);
    vec_each (device, &profile->devices)
        kernels += device->nameless_kernels;
    return kernels ? OUTCOME_COMPLETE : OUTCOME_NO_KERNELS;
}

void export_write(struct exporting *export)
{
    struct writing w = {.export = export};
    int error = staging_open(&w.staging, export->root, REPORT_DIRECTORY);
    if (!error) {
        memcpy(export->stamp, w.staging.stamp, sizeof export->stamp);
        export->has_older = w.staging.has_older;
        export->is_unreadable = !has_records(export->catalog->profile) && export->findings->losses.count;
        if (export->is_unreadable)
            export->failure = "none of its records can be read";
        else
            write_files(&w);
        export->outcome =
            export->failure ? OUTCOME_FAILED : outcome_of_profile(export->catalog->profile, export->findings);
        error = stage_receipt(export, &w.staging);
    }
    error = error ? error : staging_publish(&w.staging);
    progress_end();
    if (error && !export->failure)
        export->failure = write_failure(export, strerror(-error));
    if (export->failure) {
        export->outcome = OUTCOME_FAILED;
        export->files.count = 0;
    }
    staging_close(&w.staging);
}

void export_free(struct exporting *export)
{
    vec_free(&export->files);
    vec_free(&export->advice_files);
    advice_free(&export->advice);
    arena_free(&export->arena);
}
