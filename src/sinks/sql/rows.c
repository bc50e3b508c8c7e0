#include "sinks/sql/rows.h"

#include "base/number.h"
#include "base/parallel.h"
#include "base/sort.h"

enum {
    PIECE_ITEMS = 1 << 13,
    SAMPLE_ITEMS = 256,
    OWN_TEXT = -1 /* A value's type while it holds an id in its block's texts. */
};

struct sql_source sql_source_of(const struct catalog *catalog, const struct table *table, bool is_report)
{
    struct sql_source source = {catalog, table, .is_report = is_report};
    vec_each (part, &table->parts)
        for (size_t from = 0; from < part->size; from += PIECE_ITEMS)
            vec_push(&source.pieces, {part, from, MIN(from + PIECE_ITEMS, part->size)});
    return source;
}

struct reading {
    const struct sql_source *source;
    const indices *columns;
    size_t first;
    struct sql_block *blocks;
};

struct collector {
    struct row row; /* First, so that the emit functions find the rest. */
    const struct reading *reading;
    struct sql_block block;
};

static inline struct sql_value value_of(struct collector *c, const struct cell *cell)
{
    const struct sql_source *source = c->reading->source;
    switch (cell->kind) {
    case CELL_NONE:
        return (struct sql_value){.type = SQLITE_NULL};
    case CELL_REAL:
        return (struct sql_value){SQLITE_FLOAT, .real = source->is_report
                                                            ? rounded_as_put(cell->real, (int)cell->size)
                                                            : cell->real};
    case CELL_NAME:
    case CELL_TEXT: {
        struct text text = cell_string(source->catalog->profile, cell);
        if (cell->kind == CELL_NAME)
            return (struct sql_value){SQLITE_TEXT, text.size, .text = text.data};
        return (struct sql_value){OWN_TEXT, text.size,
                                  .integer = intern(&c->block.texts, text.data, text.size)};
    }
    case CELL_DURATION:
    case CELL_TIME:
        if (source->is_report)
            return (struct sql_value){SQLITE_FLOAT, .real = (double)((long double)cell->integer / 1000)};
        break;
    case CELL_UNSIGNED:
        if (cell->integer < 0)
            return (struct sql_value){SQLITE_FLOAT, .real = (double)(uint64_t)cell->integer};
        break;
    case CELL_INTEGER:
        break;
    }
    return (struct sql_value){SQLITE_INTEGER, .integer = cell->integer};
}

static void collect(struct collector *c, const struct cell *cells, size_t count)
{
    const indices *columns = c->reading->columns;
    struct sql_value *value = vec_reserve(&c->block.values, columns->count) + c->block.values.count;
    c->block.values.count += columns->count;
    vec_each (column, columns)
        *value++ = *column < count ? value_of(c, &cells[*column]) : (struct sql_value){.type = SQLITE_NULL};
}

static void collect_row(struct row *row)
{
    collect((struct collector *)row, row_cells(row), row->count);
}

static void collect_named_values(struct row *row)
{
    struct collector *c = (struct collector *)row;
    const struct table *table = c->reading->source->table;
    for (size_t i = 0; i < table->value_count; i++) {
        const struct cell cells[] = {row->cells[0], cell_text(table->value_names[i]), row->cells[1 + i]};
        collect(c, cells, COUNT_OF(cells));
    }
}

static void read_piece(void *context, size_t index, unsigned worker)
{
    (void)worker;
    const struct reading *reading = context;
    const struct sql_source *source = reading->source;
    const struct sql_piece *piece = &source->pieces.items[reading->first + index];
    struct collector c = {{.emit = collect_named_values}, .reading = reading};
    if (!source->table->value_count)
        c.row = (struct row){collect_row, .needed = *vec_last(reading->columns) + 1};
    struct range range = part_range(source->catalog, piece->part, piece->from, piece->to);
    vec_reserve(&c.block.values, (piece->to - piece->from) * reading->columns->count);
    piece->part->rows(&range, &c.row);
    for (size_t i = 0; intern_count(&c.block.texts) && i < c.block.values.count; i++) {
        struct sql_value *value = &c.block.values.items[i];
        if (value->type == OWN_TEXT)
            *value = (struct sql_value){SQLITE_TEXT, value->size,
                                        .text = interned(&c.block.texts, value->integer)};
    }
    reading->blocks[index] = c.block;
}

