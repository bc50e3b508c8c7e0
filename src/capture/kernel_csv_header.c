/* Finding the header, and what the columns, units and numbers of this file are like. */
#include "capture/kernel_csv.h"

#include "base/file.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <strings.h>
#include <unistd.h>

enum { MOST_GIB = 4, MOST_COLUMNS = 1024, HEAD = 64 << 10, SAMPLE = 1 << 20, TITLE_SIZE = 64 };

/* In lower case, with only their letters and digits, and without a unit. */
static const char *const titles[KERNEL_COLUMNS][3] = {
    [KERNEL_NAME] = {"opname", "name", "kernelname"},
    [KERNEL_TYPE] = {"optype", "type"},
    [KERNEL_STATE] = {"opstate"},
    [KERNEL_TASK_TYPE] = {"tasktype", "acceleratorcore"},
    [KERNEL_HF32] = {"hf32eligible"},
    [KERNEL_INPUT_SHAPES] = {"inputshapes"},
    [KERNEL_INPUT_TYPES] = {"inputdatatypes"},
    [KERNEL_INPUT_FORMATS] = {"inputformats"},
    [KERNEL_OUTPUT_SHAPES] = {"outputshapes"},
    [KERNEL_OUTPUT_TYPES] = {"outputdatatypes"},
    [KERNEL_OUTPUT_FORMATS] = {"outputformats"},
    [KERNEL_MODEL_NAME] = {"modelname"},
    [KERNEL_MODEL] = {"modelid"},
    [KERNEL_BLOCKS] = {"blocknum", "blockdim"},
    [KERNEL_MIX_BLOCKS] = {"mixblocknum", "mixblockdim"},
    [KERNEL_CONTEXT] = {"contextid"},
    [KERNEL_DEVICE] = {"deviceid"},
    [KERNEL_TASK] = {"taskid"},
    [KERNEL_STREAM] = {"streamid"},
    [KERNEL_STEP] = {"stepid"},
    [KERNEL_ITERATION] = {"inferid"},
    [KERNEL_START] = {"taskstarttime", "starttime"},
    [KERNEL_DURATION] = {"taskduration", "duration"},
    [KERNEL_WAIT] = {"taskwaittime", "waittime"},
};

enum { NO_UNIT = -1, MICROSECONDS = 3 };

/* KERNEL_COLUMNS for any other title. */
static enum kernel_column column_of(struct text title, int *shift)
{
    char word[TITLE_SIZE] = "", unit[TITLE_SIZE] = "", *to = word;
    bool is_micro = false;
    for (size_t i = 0; i < MIN(title.size, TITLE_SIZE - 1); i++) {
        unsigned char c = title.data[i];
        struct text rest = {title.data + i, title.size - i};
        /* A Chinese keyboard's brackets, in UTF-8. */
        if (text_starts(rest, "（") || text_starts(rest, "）")) {
            c = text_starts(rest, "（") ? '(' : ')';
            i += 2;
        }
        if (isalnum(c))
            *to++ = (char)tolower(c);
        else if ((c == '(' || c == '[') && !*unit)
            to = unit;
        is_micro |= to == unit && c >= 0x80; /* A mu, in any encoding. */
    }
    *shift = !strcmp(unit, "ns")               ? 0
             : !strcmp(unit, "us") || is_micro ? MICROSECONDS
             : !strcmp(unit, "ms")             ? 6
             : !strcmp(unit, "s")              ? 9
                                               : NO_UNIT;
    for (enum kernel_column column = 0; column < KERNEL_COLUMNS; column++)
        for (size_t i = 0; i < COUNT_OF(*titles) && titles[column][i]; i++)
            if (!strcmp(word, titles[column][i]))
                return column;
    return KERNEL_COLUMNS;
}

/* A cursor on a copy of the text's front, since reading changes it. Free its cells and the copy. */
static struct csv_cursor trial(struct csv_cursor from, size_t size, bytes *copy)
{
    vec_append(copy, from.at, MIN(size, (size_t)(from.end - from.at)));
    return (struct csv_cursor){copy->items, copy->items + copy->count, from.separator, .next_line = 1};
}

/* Reads up to the row that names kernels and their durations. Titles or notes may stand above it. */
static bool reach_header(struct csv_cursor *cursor)
{
    while (csv_next_row(cursor)) {
        bool has[KERNEL_COLUMNS + 1] = {0};
        int shift;
        vec_each (cell, &cursor->cells)
            has[column_of(*cell, &shift)] = true;
        if (has[KERNEL_NAME] && has[KERNEL_DURATION])
            return true;
    }
    return false;
}

