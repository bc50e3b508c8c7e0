/* Long tables of numbers are written as pages. The rest goes through SQL, where most of a row's cost is in
 * starting and ending a statement, so each INSERT carries many. */
#include "sinks/database.h"

#include "base/progress.h"
#include "sinks/database_pages.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

/* Older SQLite allows 999 parameters. */
enum { BATCH_PARAMETERS = 600, STEP_ITEMS = 1 << 14, LONG_TABLE = 500 };

struct insert {
    sqlite3_stmt *statement;
    struct value bound[BATCH_PARAMETERS]; /* Binding costs as much as storing, and most values repeat. */
};

struct writer {
    struct row row; /* First, so that emit_row finds the rest. */
    const struct profile *profile;
    sqlite3 *db;
    int fd;
    char *failure;
    uint64_t rows;
    struct intern strings; /* STRING_IDS. */
    uint32_t *string_ids;  /* By name: the id plus one. */

    const struct table *table;
    bool created;
    size_t width, batch_rows, pending;
    bool holds_text[MAX_CELLS];
    struct intern texts;
    struct value values[BATCH_PARAMETERS];
    struct insert batch, single;

    bool is_paged; /* Its rows go to `pages`, from the first until one cannot. */
    enum affinity affinities[MAX_CELLS];
    uint32_t value_ids[MAX_CELLS];
    struct table_pages pages;
};

static void check(struct writer *w, int code)
{
    if (code == SQLITE_OK || code == SQLITE_DONE || w->failure)
        return;
    int cause = (code & 0xFF) == SQLITE_FULL ? ENOSPC : sqlite3_system_errno(w->db);
    if (!cause && (code & 0xFF) == SQLITE_IOERR) /* After a failed COMMIT, only the file has it. */
        sqlite3_file_control(w->db, "main", SQLITE_FCNTL_LAST_ERRNO, &cause);
    w->failure = formatted("%s", cause ? strerror(cause) : sqlite3_errmsg(w->db));
}

static void execute(struct writer *w, char *sql)
{
    if (!w->failure)
        check(w, sqlite3_exec(w->db, sql, NULL, NULL, NULL));
    free(sql);
}

static uint32_t string_id(struct writer *w, const struct cell *cell)
{
    uint32_t unused = 0, *known = cell->kind == CELL_NAME ? &w->string_ids[cell->integer] : &unused;
    if (!*known) {
        struct text text = cell_string(w->profile, cell);
        *known = intern(&w->strings, text.data, text.size) + 1;
    }
    return *known - 1;
}

static void prepare(struct writer *w, struct insert *insert, size_t rows)
{
    const struct table *table = w->table;
    sqlite3_str *sql = sqlite3_str_new(w->db);
    /* OR FAIL spares SQLite a journal for each statement. */
    sqlite3_str_appendf(sql, "INSERT OR FAIL INTO %s VALUES", table->name);
    for (int row = 0, at = 1; row < (int)rows; row++, at += (int)w->width) {
        for (int i = 0; i < (int)table->value_count; i++)
            sqlite3_str_appendf(sql, "%s(?%d,%u,?%d)", row || i ? "," : "", at, w->value_ids[i], at + 1 + i);
        for (size_t i = 0; !table->value_count && i < w->width; i++)
            sqlite3_str_appendf(sql, "%s?%s", i ? "," : row ? ",(" : "(", i + 1 == w->width ? ")" : "");
    }
    check(w, sqlite3_str_errcode(sql));
    char *text = sqlite3_str_finish(sql);
    if (!w->failure)
        check(w, sqlite3_prepare_v2(w->db, text, -1, &insert->statement, NULL));
    sqlite3_free(text);
    memset(insert->bound, 0, rows * w->width * sizeof *insert->bound);
}

static void create_table(struct writer *w)
{
    execute(w, formatted("CREATE TABLE %s (%s)", w->table->name, w->table->columns));
    if (w->table->index) /* Rows come in its order, where keeping it costs less than sorting. */
        execute(w, formatted("CREATE INDEX %s", w->table->index));
    for (size_t i = 0; i < w->table->value_count; i++)
        w->value_ids[i] = intern_string(&w->strings, w->table->value_names[i]);
    w->created = true;
}