void sql_rows_read(struct sql_rows *rows, const struct sql_source *source, const indices *columns,
                   size_t first, size_t count)
{
    sql_rows_free(rows);
    struct reading reading = {source, columns, first, vec_reserve(&rows->blocks, count)};
    rows->blocks.count = count;
    rows->first_piece = first;
    rows->width = columns->count;
    parallel_for(count, read_piece, &reading);
    size_t values = 0;
    vec_each (block, &rows->blocks)
        values += block->values.count;
    vec_reserve(&rows->all, values / columns->count);
    vec_each (block, &rows->blocks)
        for (size_t at = 0; at < block->values.count; at += columns->count)
            rows->all.items[rows->all.count++] = block->values.items + at;
}

void sql_rows_free(struct sql_rows *rows)
{
    vec_each (block, &rows->blocks) {
        vec_free(&block->values);
        intern_free(&block->texts);
    }
    vec_free(&rows->blocks);
    vec_free(&rows->all);
}

static void string_rows(const struct range *range, struct row *row);

bool *sql_numeric_columns(const struct sql_source *source, size_t width)
{
    bool *is_numeric = zeroed(width, sizeof *is_numeric);
    /* STRING_IDS is all text, and its one piece reads every other table. */
    if (!source->pieces.count || source->pieces.items[0].part->rows == string_rows)
        return is_numeric;
    struct sql_piece head = source->pieces.items[0];
    head.to = MIN(head.to, SAMPLE_ITEMS);
    struct sql_source sample = *source;
    sample.pieces.items = &head;
    indices columns = {0};
    for (uint32_t column = 0; column < width; column++)
        vec_push(&columns, column);
    struct sql_rows rows = {0};
    sql_rows_read(&rows, &sample, &columns, 0, 1);
    for (size_t column = 0; column < width; column++) {
        bool has_text = false, has_number = false;
        vec_each (row, &rows.all) {
            has_text |= (*row)[column].type == SQLITE_TEXT;
            has_number |= (*row)[column].type == SQLITE_INTEGER || (*row)[column].type == SQLITE_FLOAT;
        }
        is_numeric[column] = has_number || !has_text;
    }
    sql_rows_free(&rows);
    vec_free(&columns);
    return is_numeric;
}

int64_t sql_row_id(const struct sql_rows *rows, const struct sql_value *row)
{
    for (size_t i = 0;; i++) {
        const struct sql_block *block = &rows->blocks.items[i];
        size_t at = ((uintptr_t)row - (uintptr_t)block->values.items) / sizeof *row;
        if (at < block->values.count)
            return (int64_t)(((rows->first_piece + i) << 32) + at / rows->width + 1);
    }
}

/* SQLite's order: nulls, numbers of both kinds, then texts by their bytes. */
static bool is_less(const struct sql_value *a, const struct sql_value *b)
{
    if (a->type == SQLITE_NULL || b->type == SQLITE_NULL)
        return b->type != SQLITE_NULL;
    if (a->type != SQLITE_TEXT && b->type != SQLITE_TEXT) /* A long double holds both kinds exactly. */
        return (a->type == SQLITE_FLOAT ? a->real : (long double)a->integer) <
               (b->type == SQLITE_FLOAT ? b->real : (long double)b->integer);
    if (a->type != b->type)
        return b->type == SQLITE_TEXT;
    int order = memcmp(a->text, b->text, MIN(a->size, b->size));
    return order ? order < 0 : a->size < b->size;
}

DEFINE_SORT(sort_groups, struct sql_group, is_less(&a->value, &b->value))
DEFINE_SEARCH(groups_before, struct sql_group, struct sql_value, is_less(&item->value, &key))

