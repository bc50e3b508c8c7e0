#include "sinks/outputs.h"

#include "base/progress.h"
#include "sinks/database.h"
#include "sinks/receipt.h"
#include "sinks/text_files.h"

#include <errno.h>
#include <unistd.h>

struct writing {
    struct export *export;
    struct staging staging;
    struct text_files text;
    char *db_path, *db_failure;
    uint64_t db_rows;
};

/* The database takes longest and one thread only, so it starts first. */
static void write_some(void *context, size_t index, unsigned worker)
{
    struct writing *w = context;
    if (w->export->db && index == 0)
        w->db_failure = write_database(w->export->catalog, w->db_path, &w->db_rows);
    else
        text_files_write(&w->text, index - w->export->db, worker);
    if (w->export->db && index == 0 && w->db_failure)
        w->text.error = -ECANCELED;
}

static void keep(struct writing *w, const char *scratch, const char *title, uint64_t rows)
{
    staging_keep(&w->staging, scratch, "%s", title);
    vec_push(&w->export->files, {title, rows});
}

static void keep_text(struct writing *w, const struct text_file *file)
{
    struct export *export = w->export;
    const char *kind = file->table ? file->table->name : "msprof";
    if (!file->slices.count && file->table && file->table->why_empty)
        add_absence(export->findings, kind, file->table->why_empty);
    for (size_t i = 0; i < file->slices.count; i++) {
        const char *slice = file->slices.count > 1 ? arena_text(&export->arena, "_slice_%zu", i) : "";
        const char *title = arena_text(&export->arena, REPORT_DIRECTORY "/%s%s_%s.%s", kind, slice,
                                       export->stamp, file->table ? "csv" : "json");
        keep(w, file->slices.items[i].path, title, file->slices.items[i].rows);
    }
}

static const char *write_failure(struct export *export, const char *cause)
{
    return arena_text(&export->arena, "cannot write to %s: %s. Choose another place with --dest=DIR",
                      export->root, cause);
}

/* torch_npu starts to read everything once it sees a CSV file, so those get their names last. */
static void write_files(struct writing *w)
{
    struct export *export = w->export;
    uint64_t items = export->db ? database_items(export->catalog) : 0;
    if (export->text)
        items += text_files_open(&w->text, export->catalog, &w->staging);
    w->db_path = staging_scratch(&w->staging);
    progress_begin("Writing", items);
    parallel_for(export->db + w->text.chunks.count, write_some, w);
    int error = text_files_finish(&w->text);
    if (w->db_failure || error) {
        export->failure = write_failure(export, w->db_failure ? w->db_failure : strerror(-error));
    } else {
        if (export->text)
            keep_text(w, &w->text.files.items[0]);
        if (export->db)
            keep(w, w->db_path, arena_text(&export->arena, "msprof_%s.db", export->stamp), w->db_rows);
        for (size_t i = 1; i < w->text.files.count; i++)
            keep_text(w, &w->text.files.items[i]);
    }
    if (export->failure) { /* Makes room for the receipt on a full disk. */
        unlink(w->db_path);
        vec_each (file, &w->text.files)
            vec_each (slice, &file->slices)
                unlink(slice->path);
    }
    text_files_free(&w->text);
    free(w->db_path);
    free(w->db_failure);
}

static enum outcome outcome_of(const struct export *export)
{
    if (export->failure)
        return OUTCOME_FAILED;
    if (export->findings->losses.count)
        return OUTCOME_PARTIAL;
    uint64_t kernels = count_operators(export->catalog->profile);
    vec_each (device, &export->catalog->profile->devices)
        kernels += device->nameless_kernels;
    return kernels ? OUTCOME_COMPLETE : OUTCOME_NO_KERNELS;
}

void export_write(struct export *export)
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
        export->outcome = outcome_of(export);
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

void export_free(struct export *export)
{
    vec_free(&export->files);
    arena_free(&export->arena);
}