static bool find_header(bytes *content, struct csv_cursor *cursor)
{
    struct text text = text_without_bom((struct text){content->items, content->count});
    *cursor = (struct csv_cursor){(char *)text.data, (char *)text.data + text.size, .next_line = 1};
    for (const char *separator = ",;\t|"; *separator; separator++) {
        cursor->separator = *separator;
        bytes copy = {0};
        struct csv_cursor attempt = trial(*cursor, HEAD, &copy);
        bool is_found = reach_header(&attempt);
        vec_free(&attempt.cells);
        vec_free(&copy);
        if (is_found)
            return reach_header(cursor);
    }
    return false;
}

bool is_kernel_csv(const char *path)
{
    int fd = open_regular(path);
    if (fd < 0)
        return false;
    bytes head = {0};
    vec_reserve(&head, HEAD);
    ssize_t size = read_at(fd, head.items, HEAD, 0);
    close(fd);
    head.count = MAX(size, 0);
    const char *suffix = strrchr(path, '.');
    bool is_meant = false;
    static const char *const suffixes[] = {".csv", ".tsv", ".xlsx", ".xls", ".ods"};
    for (size_t i = 0; suffix && i < COUNT_OF(suffixes); i++)
        is_meant |= !strcasecmp(suffix, suffixes[i]);
    /* A tar file's first member would pass for a table with a title. */
    bool is_tar = head.count > 262 && !memcmp(head.items + 257, "ustar", 5);
    struct csv_cursor cursor = {0};
    is_meant = is_meant || (!is_tar && csv_decode(&head) && find_header(&head, &cursor));
    vec_free(&cursor.cells);
    vec_free(&head);
    return is_meant;
}

bool kernel_csv_refuse(struct kernel_csv *csv, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    csv->refusal = formatted_list(format, arguments);
    va_end(arguments);
    return false;
}

static bool read_header(struct kernel_csv *csv)
{
    memset(csv->places, 0xFF, sizeof csv->places);
    csv->width = csv->cursor.cells.count;
    while (!csv->cursor.cells.items[csv->width - 1].size)
        csv->width--;
    if (csv->width > MOST_COLUMNS)
        return kernel_csv_refuse(csv, "it has %zu columns, and the limit is %d", csv->width, MOST_COLUMNS);
    for (uint32_t place = 0; place < csv->width; place++) {
        struct text title = csv->cursor.cells.items[place];
        int shift;
        enum kernel_column column = column_of(title, &shift);
        if (column == KERNEL_COLUMNS && memchr(title.data, '_', title.size)) {
            vec_push(&csv->metric_titles, arena_text(&csv->arena, "%.*s", (int)title.size, title.data));
            vec_push(&csv->metric_places, place);
        } else if (column != KERNEL_COLUMNS && csv->places[column] == NONE) {
            csv->places[column] = place;
            csv->shifts[column] = shift == NO_UNIT && column != KERNEL_START ? MICROSECONDS : shift;
        } else if (column == KERNEL_DURATION) {
            return kernel_csv_refuse(csv, "columns %u and %u are both durations: delete one",
                                     csv->places[column] + 1, place + 1);
        }
    }
    csv->duration_title = csv->cursor.cells.items[csv->places[KERNEL_DURATION]];
    return true;
}

/* 50,621 alone could be either. Starts have no say: the tab behind them keeps a spreadsheet from changing
 * them. */
static char find_mark(const struct kernel_csv *csv)
{
    bytes copy = {0};
    struct csv_cursor rows = trial(csv->cursor, SAMPLE, &copy);
    char proven = 0, hinted = 0, seen = 0;
    while (!proven && csv_next_row(&rows)) {
        struct decimal number;
        struct text duration = csv_cell(&rows, csv->places[KERNEL_DURATION]);
        if (csv_number(duration, 0, &number))
            proven = number.mark;
        if (!hinted && csv_number(csv_cell(&rows, csv->places[KERNEL_WAIT]), 0, &number))
            hinted = number.mark;
        vec_each (place, &csv->metric_places)
            if (!hinted && csv_number(csv_cell(&rows, *place), 0, &number))
                hinted = number.mark;
        if (memchr(duration.data, '.', duration.size))
            seen = '.';
        else if (!seen && memchr(duration.data, ',', duration.size))
            seen = ',';
    }
    vec_free(&rows.cells);
    vec_free(&copy);
    return (char)(proven ? proven : hinted ? hinted : seen ? seen : '.');
}

