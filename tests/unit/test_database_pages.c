/* Tables that are written as pages, beside the same rows put in through SQL. */
#include "seeded.h"
#include "sinks/database.h"
#include "sinks/database_pages.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

enum { WIDTH = 5, ITEMS = 500, PAGE = 4096 };

struct sample {
    struct cell (*rows)[WIDTH];
    size_t count;
};

static void sample_rows(const struct range *range, struct row *row)
{
    const struct sample *sample = range->data;
    for (size_t i = sample->count * range->from / ITEMS; i < sample->count * range->to / ITEMS; i++) {
        memcpy(row->cells, sample->rows[i], sizeof *sample->rows);
        row_end(row);
    }
}

static struct cell random_integer(void)
{
    const int64_t power = INT64_C(1) << random_below(63), size = (int64_t)(random_of_any_size() >> 1);
    const int64_t edges[] = {0, 1, INT64_MIN, INT64_MAX, power, power - 1, -power, -power - 1, size, -size};
    return random_below(9) ? cell_integer(edges[random_below(COUNT_OF(edges))]) : cell_none();
}

static struct cell random_number(void)
{
    struct cell cell = random_integer();
    return random_below(2) ? cell : cell_real((double)cell.integer / (double)(1 + random_below(3)));
}

static struct sample random_sample(size_t count)
{
    struct sample sample = {zeroed(count + 1, sizeof *sample.rows), count};
    int64_t key = 0;
    for (size_t i = 0; i < count; i++) {
        const struct cell cells[] = {cell_integer(key), random_number(), random_number(), random_number(),
                                     random_integer()};
        memcpy(sample.rows[i], cells, sizeof cells);
        key += 2 + (int64_t)(random_of_any_size() >> 28);
    }
    return sample;
}

static int64_t answer(sqlite3 *db, const char *sql)
{
    sqlite3_stmt *query;
    assert_int_equal(sqlite3_prepare_v2(db, sql, -1, &query, NULL), SQLITE_OK);
    assert_int_equal(sqlite3_step(query), SQLITE_ROW);
    int64_t value = sqlite3_column_int64(query, 0);
    sqlite3_finalize(query);
    return value;
}

/* Frees the sample. */
static void assert_stored_alike(struct sample sample)
{
    struct profile profile = {0};
    struct catalog catalog = {.profile = &profile};
    /* INT is INTEGER to SQLite, and unknown to the writer of pages. */
    add_rows(add_database_table(&catalog, "paged", "k INTEGER PRIMARY KEY,i INTEGER,n NUMERIC,r REAL,t TEXT"),
             sample_rows, ITEMS, NULL, &sample);
    add_rows(add_database_table(&catalog, "plain", "k INTEGER PRIMARY KEY,i INT,n NUMERIC,r REAL,t TEXT"),
             sample_rows, ITEMS, NULL, &sample);
    char path[] = "pages-XXXXXX";
    close(mkstemp(path));
    uint64_t rows;
    assert_null(write_database(&catalog, path, &rows));
    sqlite3 *db;
    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    assert_true(answer(db, "SELECT integrity_check = 'ok' FROM pragma_integrity_check"));
    assert_int_equal(answer(db, "SELECT count(*) FROM paged"), sample.count);
    assert_int_equal(answer(db, "SELECT count(*) FROM plain a CROSS JOIN paged b USING (k) WHERE "
                                "quote(a.i) = quote(b.i) AND quote(a.n) = quote(b.n) AND a.r IS b.r AND "
                                "quote(a.t) = quote(b.t)"),
                     sample.count);
    sqlite3_close(db);
    unlink(path);
    catalog_free(&catalog);
    free(sample.rows);
}

static void trees_of_one_two_and_three_levels(void **state)
{
    (void)state;
    const size_t counts[] = {1, 2, 100, 130, 3000, 50000};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        assert_stored_alike(random_sample(counts[i]));
}

static void sql_takes_over_at_any_row(void **state)
{
    (void)state;
    for (size_t round = 0; round < 20; round++) {
        struct sample sample = random_sample(400);
        struct cell *row = sample.rows[round < 5 ? 0 : random_below(sample.count)];
        const struct cell keys[] = {cell_integer(1), cell_integer(-5), cell_integer(INT64_MAX)};
        if (round % 5 < COUNT_OF(keys))
            row[0] = keys[round % 5];
        else
            row[WIDTH - 1] = round % 5 == 3 ? cell_text("words") : cell_real(0.1);
        assert_stored_alike(sample);
    }
}

/* SQLite refuses to read the page at 1 GiB. The file is sparse up to there. */
static void the_lock_page_is_skipped(void **state)
{
    (void)state;
    char path[] = "pages-XXXXXX";
    int fd = mkstemp(path);
    sqlite3 *db;
    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, "PRAGMA page_size=4096; CREATE TABLE t (v INTEGER)", NULL, NULL, NULL),
                     SQLITE_OK);
    struct table_pages pages;
    const enum affinity numeric = AFFINITY_NUMERIC;
    assert_true(pages_begin(&pages, fd, 2, &numeric, 1));
    pages.page_count = (1 << 30) / PAGE - 3;
    for (int i = 1; i <= 5000; i++)
        assert_true(pages_add(&pages, &(struct value){VALUE_INTEGER, .integer = i}));
    assert_int_equal(pages_finish(&pages), 0);
    assert_int_equal(answer(db, "SELECT sum(v = rowid) FROM t"), 5000);
    sqlite3_close(db);
    close(fd);
    unlink(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(trees_of_one_two_and_three_levels),
                                       cmocka_unit_test(sql_takes_over_at_any_row),
                                       cmocka_unit_test(the_lock_page_is_skipped)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
