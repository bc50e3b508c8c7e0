#include "base/print.h"
#include "cli/cairn/commands.h"
#include "cli/cairn/input_torch.h"
#include "sinks/sql/results.h"
#include "sinks/sql/tables.h"
#include "views/torch/device_time.h"

#include <errno.h>

enum { CSV, JSON, HELP, FLAG_COUNT };

static const struct flag flags[FLAG_COUNT] = {
    [CSV] = {"csv", .help = "Print CSV."},
    [JSON] = {"json", .help = "Print {\"rows\": [...]}, with an object for each row."},
    [HELP] = {"help", .help = "Print this help.", .alias = "h"},
};

static const struct help help = {
    "usage: cairn sql [OPTION...] CAPTURE [QUERY|-]\n\n"
    "Runs SQLite's SQL on a raw capture. Each report is a table with the columns of its CSV file, and "
    "so\n"
    "is each table of the exported database. Without a query, it lists the tables that have rows.",
    "  cairn sql prof/\n"
    "  cairn sql prof/ 'SELECT \"OP Type\", sum(\"Task Duration(us)\") FROM op_summary GROUP BY 1'\n"
    "  cairn sql prof/ --step=3 --csv \"SELECT * FROM op_summary WHERE [Task Type] = 'AI_CPU'\"\n"
    "  cairn sql prof.tar.zst --json - < query.sql",
};

/* A query that lists the tables with rows. The caller frees it with sqlite3_free(). */
static char *listing(sqlite3 *db)
{
    sqlite3_stmt *all = NULL;
    sqlite3_prepare_v2(
        db, "SELECT 'main', name FROM main.sqlite_master UNION ALL SELECT 'db', name FROM db.sqlite_master",
        -1, &all, NULL);
    sqlite3_str *sql = sqlite3_str_new(db);
    for (bool is_first = true; sqlite3_step(all) == SQLITE_ROW; is_first = false) {
        const char *schema = (const char *)sqlite3_column_text(all, 0),
                   *table = (const char *)sqlite3_column_text(all, 1);
        sqlite3_str_appendf(sql,
                            "%sSELECT '%s%q' AS \"table\", (SELECT group_concat(name, ', ') FROM "
                            "pragma_table_info(%Q, %Q)) AS columns WHERE EXISTS (SELECT 1 FROM %s.\"%w\")",
                            is_first ? "" : " UNION ALL ", strcmp(schema, "db") == 0 ? "db." : "", table,
                            table, schema, schema, table);
    }
    sqlite3_finalize(all);
    return sqlite3_str_finish(sql);
}

static void say_failure(sqlite3 *db, const struct command_input *input)
{
    struct text cause = text_of(sqlite3_errmsg(db));
    print_line(stderr, "%s: %s.", program_invocation_short_name, cause.data);
    if (text_starts(cause, "no such column") || text_starts(cause, "no such function"))
        fputs("A column's name goes in \"double quotes\" or [brackets], and a text in 'single quotes'.\n",
              stderr);
    if (text_starts(cause, "no such"))
        print_line(stderr, "This lists the tables and their columns: cairn sql \"%s\"", input->path);
}

/* A report that the query reads and that has no rows would pass for an answer of zero. */
struct watch {
    const struct catalog *catalog;
    struct intern said;
};

static int say_why_empty(void *context, int action, const char *title, const char *column, const char *schema,
                         const char *view)
{
    (void)column, (void)schema, (void)view;
    struct watch *watch = context;
    const char *why = NULL;
    bool has_rows = false;
    vec_each (table, &watch->catalog->reports)
        if (action == SQLITE_READ && sqlite3_stricmp((*table)->name, title) == 0) {
            has_rows |= (*table)->parts.count > 0;
            why = (*table)->why_empty ? (*table)->why_empty : why;
        }
    uint32_t before = intern_count(&watch->said);
    if (why && !has_rows && intern_string(&watch->said, title) == before)
        print_line(stderr, "%s: %s has no rows: %s.", program_invocation_short_name, title, why);
    return SQLITE_OK;
}