static void store(struct writer *w, struct insert *insert, const struct value *values, size_t rows)
{
    if (!w->created)
        create_table(w);
    if (!insert->statement)
        prepare(w, insert, rows);
    if (w->failure)
        return;
    for (int i = 0; i < (int)(rows * w->width); i++) {
        const struct value *value = &values[i];
        if (value->kind == insert->bound[i].kind && value->integer == insert->bound[i].integer)
            continue;
        insert->bound[i] = *value;
        if (value->kind == VALUE_INTEGER)
            sqlite3_bind_int64(insert->statement, i + 1, value->integer);
        else if (value->kind == VALUE_REAL)
            sqlite3_bind_double(insert->statement, i + 1, value->real);
        else if (value->kind == VALUE_TEXT) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
            check(w, sqlite3_bind_text(insert->statement, i + 1, interned(&w->texts, value->integer), -1,
                                       SQLITE_TRANSIENT));
        else
            sqlite3_bind_null(insert->statement, i + 1);
    }
    check(w, sqlite3_step(insert->statement));
    sqlite3_reset(insert->statement);
    w->rows += rows * MAX(w->table->value_count, 1);
}

static struct value value_of(struct writer *w, const struct cell *cell, bool holds_text)
{
    switch (cell->kind) {
    case CELL_NONE:
        return (struct value){.kind = VALUE_NULL};
    case CELL_REAL:
        return (struct value){VALUE_REAL, .real = cell->real};
    case CELL_NAME:
    case CELL_TEXT: {
        if (!holds_text)
            return (struct value){VALUE_INTEGER, .integer = string_id(w, cell)};
        struct text text = cell_string(w->profile, cell);
        return (struct value){VALUE_TEXT, .integer = intern(&w->texts, text.data, text.size)};
    }
    default:
        if (cell->kind == CELL_UNSIGNED && cell->integer < 0)
            return (struct value){VALUE_REAL, .real = (double)(uint64_t)cell->integer};
        return (struct value){VALUE_INTEGER, .integer = cell->integer};
    }
}

/* Of the table that was created last, or 0. */
static uint32_t root_page(struct writer *w)
{
    sqlite3_stmt *query = NULL;
    check(w, sqlite3_prepare_v2(w->db, "SELECT rootpage FROM sqlite_master ORDER BY rowid DESC", -1, &query,
                                NULL));
    uint32_t root = query && sqlite3_step(query) == SQLITE_ROW ? sqlite3_column_int64(query, 0) : 0;
    sqlite3_finalize(query);
    return root;
}

static void begin_pages(struct writer *w)
{
    create_table(w);
    uint32_t root = root_page(w);
    execute(w, formatted("COMMIT"));
    w->is_paged = !w->failure &&
                  pages_begin(&w->pages, w->fd, root, w->affinities, w->table->value_count ? 3 : w->width);
    if (!w->is_paged)
        execute(w, formatted("BEGIN"));
}

static void end_pages(struct writer *w)
{
    int error = pages_finish(&w->pages);
    if (error && !w->failure)
        w->failure = formatted("%s", strerror(-error));
    execute(w, formatted("BEGIN"));
    w->is_paged = false;
}

static bool add_to_pages(struct writer *w, const struct value *values)
{
    if (!w->table->value_count)
        return pages_add(&w->pages, values);
    for (size_t i = 0; i < w->table->value_count; i++) /* Numbers without a key, so none is refused. */
        pages_add(&w->pages,
                  (struct value[]){values[0], {VALUE_INTEGER, .integer = w->value_ids[i]}, values[1 + i]});
    return true;
}

static void emit_row(struct row *row)
{
    struct writer *w = (struct writer *)row;
    struct value *values = w->values + w->pending * w->width;
    for (size_t i = 0; i < w->width; i++)
        values[i] = value_of(w, &row_cells(row)[i], w->holds_text[i]);
    if (w->is_paged && !w->created)
        begin_pages(w);
    if (w->is_paged && add_to_pages(w, values)) {
        w->rows += MAX(w->table->value_count, 1);
        return;
    }
    if (w->is_paged)
        end_pages(w);
    if (++w->pending < w->batch_rows)
        return;
    store(w, &w->batch, w->values, w->batch_rows);
    w->pending = 0;
}

static uint64_t table_items(const struct table *table)
{
    uint64_t items = 0;
    vec_each (part, &table->parts)
        items += part->size * MAX(table->value_count, 1);
    return items;
}