/* Values are first told apart by their bits, which is quick, and only the distinct ones are compared. */
struct sql_groups sql_rows_sort(struct sql_rows *rows, size_t place)
{
    struct sql_groups groups = {0};
    struct intern distinct = {0};
    vec_reserve(&groups.all, 1);
    size_t count = rows->all.count;
    uint32_t *ids = resize(NULL, count + 1, sizeof *ids);
    for (size_t i = 0; i < count; i++) {
        const struct sql_value *value = &rows->all.items[i][place];
        ids[i] = intern(&distinct, value, sizeof *value);
        if (ids[i] == groups.all.count)
            vec_push(&groups.all, {*value, .id = ids[i]});
        groups.all.items[ids[i]].count++;
    }
    intern_free(&distinct);
    sort_groups(groups.all.items, groups.all.count, NULL);

    uint32_t *ranks = resize(NULL, groups.all.count + 1, sizeof *ranks), kept = 0, first = 0;
    for (size_t i = 0; i < groups.all.count; i++) {
        struct sql_group group = groups.all.items[i];
        if (!kept || is_less(&groups.all.items[kept - 1].value, &group.value))
            groups.all.items[kept++] = (struct sql_group){group.value, .first = first};
        ranks[group.id] = kept - 1;
        first += group.count;
    }
    groups.all.count = kept;

    const struct sql_value **sorted = resize(NULL, count + 1, sizeof(const struct sql_value *));
    for (size_t i = 0; i < count; i++) {
        struct sql_group *group = &groups.all.items[ranks[ids[i]]];
        sorted[group->first + group->count++] = rows->all.items[i];
    }
    free(rows->all.items);
    rows->all.items = sorted;
    rows->all.room = count;
    free(ranks);
    free(ids);
    return groups;
}

const struct sql_group *sql_group_of(const struct sql_groups *groups, struct sql_value value)
{
    size_t at = groups_before(groups->all.items, groups->all.count, value);
    return at < groups->all.count && !is_less(&value, &groups->all.items[at].value) ? &groups->all.items[at]
                                                                                    : NULL;
}

bool sql_has_numerals(const struct sql_groups *groups)
{
    size_t at =
        groups_before(groups->all.items, groups->all.count, (struct sql_value){SQLITE_TEXT, 1, .text = "+"});
    return at < groups->all.count && groups->all.items[at].value.text[0] <= '9' &&
           groups->all.items[at].value.text[0] >= '+';
}

struct text_finder {
    struct row row;
    struct intern texts;
};

static void find_texts(struct row *row)
{
    for (const struct cell *cell = row_cells(row), *end = cell + row->count; cell < end; cell++)
        if (cell->kind == CELL_TEXT)
            intern(&((struct text_finder *)row)->texts, cell->text, cell->size);
}

static void string_rows(const struct range *range, struct row *row)
{
    const struct catalog *catalog = range->data;
    struct text_finder finder = {.row.emit = find_texts};
    for (name id = 0; id < intern_count(&range->profile->strings); id++)
        intern_string(&finder.texts, name_string(range->profile, id));
    vec_each (table, &catalog->database) {
        for (size_t i = 0; i < (*table)->value_count; i++)
            intern_string(&finder.texts, (*table)->value_names[i]);
        vec_each (part, &(*table)->parts) {
            struct range whole = part_range(catalog, part, 0, part->size);
            if (part->rows != string_rows && !(*table)->value_count)
                part->rows(&whole, &finder.row);
        }
    }
    for (uint32_t id = 0; id < intern_count(&finder.texts); id++)
        row_emit(row, cell_text(interned(&finder.texts, id)), cell_text(interned(&finder.texts, id)));
    intern_free(&finder.texts);
}

void add_string_ids(struct catalog *catalog)
{
    add_rows(add_database_table(catalog, "STRING_IDS", "id INTEGER,value TEXT"), string_rows, 1, NULL,
             catalog);
}
