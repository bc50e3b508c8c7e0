#include "capture/kernel_csv.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

static bool is_absent(struct text cell)
{
    static const char words[][5] = {"N/A", "#N/A", "NA", "NaN", "None", "null", "-"};
    if (!cell.size || cell.size > 4 || isdigit((unsigned char)*cell.data))
        return !cell.size;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (words[i][cell.size - 1] && !words[i][cell.size] && !strncasecmp(cell.data, words[i], cell.size))
            return true;
    return false;
}

static bool refuse_cell(struct kernel_csv *csv, enum kernel_column column, const char *wanted)
{
    struct text cell = csv_cell(&csv->cursor, csv->places[column]);
    bytes shown = {0};
    csv_append_text(&shown, (struct text){cell.data, MIN(cell.size, 40)});
    kernel_csv_refuse(
        csv,
        "line %llu, column %u: \"%.*s\" is not %s. If a spreadsheet changed it, use the file as it was "
        "exported",
        (unsigned long long)csv->cursor.line, csv->places[column] + 1, (int)shown.count, shown.items, wanted);
    vec_free(&shown);
    return false;
}

static bool read_time(struct kernel_csv *csv, enum kernel_column column, int64_t *time, int *finest)
{
    struct text cell = csv_cell(&csv->cursor, csv->places[column]);
    *time = NO_TIME;
    if (is_absent(cell))
        return true;
    struct decimal number;
    if (!csv_number(cell, csv->mark, &number))
        return refuse_cell(csv, column, "a number");
    if (column == KERNEL_WAIT && number.is_negative)
        number.digits = 0;
    if (!decimal_scaled(number, csv->shifts[column], time))
        return refuse_cell(csv, column, "a possible time");
    /* A spreadsheet keeps 15 digits, and fills up with zeros. */
    int digit = number.exponent + csv->shifts[column];
    for (; number.digits >= 1000000000000000 && number.digits % 10 == 0; number.digits /= 10)
        digit++;
    if (finest && *time)
        *finest = MIN(*finest, digit);
    return true;
}

static bool read_numbers(struct kernel_csv *csv, struct kernel_row *row)
{
    for (enum kernel_column column = KERNEL_MODEL; column < KERNEL_START; column++) {
        struct text cell = csv_cell(&csv->cursor, csv->places[column]);
        row->numbers[column] = NONE;
        struct decimal number;
        if (is_absent(cell))
            continue;
        if (!csv_number(cell, csv->mark, &number))
            return refuse_cell(csv, column, "a number");
        /* 4294967295 and -1 stand for none, and a spreadsheet makes 4.29E+09 of the first. */
        double value = decimal_value(number);
        if (value >= 0 && value < 4.29e9)
            row->numbers[column] = (uint32_t)value;
    }
    return true;
}

/* An empty row, or the header again where slices were joined. */
static bool is_filler(const struct kernel_csv *csv)
{
    struct text duration = csv_cell(&csv->cursor, csv->places[KERNEL_DURATION]);
    if (duration.size)
        return duration.size == csv->duration_title.size &&
               !memcmp(duration.data, csv->duration_title.data, duration.size);
    vec_each (cell, &csv->cursor.cells)
        if (cell->size && !text_is(*cell, "\x1A"))
            return false;
    return true;
}

bool kernel_csv_next(struct kernel_csv *csv, struct kernel_row *row)
{
    struct csv_cursor *cursor = &csv->cursor;
    while (csv_next_row(cursor)) {
        if (is_filler(csv))
            continue;
        if (cursor->is_open && cursor->next_line > cursor->line + 1 && cursor->cells.count < csv->width)
            return kernel_csv_refuse(csv, "line %llu opens a quote that never closes",
                                     (unsigned long long)cursor->line);
        if (cursor->is_open && cursor->cells.count < csv->width) {
            csv->cut++;
            continue;
        }
        for (size_t place = csv->width; place < cursor->cells.count; place++)
            if (cursor->cells.items[place].size)
                return kernel_csv_refuse(csv, "line %llu has %zu cells, and the header has %zu",
                                         (unsigned long long)cursor->line, cursor->cells.count, csv->width);
        if (!csv_cell(cursor, csv->places[KERNEL_NAME]).size) {
            csv->nameless++;
            continue;
        }
        if (!read_time(csv, KERNEL_DURATION, &row->duration, &csv->duration_digit))
            return false;
        if (row->duration == NO_TIME) {
            csv->timeless++;
            continue;
        }
        for (enum kernel_column column = 0; column < (int)KERNEL_TEXTS; column++) {
            struct text cell = csv_cell(cursor, csv->places[column]);
            row->texts[column] = column != KERNEL_NAME && is_absent(cell) ? text_of("") : cell;
        }
        return read_time(csv, KERNEL_START, &row->start, &csv->start_digit) &&
               read_time(csv, KERNEL_WAIT, &row->wait, NULL) && read_numbers(csv, row);
    }
    return false;
}

bool kernel_csv_metrics(struct kernel_csv *csv, double *values)
{
    bool has_any = false;
    vec_each (place, &csv->metric_places) {
        struct text cell = csv_cell(&csv->cursor, *place);
        bool is_percent = text_ends(cell, "%");
        cell.size -= is_percent;
        struct decimal number;
        bool is_number = csv_number(cell, csv->mark, &number);
        if (is_percent && !strchr(csv->metric_titles.items[place - csv->metric_places.items], '%'))
            number.exponent -= 2;
        *values++ = is_number ? decimal_value(number) : NAN;
        has_any |= is_number;
        csv->odd_metrics += !is_number && !is_absent(cell);
    }
    return has_any;
}

char *kernel_csv_close(struct kernel_csv *csv, struct findings *findings)
{
    if (!csv->refusal) {
        const char *effect = "these rows are in no result";
        add_loss(findings, csv->path, csv->cut, effect, "ends in the middle of a row");
        add_loss(findings, csv->path, csv->nameless, effect, "has rows without a name");
        add_loss(findings, csv->path, csv->timeless, effect, "has rows without a duration");
        if (csv->odd_metrics)
            add_note(findings, "%s: metrics that are not numbers are taken as N/A (%llu in all).", csv->path,
                     (unsigned long long)csv->odd_metrics);
    }
    vec_free(&csv->content);
    vec_free(&csv->cursor.cells);
    vec_free(&csv->metric_titles);
    vec_free(&csv->metric_places);
    arena_free(&csv->arena);
    return csv->refusal;
}