/* Of "<name> <type>". False for a type or constraint that only SQLite knows. */
static bool find_affinity(struct text column, enum affinity *affinity)
{
    static const struct {
        const char *type;
        enum affinity affinity;
    } known[] = {{"INTEGER", AFFINITY_NUMERIC},
                 {"NUMERIC", AFFINITY_NUMERIC},
                 {"REAL", AFFINITY_REAL},
                 {"TEXT", AFFINITY_TEXT},
                 {"INTEGER PRIMARY KEY", AFFINITY_ROWID}};
    text_cut(&column, ' ');
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (text_is(column, known[i].type)) {
            *affinity = known[i].affinity;
            return true;
        }
    return false;
}

static void write_table(struct writer *w, const struct catalog *catalog, const struct table *table)
{
    w->table = table;
    w->created = false;
    w->is_paged = !table->index && table_items(table) >= LONG_TABLE;
    memset(w->holds_text, 0, sizeof w->holds_text);
    w->width = 0;
    for (struct text rest = text_of(table->columns); rest.size; w->width++) {
        struct text column = text_cut(&rest, ',');
        w->holds_text[w->width] = text_ends(column, " TEXT");
        w->is_paged &= find_affinity(column, &w->affinities[w->width]);
        w->is_paged &= !table->value_count || w->affinities[w->width] <= AFFINITY_REAL;
    }
    if (table->value_count)
        w->width = 1 + table->value_count;
    w->batch_rows = BATCH_PARAMETERS / MAX(w->width, 1);
    vec_each (part, &table->parts)
        for (size_t from = 0; from < part->size && !w->failure; from += STEP_ITEMS) {
            struct range range = part_range(catalog, part, from, MIN(from + STEP_ITEMS, part->size));
            part->rows(&range, &w->row);
            progress_add((range.to - from) * MAX(table->value_count, 1));
        }
    if (w->is_paged && w->created)
        end_pages(w);
    for (size_t i = 0; i < w->pending; i++)
        store(w, &w->single, w->values + i * w->width, 1);
    w->pending = 0;
    sqlite3_finalize(w->batch.statement);
    sqlite3_finalize(w->single.statement);
    w->batch.statement = w->single.statement = NULL;
    intern_free(&w->texts);
}

static void string_rows(const struct range *range, struct row *row)
{
    for (uint32_t id = range->from; id < range->to; id++)
        row_emit(row, cell_integer(id), cell_text(interned(range->data, id)));
}

uint64_t database_items(const struct catalog *catalog)
{
    uint64_t items = 0;
    vec_each (table, &catalog->database)
        items += table_items(*table);
    return items;
}

char *write_database(const struct catalog *catalog, const char *path, uint64_t *rows)
{
    struct writer *w = zeroed(1, sizeof *w);
    w->row.emit = emit_row;
    w->profile = catalog->profile;
    w->string_ids = zeroed(intern_count(&w->profile->strings), sizeof *w->string_ids);
    /* Readers take these two ids for the kinds of memory event. */
    intern_string(&w->strings, "release");
    intern_string(&w->strings, "allocate");

    /* Its counting of memory takes a lock for each allocation. Later calls are refused, which is harmless. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    char *plain_path = formatted("%s%s", *path == '/' ? "" : "./", path); /* Never a file: URI. */
    w->fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0640); /* SQLite would let everyone read it. */
    if (w->fd < 0)
        w->failure = formatted("%s", strerror(errno));
    check(w, sqlite3_open_v2(plain_path, &w->db,
                             SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, "unix-none"));
    free(plain_path);
    /* Nobody sees the file before it is whole, so it needs no locks, journal or waiting for the disk. */
    execute(w, formatted("PRAGMA page_size=%d; PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; PRAGMA "
                         "cache_size=-1024; BEGIN",
                         database_items(catalog) > 10000 ? 16384 : 4096));
    vec_each (table, &catalog->database)
        write_table(w, catalog, *table);
    struct table strings = {.name = "STRING_IDS", .columns = "id INTEGER PRIMARY KEY,value TEXT"};
    add_rows(&strings, string_rows, catalog->without_string_ids ? 0 : intern_count(&w->strings), NULL,
             &w->strings);
    write_table(w, catalog, &strings);
    vec_free(&strings.parts);
    execute(w, formatted("COMMIT"));
    sqlite3_close(w->db);
    if (w->fd >= 0 && close(w->fd) && !w->failure)
        w->failure = formatted("%s", strerror(errno));

    char *failure = w->failure;
    *rows = w->rows;
    intern_free(&w->strings);
    free(w->string_ids);
    free(w);
    return failure;
}
