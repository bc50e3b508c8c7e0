/* SQLite makes no index of its own on a virtual table, and sorts a million rows slowly. So a table is read in
 * one of three ways: piece by piece, sorted for GROUP BY, or sorted for the lookups of a join. */
#include "sinks/sql/tables.h"

#include "sinks/sql/rows.h"

#include <ctype.h>

enum { MOST_PIECES_AT_ONCE = 8, LAST_USE_BIT = 63 };

/* One way to read a table, which SQLite may or may not choose. */
struct plan {
    indices columns;
    uint32_t *places; /* Of each of the table's columns among those. */
    indices order;    /* Places to sort by. For a lookup, that of its column. */
    bool is_lookup, is_sorted, seeks_number;
    uint64_t uses;
    struct sql_rows rows;
    struct sql_groups groups;
};

struct virtual_table {
    sqlite3_vtab base;
    struct sql_source source;
    size_t width;
    bool *is_numeric; /* Of each column. */
    double size;
    VEC(struct plan *) plans;
};

struct cursor {
    sqlite3_vtab_cursor base;
    const struct plan *plan;
    struct sql_rows streamed;
    bool is_streaming;
    size_t next_piece;
    const struct sql_value **at, **end;
};

char *sql_unique_name(struct intern *taken, struct text title)
{
    for (unsigned number = 1;; number++) {
        char *unique = number == 1 ? formatted("%.*s", (int)title.size, title.data)
                                   : formatted("%.*s_%u", (int)title.size, title.data, number);
        char *folded = formatted("%s", unique);
        for (char *letter = folded; *letter; letter++)
            *letter = (char)tolower((unsigned char)*letter);
        uint32_t before = intern_count(taken);
        bool is_new = intern_string(taken, folded) == before;
        free(folded);
        if (is_new)
            return unique;
        free(unique);
    }
}

/* The module's one argument is the table's place in its list. A column of numbers is declared NUMERIC, so
 * that it equals '2' as well as 2. That takes a look at the rows, which only a table in use is worth. */
static int declare_table(sqlite3 *db, void *context, int argc, const char *const *argv, sqlite3_vtab **made,
                         char **error, bool is_used)
{
    const struct catalog *catalog = context;
    bool is_report = strcmp(argv[1], "main") == 0;
    const tables *list = is_report ? &catalog->reports : &catalog->database;
    size_t index = argc == 4 ? strtoul(argv[3], NULL, 10) : SIZE_MAX, width = 0;
    if (index >= list->count) {
        *error = sqlite3_mprintf("the capture has no such table");
        return SQLITE_ERROR;
    }
    const struct table *table = list->items[index];
    for (struct text rest = text_of(table->columns); rest.size; width++)
        text_cut(&rest, ',');
    struct sql_source source = sql_source_of(catalog, table, is_report);
    bool *is_numeric = is_used ? sql_numeric_columns(&source, width) : zeroed(width, sizeof *is_numeric);
    sqlite3_str *sql = sqlite3_str_new(db);
    struct intern taken = {0};
    struct text rest = text_of(table->columns);
    for (size_t i = 0; i < width; i++) {
        struct text column = text_cut(&rest, ',');
        char *title = sql_unique_name(&taken, is_report ? column : text_cut(&column, ' '));
        sqlite3_str_appendf(sql, "%s\"%w\"%s", i ? "," : "CREATE TABLE x(", title,
                            is_numeric[i] ? " NUMERIC" : "");
        free(title);
    }
    intern_free(&taken);
    sqlite3_str_appendall(sql, ")");
    char *declaration = sqlite3_str_finish(sql);
    int code = declaration ? sqlite3_declare_vtab(db, declaration) : SQLITE_NOMEM;
    sqlite3_free(declaration);
    if (code != SQLITE_OK) {
        vec_free(&source.pieces);
        free(is_numeric);
        return code;
    }
    struct virtual_table *own = zeroed(1, sizeof *own);
    *own = (struct virtual_table){.source = source, .width = width, .is_numeric = is_numeric, .size = 100};
    vec_each (part, &table->parts)
        own->size += (double)(part->size * MAX(table->value_count, 1));
    *made = &own->base;
    return SQLITE_OK;
}

static int connect_table(sqlite3 *db, void *context, int argc, const char *const *argv, sqlite3_vtab **made,
                         char **error)
{
    return declare_table(db, context, argc, argv, made, error, true);
}

static int create_table(sqlite3 *db, void *context, int argc, const char *const *argv, sqlite3_vtab **made,
                        char **error)
{
    return declare_table(db, context, argc, argv, made, error, false);
}

static int disconnect_table(sqlite3_vtab *base)
{
    struct virtual_table *table = (struct virtual_table *)base;
    vec_each (each, &table->plans) {
        struct plan *plan = *each;
        vec_free(&plan->columns);
        vec_free(&plan->order);
        vec_free(&plan->groups.all);
        sql_rows_free(&plan->rows);
        free(plan->places);
        free(plan);
    }
    vec_free(&table->plans);
    vec_free(&table->source.pieces);
    free(table->is_numeric);
    free(table);
    return SQLITE_OK;
}

