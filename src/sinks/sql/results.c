#include "sinks/sql/results.h"

#include "base/utf8.h"
#include "sinks/sheet.h"
#include "sinks/sql/tables.h"
#include "sinks/text_format.h"

#define ROUNDED_FROM 0x1p43

struct result {
    sqlite3_stmt *statement;
    enum result_format format;
    int width;
    bool has_rounded_times;
    char **titles;
    bytes line, scratch;
};

static void append(bytes *out, const char *string)
{
    vec_append(out, string, strlen(string));
}

static void append_text(struct result *r, struct text text)
{
    r->scratch.count = 0;
    vec_reserve(&r->scratch, text.size);
    append_utf8(&r->scratch, text);
    text = (struct text){r->scratch.items, r->scratch.count};
    char *out = vec_reserve(&r->line, text_room(text.size)) + r->line.count;
    if (r->format == RESULT_JSON) {
        *out = '"';
        out = put_json_text(out + 1, text);
        *out++ = '"';
    } else {
        out = r->format == RESULT_CSV ? put_csv_text(out, text) : mempcpy(out, text.data, text.size);
    }
    r->line.count = out - r->line.items;
}

static void append_real(struct result *r, double value)
{
    char text[NUMBER_ROOM];
    bool is_time = fabs(value) >= ROUNDED_FROM && fabs(value) < 1e16;
    r->has_rounded_times |= is_time && value != floor(value);
    /* People read a sum of three-decimal times without what the additions left in its last digits. */
    double noise = r->format == RESULT_TABLE ? fabs(value) * 1e-11 : 0;
    if (isinf(value))
        snprintf(text, sizeof text, "%s9e999", value < 0 ? "-" : ""); /* As SQLite writes it in JSON. */
    else if (is_time)
        snprintf(text, sizeof text, "%.3f", value);
    else if (value != 0 && fabs(value) < 1e12 && fabs(rounded(value, 3) - value) <= noise)
        *put_rounded(text, value, 3) = '\0';
    else
        sqlite3_snprintf(sizeof text, text, "%!.15g", value);
    append(&r->line, text);
}

static void append_value(struct result *r, int column)
{
    char number[NUMBER_ROOM];
    switch (sqlite3_column_type(r->statement, column)) {
    case SQLITE_NULL:
        append(&r->line, r->format == RESULT_JSON ? "null" : r->format == RESULT_TABLE ? "-" : "");
        break;
    case SQLITE_INTEGER:
        vec_append(&r->line, number, put_signed(number, sqlite3_column_int64(r->statement, column)) - number);
        break;
    case SQLITE_FLOAT:
        append_real(r, sqlite3_column_double(r->statement, column));
        break;
    default: {
        const char *text = (const char *)sqlite3_column_text(r->statement, column);
        append_text(r, (struct text){text ? text : "", sqlite3_column_bytes(r->statement, column)});
    }
    }
}

static void write_line(struct result *r, const char *end)
{
    append(&r->line, end);
    fwrite(r->line.items, 1, r->line.count, stdout);
    r->line.count = 0;
}

static int print_csv(struct result *r, int code)
{
    for (int i = 0; i < r->width; i++) {
        append(&r->line, i ? "," : "");
        append_text(r, text_of(r->titles[i]));
    }
    write_line(r, "\n");
    for (; code == SQLITE_ROW && !ferror(stdout); code = sqlite3_step(r->statement)) {
        for (int i = 0; i < r->width; i++) {
            append(&r->line, i ? "," : "");
            append_value(r, i);
        }
        write_line(r, "\n");
    }
    return code;
}

/* After an error the object stays open, so that no reader takes a part for the whole. */
static int print_json(struct result *r, int code, const struct capture *capture)
{
    append(&r->line, "{\"capture\": ");
    append_text(r, text_of(capture->title));
    append(&r->line, capture->simulated ? ", \"simulated\": true" : ", \"simulated\": false");
    write_line(r, ", \"rows\": [");
    for (bool is_first = true; code == SQLITE_ROW && !ferror(stdout); code = sqlite3_step(r->statement)) {
        append(&r->line, is_first ? "\n{" : ",\n{");
        is_first = false;
        for (int i = 0; i < r->width; i++) {
            append(&r->line, i ? ", " : "");
            append_text(r, text_of(r->titles[i]));
            append(&r->line, ": ");
            append_value(r, i);
        }
        write_line(r, "}");
    }
    write_line(r, code == SQLITE_DONE ? "]}\n" : "\n");
    return code;
}

/* Numbers go to the sheet as text, since its doubles would round nanoseconds since 1970. */
static int print_table(struct result *r, int code)
{
    struct sheet sheet = sheet_open(stdout, false);
    struct sheet_column *columns = zeroed(r->width, sizeof *columns);
    struct sheet_value *values = zeroed(r->width, sizeof *values);
    for (int i = 0; i < r->width; i++) {
        bool is_text = code == SQLITE_ROW && sqlite3_column_type(r->statement, i) == SQLITE_TEXT;
        columns[i] = (struct sheet_column){NULL, r->titles[i], is_text ? SHOW_TEXT : SHOW_REAL};
    }
    if (code == SQLITE_DONE)
        sheet_line(&sheet, "No rows.");
    sheet_table(&sheet, NULL, "", columns, r->width);
    for (; code == SQLITE_ROW; code = sqlite3_step(r->statement)) {
        r->line.count = 0;
        for (int i = 0; i < r->width; i++) {
            size_t before = r->line.count;
            append_value(r, i);
            values[i].text.size = r->line.count - before;
        }
        for (size_t i = 0, at = 0; i < (size_t)r->width; at += values[i++].text.size)
            values[i].text.data = r->line.items + at;
        sheet_values(&sheet, values);
    }
    sheet_close(&sheet);
    free(values);
    free(columns);
    return code;
}

int print_result(sqlite3_stmt *statement, enum result_format format, const struct capture *capture,
                 bool *has_rounded_times)
{
    int code = sqlite3_step(statement);
    struct result r = {statement, format, .width = sqlite3_column_count(statement)};
    if (!r.width || (code != SQLITE_ROW && code != SQLITE_DONE))
        return code;
    struct intern taken = {0};
    r.titles = zeroed(r.width, sizeof *r.titles);
    for (int i = 0; i < r.width; i++)
        r.titles[i] = sql_unique_name(&taken, text_of(sqlite3_column_name(statement, i)));
    code = format == RESULT_JSON  ? print_json(&r, code, capture)
           : format == RESULT_CSV ? print_csv(&r, code)
                                  : print_table(&r, code);
    *has_rounded_times |= r.has_rounded_times;
    for (int i = 0; i < r.width; i++)
        free(r.titles[i]);
    free(r.titles);
    intern_free(&taken);
    vec_free(&r.line);
    vec_free(&r.scratch);
    return code;
}