static double sampled(const struct kernel_csv *csv, const struct csv_cursor *rows, enum kernel_column column)
{
    struct decimal number;
    return csv_number(csv_cell(rows, csv->places[column]), csv->mark, &number) ? decimal_value(number) : NAN;
}

/* Older releases give "Task Start Time" no unit: some count nanoseconds and some microseconds. A task starts
 * about its wait after the one before has ended, which tells the two apart. */
static int find_start_unit(const struct kernel_csv *csv)
{
    bytes copy = {0};
    struct csv_cursor rows = trial(csv->cursor, SAMPLE, &copy);
    int for_nanoseconds = 0;
    bool has_fraction = false;
    double before = NAN, lasted = NAN, largest = 0;
    while (csv_next_row(&rows)) {
        double start = sampled(csv, &rows, KERNEL_START), wait = sampled(csv, &rows, KERNEL_WAIT);
        double ratio = (start - before) / (lasted + (isnan(wait) ? 0 : wait));
        for_nanoseconds += (ratio > 500) - (ratio > 0 && ratio < 100);
        has_fraction |= start > floor(start);
        largest = fmax(largest, start);
        before = start;
        lasted = sampled(csv, &rows, KERNEL_DURATION);
    }
    vec_free(&rows.cells);
    vec_free(&copy);
    return largest > 1e16 || for_nanoseconds > 0 || (!for_nanoseconds && !has_fraction) ? 0 : MICROSECONDS;
}

/* Of a large file with no header, only the head: that is enough to say what is wrong with it. */
static int read_content(const char *path, bytes *content)
{
    int error = read_file(path, SAMPLE, content), fd = error == -EFBIG ? open_regular(path) : -1;
    if (fd < 0)
        return error;
    vec_reserve(content, SAMPLE + 1);
    ssize_t size = read_at(fd, content->items, SAMPLE, 0);
    close(fd);
    content->count = MAX(size, 0);
    content->items[content->count] = '\0';
    bytes head = {0};
    vec_append(&head, content->items, content->count);
    struct csv_cursor cursor = {0};
    bool is_other = size > 0 && csv_decode(&head) && !find_header(&head, &cursor);
    vec_free(&cursor.cells);
    vec_free(&head);
    if (is_other)
        return 0;
    content->count = 0;
    return read_file(path, (size_t)MOST_GIB << 30, content);
}

bool kernel_csv_open(struct kernel_csv *csv, const char *path)
{
    *csv = (struct kernel_csv){.path = path, .start_digit = INT_MAX, .duration_digit = INT_MAX};
    int error = read_content(path, &csv->content);
    if (error == -EFBIG)
        return kernel_csv_refuse(csv, "it is above the limit of %d GiB: give the capture itself", MOST_GIB);
    if (error)
        return kernel_csv_refuse(csv, "%s", strerror(-error));
    struct text text = {csv->content.items, csv->content.count};
    if (!text.size)
        return kernel_csv_refuse(csv, "the file is empty");
    if (text_starts(text, "PK\3\4") || text_starts(text, "\xD0\xCF\x11\xE0"))
        return kernel_csv_refuse(csv, "it is a workbook: save the sheet as CSV");
    if (!csv_decode(&csv->content))
        return kernel_csv_refuse(csv, "it looks like UTF-16 but cannot be converted: save it as UTF-8");
    if (!find_header(&csv->content, &csv->cursor))
        return kernel_csv_refuse(
            csv, "no row has the columns \"Op Name\" and \"Task Duration(us)\" of op_summary.csv, "
                 "or \"Name\" and \"Duration(us)\" of kernel_details.csv");
    if (!read_header(csv))
        return false;
    const uint32_t *places = csv->places;
    /* operator_memory.csv has names and durations too. */
    vec_each (title, &csv->cursor.cells)
        if (text_starts(*title, "Allocation Time") && places[KERNEL_START] == NONE)
            return kernel_csv_refuse(
                csv, "it lists memory, not kernels: give op_summary.csv or kernel_details.csv");
    csv->mark = find_mark(csv);
    if (places[KERNEL_START] != NONE && csv->shifts[KERNEL_START] == NO_UNIT)
        csv->shifts[KERNEL_START] = find_start_unit(csv);
    return true;
}