/* The equality to look rows up by, or -1. A join's is worth more than one with a constant. */
static int find_lookup(sqlite3_index_info *info)
{
    int found = -1;
    for (int i = 0; i < info->nConstraint; i++) {
        const struct sqlite3_index_constraint *term = &info->aConstraint[i];
        if (!term->usable || term->op != SQLITE_INDEX_CONSTRAINT_EQ || term->iColumn < 0 ||
            sqlite3_stricmp(sqlite3_vtab_collation(info, i), "BINARY") != 0)
            continue;
#if SQLITE_VERSION_NUMBER >= 3038000
        sqlite3_value *constant = NULL;
        if (sqlite3_vtab_rhs_value(info, i, &constant) == SQLITE_OK)
            continue;
#endif
        found = i;
    }
    return found;
}

static int plan_reading(sqlite3_vtab *base, sqlite3_index_info *info)
{
    struct virtual_table *table = (struct virtual_table *)base;
    struct plan *plan = zeroed(1, sizeof *plan);
    plan->places = zeroed(table->width, sizeof *plan->places);
    for (uint32_t column = 0; column < table->width; column++)
        if (info->colUsed >> MIN(column, LAST_USE_BIT) & 1) {
            plan->places[column] = plan->columns.count;
            vec_push(&plan->columns, column);
        }
    if (!plan->columns.count)
        vec_push(&plan->columns, 0);
    info->idxNum = (int)table->plans.count;
    vec_push(&table->plans, plan);

    int lookup = find_lookup(info);
    plan->is_lookup = lookup >= 0;
    info->estimatedCost = plan->is_lookup ? 20 : table->size;
    info->estimatedRows = plan->is_lookup ? 10 : (sqlite3_int64)table->size;
    if (plan->is_lookup) {
        info->aConstraintUsage[lookup].argvIndex = 1;
        plan->seeks_number = table->is_numeric[info->aConstraint[lookup].iColumn];
        vec_push(&plan->order, plan->places[info->aConstraint[lookup].iColumn]);
        return SQLITE_OK;
    }
    /* A descending order mostly has a LIMIT, with which SQLite keeps only the first rows. */
    bool ascends = info->nOrderBy > 0;
    for (int i = 0; i < info->nOrderBy; i++)
        ascends &= !info->aOrderBy[i].desc && info->aOrderBy[i].iColumn >= 0;
    for (int i = 0; ascends && i < info->nOrderBy; i++)
        vec_push(&plan->order, plan->places[info->aOrderBy[i].iColumn]);
    info->orderByConsumed = ascends;
    return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **made)
{
    (void)base;
    *made = zeroed(1, sizeof(struct cursor));
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
    sql_rows_free(&((struct cursor *)base)->streamed);
    free(base);
    return SQLITE_OK;
}

/* It starts with one piece, which is all that a LIMIT needs. */
static void stream_on(struct cursor *cursor)
{
    const struct sql_source *source = &((struct virtual_table *)cursor->base.pVtab)->source;
    while (cursor->at == cursor->end && cursor->next_piece < source->pieces.count) {
        size_t count =
            MIN(cursor->next_piece ? MOST_PIECES_AT_ONCE : 1, source->pieces.count - cursor->next_piece);
        sql_rows_read(&cursor->streamed, source, &cursor->plan->columns, cursor->next_piece, count);
        cursor->next_piece += count;
        cursor->at = cursor->streamed.all.items;
        cursor->end = cursor->at + cursor->streamed.all.count;
    }
}

/* SQLite checks each row again, so `all` is the answer where a number may equal one of the column's texts. */
static const struct sql_group *look_up(const struct plan *plan, sqlite3_value *wanted,
                                       const struct sql_group *all)
{
    struct sql_value value = {.type = plan->seeks_number ? sqlite3_value_numeric_type(wanted)
                                                         : sqlite3_value_type(wanted)};
    if ((value.type == SQLITE_INTEGER || value.type == SQLITE_FLOAT) && sql_has_numerals(&plan->groups))
        return all;
    if (value.type == SQLITE_INTEGER) {
        value.integer = sqlite3_value_int64(wanted);
    } else if (value.type == SQLITE_FLOAT) {
        value.real = sqlite3_value_double(wanted);
    } else if (value.type == SQLITE_TEXT) {
        value.text = (const char *)sqlite3_value_text(wanted);
        value.size = sqlite3_value_bytes(wanted);
    } else {
        return NULL;
    }
    return sql_group_of(&plan->groups, value);
}