static bool run_statements(sqlite3 *db, const char *query, enum result_format format,
                           const struct command_input *input)
{
    bool has_rounded_times = false, failed = false;
    while (*query && !failed) {
        sqlite3_stmt *statement = NULL;
        failed = sqlite3_prepare_v2(db, query, -1, &statement, &query) != SQLITE_OK ||
                 (statement &&
                  print_result(statement, format, &input->capture, &has_rounded_times) != SQLITE_DONE);
        end_answer();
        if (failed)
            say_failure(db, input);
        sqlite3_finalize(statement);
    }
    if (has_rounded_times)
        print_line(stderr,
                   "%s: SQL rounds microseconds since 1970 to 0.25. The tables in db have exact nanoseconds.",
                   program_invocation_short_name);
    return !failed;
}

/* Where torch_npu has a report of the same name as msprof, a copy is left out, and another gets a prefix. */
static void rename_torch_reports(struct torch_catalog *views)
{
    vec_each (own, &views->reports)
        vec_each (other, &views->catalog.reports) {
            if (*other == *own)
                break;
            if (strcmp((*other)->name, (*own)->name) != 0)
                continue;
            if (strcmp((*other)->columns, (*own)->columns) == 0)
                (*own)->columns = "";
            else if (*(*own)->columns)
                (*own)->name = arena_text(&views->catalog.arena, "torch_%s", (*own)->name);
        }
}

static int answer(const struct command_input *input, const char *query, enum result_format format)
{
    if (input->is_csv) {
        print_line(stderr,
                   "%s: %s is a CSV file, and this command needs a capture. stats, diff and report read it.",
                   program_invocation_short_name, input->path);
        return 1;
    }
    if (input->capture.simulated)
        print_line(stderr, "%s: %s is of a simulated device: the times are modelled, not measured.",
                   program_invocation_short_name, input->capture.title);
    struct torch_catalog views;
    struct torch_groups groups = group_by_torch(&input->profile);
    input_catalog(input, &views);
    rename_torch_reports(&views);
    if (input->profile.torch)
        add_torch_device_time(&views.catalog, &groups);
    sqlite3 *db = sql_open(&views.catalog);
    struct watch watch = {.catalog = &views.catalog};
    char *own = query ? NULL : listing(db);
    if (query)
        sqlite3_set_authorizer(db, say_why_empty, &watch);
    bool is_answered = run_statements(db, query ? query : own, format, input);
    sqlite3_free(own);
    sqlite3_close(db);
    intern_free(&watch.said);
    torch_catalog_free(&views);
    torch_groups_free(&groups);
    return !is_answered;
}

/* Null after a refusal. The caller frees it. */
static char *read_query(const char *word)
{
    enum { MOST_MIB = 16, LONGEST = MOST_MIB << 20 };
    char *text = flag_is(word, "-") ? resize(NULL, LONGEST + 2, 1) : NULL;
    size_t size = text ? fread(text, 1, LONGEST + 1, stdin) : 0;
    if (text)
        text[size] = '\0';
    struct text query = text_without_bom(text_of(size > 0 ? text : flag_is(word, "-") ? "" : word));
    char *copy = NULL;
    if (size > 0 && strlen(text) < size)
        refuse("the query holds a null byte, as UTF-16 does; save it as UTF-8");
    else if (size > LONGEST)
        refuse("the query is above the limit of %d MiB", MOST_MIB);
    else if (strspn(query.data, " \t\r\n;") == query.size)
        refuse("the query is empty");
    else
        copy = formatted("%s", query.data);
    free(text);
    return copy;
}

int command_sql(int argc, char **argv)
{
    const char *given[FLAG_COUNT] = {0}, *selecting[INPUT_FLAGS] = {0};
    const struct flag_group groups[] = {{"Options", flags, FLAG_COUNT, given}, input_flags(selecting)};
    int ending = 0;
    char **words = read_command_line(&help, groups, COUNT_OF(groups), argc, argv, &ending);
    if (!words)
        return ending;
    bool has_query = words[0] && words[1];
    if ((given[CSV] && given[JSON] && !refuse("give --csv or --json, not both")) ||
        (has_query && words[2] && !refuse("give one capture, and then the query in quotes")))
        return EXIT_USAGE;
    char *query = has_query ? read_query(words[1]) : NULL;
    if (has_query && !query)
        return EXIT_USAGE;
    struct command_input input;
    int status = input_open(&input, words[0], selecting);
    if (status == 0)
        status = answer(&input, query, given[JSON] ? RESULT_JSON : given[CSV] ? RESULT_CSV : RESULT_TABLE);
    input_close(&input);
    free(query);
    return status;
}
