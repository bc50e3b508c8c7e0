#include "sinks/text_files.h"

#include "base/progress.h"
#include "base/sort.h"

/* Few enough that a chunk's text is still in the core's cache when it is written. */
enum { CHUNK_ITEMS = 1024 };

struct chunk {
    size_t file, turn;
    double share; /* Of its file that comes before it. */
    const struct part *part;
    size_t from, to;
};

DEFINE_SORT(sort_chunks, struct chunk, a->share < b->share)

static uint64_t add_file(struct text_files *text, const struct planned_file *plan)
{
    size_t first = text->chunks.count;
    uint64_t items = 0;
    vec_each (part, &plan->parts) {
        items += part->size;
        for (size_t from = 0; from < part->size; from += CHUNK_ITEMS)
            vec_push(&text->chunks, {text->files.count, text->chunks.count - first, 0, part, from,
                                     MIN(from + CHUNK_ITEMS, part->size)});
    }
    for (size_t i = first; i < text->chunks.count; i++)
        text->chunks.items[i].share = (double)(i - first) / (double)(text->chunks.count - first);
    vec_push(&text->files, {.plan = plan});
    return items;
}

uint64_t text_files_open(struct text_files *text, const struct catalog *catalog, const planned_files *plan,
                         struct staging *staging)
{
    *text = (struct text_files){catalog, staging, find_plain_strings(catalog->profile),
                                .lock = PTHREAD_MUTEX_INITIALIZER, .turned = PTHREAD_COND_INITIALIZER};
    uint64_t items = 0;
    vec_each (file, plan)
        items += add_file(text, file);
    /* A file takes one writer at a time, so all files advance together. */
    sort_chunks(text->chunks.items, text->chunks.count, NULL);
    return items;
}

static void note_error(struct text_files *text, int error)
{
    int none = 0;
    if (error)
        atomic_compare_exchange_strong(&text->error, &none, error);
}

static void close_slice(struct text_files *text, struct text_file *file)
{
    if (!file->slices.count)
        return;
    if (file->plan->kind != TEXT_CSV)
        bulk_write(&file->out, "]", 1);
    note_error(text, bulk_close(&file->out));
}

static void open_slice(struct text_files *text, struct text_file *file)
{
    close_slice(text, file);
    vec_push(&file->slices, {.path = staging_scratch(text->staging)});
    file->out = bulk_create(vec_last(&file->slices)->path);
    if (file->plan->kind == TEXT_CSV) {
        char *header =
            formatted("%s%s", file->plan->table->columns, file->plan->is_torch_csv ? "\r\n" : "\n");
        bulk_write(&file->out, header, strlen(header));
        free(header);
    }
}

static void write_chunk(struct text_files *text, struct text_file *file, struct chunk_text *chunk)
{
    uint64_t limit = file->plan->kind == TEXT_CSV && !file->plan->is_torch_csv ? ROWS_PER_CSV : UINT64_MAX;
    if (file->plan->kind != TEXT_CSV && !file->slices.count && chunk->text.count)
        chunk->text.items[0] = '[';
    for (size_t row = 0, from = 0; row < chunk->row_ends.count && !text->error;) {
        if (!file->slices.count || vec_last(&file->slices)->rows == limit)
            open_slice(text, file);
        size_t rows = MIN(chunk->row_ends.count - row, limit - vec_last(&file->slices)->rows);
        row += rows;
        vec_last(&file->slices)->rows += rows;
        bulk_write(&file->out, chunk->text.items + from, chunk->row_ends.items[row - 1] - from);
        note_error(text, file->out.error);
        from = chunk->row_ends.items[row - 1];
    }
}

static void format_chunk(const struct text_files *text, const struct chunk *chunk, struct chunk_text *buffer)
{
    struct range range = part_range(text->catalog, chunk->part, chunk->from, chunk->to);
    if (chunk->part->rows) {
        const struct planned_file *plan = text->files.items[chunk->file].plan;
        buffer->row.emit = plan->kind == TEXT_CSV ? emit_csv_row : emit_json_row;
        buffer->columns = plan->table->columns;
        buffer->has_crlf = plan->is_torch_csv;
        buffer->row.count = 0;
        buffer->row.wide = NULL;
        buffer->row.needed = 0;
        chunk->part->rows(&range, &buffer->row);
    } else {
        buffer->event.emit = emit_json_event;
        chunk->part->events(&range, &buffer->event);
    }
}

void text_files_write(struct text_files *text, size_t index, unsigned worker)
{
    const struct chunk *chunk = &text->chunks.items[index];
    struct text_file *file = &text->files.items[chunk->file];
    if (!text->buffers[worker])
        text->buffers[worker] = zeroed(1, sizeof(struct chunk_text));
    struct chunk_text *buffer = text->buffers[worker];
    buffer->strings = &text->strings;
    buffer->text.count = buffer->row_ends.count = 0;
    if (!text->error)
        format_chunk(text, chunk, buffer);

    pthread_mutex_lock(&text->lock);
    while (file->turn != chunk->turn)
        pthread_cond_wait(&text->turned, &text->lock);
    pthread_mutex_unlock(&text->lock);
    write_chunk(text, file, buffer);
    pthread_mutex_lock(&text->lock);
    file->turn++;
    pthread_cond_broadcast(&text->turned);
    pthread_mutex_unlock(&text->lock);
    progress_add(chunk->to - chunk->from);
}

int text_files_finish(struct text_files *text)
{
    vec_each (file, &text->files)
        close_slice(text, file);
    return text->error;
}

void text_files_free(struct text_files *text)
{
    vec_each (file, &text->files) {
        vec_each (slice, &file->slices)
            free(slice->path);
        vec_free(&file->slices);
    }
    for (size_t i = 0; i < MAX_WORKERS; i++)
        if (text->buffers[i]) {
            vec_free(&text->buffers[i]->text);
            vec_free(&text->buffers[i]->row_ends);
            free(text->buffers[i]);
        }
    vec_free(&text->files);
    vec_free(&text->chunks);
    free(text->strings.flags);
}