static int begin_reading(sqlite3_vtab_cursor *base, int number, const char *unused, int argc,
                         sqlite3_value **argv)
{
    (void)unused;
    (void)argc;
    struct cursor *cursor = (struct cursor *)base;
    const struct virtual_table *table = (struct virtual_table *)base->pVtab;
    struct plan *plan = table->plans.items[number];
    cursor->plan = plan;
    cursor->at = cursor->end = NULL;
    cursor->next_piece = 0;
    /* What is read a second time is the inner side of a join, and is kept. */
    cursor->is_streaming = !plan->order.count && !plan->uses++;
    if (cursor->is_streaming) {
        stream_on(cursor);
        return SQLITE_OK;
    }
    cursor->next_piece = table->source.pieces.count;
    if (!plan->is_sorted) {
        sql_rows_read(&plan->rows, &table->source, &plan->columns, 0, table->source.pieces.count);
        for (size_t i = plan->order.count; i--;) {
            vec_free(&plan->groups.all);
            plan->groups = sql_rows_sort(&plan->rows, plan->order.items[i]);
        }
        plan->is_sorted = true;
    }
    const struct sql_group all = {.count = plan->rows.all.count};
    const struct sql_group *group = plan->is_lookup ? look_up(plan, argv[0], &all) : &all;
    if (group) {
        cursor->at = plan->rows.all.items + group->first;
        cursor->end = cursor->at + group->count;
    }
    return SQLITE_OK;
}

static int next_row(sqlite3_vtab_cursor *base)
{
    struct cursor *cursor = (struct cursor *)base;
    if (++cursor->at == cursor->end)
        stream_on(cursor);
    return SQLITE_OK;
}

static int is_at_end(sqlite3_vtab_cursor *base)
{
    return ((struct cursor *)base)->at == ((struct cursor *)base)->end;
}

static int give_value(sqlite3_vtab_cursor *base, sqlite3_context *result, int column)
{
    const struct cursor *cursor = (struct cursor *)base;
    const struct sql_value *value = *cursor->at + cursor->plan->places[column];
    if (value->type == SQLITE_INTEGER)
        sqlite3_result_int64(result, value->integer);
    else if (value->type == SQLITE_FLOAT)
        sqlite3_result_double(result, value->real);
    else if (value->type == SQLITE_TEXT) /* A streamed text goes away with its piece. */
        sqlite3_result_text(result, value->text,
                            (int)value->size, /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
                            cursor->is_streaming ? SQLITE_TRANSIENT : SQLITE_STATIC);
    return SQLITE_OK;
}

/* SQLite tells rows apart by it where it reads a table once for each side of an OR, and in a RIGHT JOIN. */
static int give_row_id(sqlite3_vtab_cursor *base, sqlite3_int64 *id)
{
    const struct cursor *cursor = (struct cursor *)base;
    *id = sql_row_id(cursor->is_streaming ? &cursor->streamed : &cursor->plan->rows, *cursor->at);
    return SQLITE_OK;
}

static const sqlite3_module module = {
    .xCreate = create_table,
    .xConnect = connect_table,
    .xBestIndex = plan_reading,
    .xDisconnect = disconnect_table,
    .xDestroy = disconnect_table,
    .xOpen = open_cursor,
    .xClose = close_cursor,
    .xFilter = begin_reading,
    .xNext = next_row,
    .xEof = is_at_end,
    .xColumn = give_value,
    .xRowid = give_row_id,
};

static void execute(sqlite3 *db, char *sql)
{
    if (sqlite3_exec(db, sql, NULL, NULL, NULL) != SQLITE_OK)
        fatal("cannot set up the tables: %s", sqlite3_errmsg(db));
    free(sql);
}

/* Where two views have a table of one name, for different chips, the one with rows has the name. */
static void create_tables(sqlite3 *db, const char *schema, const tables *list)
{
    struct intern taken = {0};
    for (int has_rows = 1; has_rows >= 0; has_rows--)
        for (size_t i = 0; i < list->count; i++) {
            const struct table *table = list->items[i];
            if ((table->parts.count > 0) != has_rows || !*table->columns)
                continue;
            char *title = sql_unique_name(&taken, text_of(table->name));
            if (has_rows || strcmp(title, table->name) == 0)
                execute(db, formatted("CREATE VIRTUAL TABLE %s.\"%s\" USING capture(%zu)", schema, title, i));
            free(title);
        }
    intern_free(&taken);
}

sqlite3 *sql_open(struct catalog *catalog)
{
    sqlite3 *db = NULL;
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    if (sqlite3_open_v2(":memory:", &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK ||
        sqlite3_create_module(db, "capture", &module, catalog) != SQLITE_OK)
        fatal("cannot start SQLite: %s", sqlite3_errmsg(db));
#ifdef SQLITE_DBCONFIG_DQS_DML /* Else a mistyped "Column" is a string, and its sum is 0. */
    sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DDL, 0, NULL);
#endif
    add_string_ids(catalog);
    execute(db, formatted("ATTACH ':memory:' AS db; PRAGMA temp_store=MEMORY; BEGIN"));
    create_tables(db, "main", &catalog->reports);
    create_tables(db, "db", &catalog->database);
    /* Undoing a change to the schema disconnects every table, and each connects again at its first use. */
    execute(db, formatted("COMMIT; BEGIN; CREATE TABLE undone(x); ROLLBACK"));
    return db;
}
