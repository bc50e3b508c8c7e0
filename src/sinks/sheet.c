#include "sinks/sheet.h"

#include "base/print.h"
#include "base/utf8.h"
#include "sinks/text_format.h"

#include <errno.h>
#include <locale.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

#define BOLD "\033[1m"
#define DIM "\033[2m"
#define RED "\033[31m"
#define GREEN "\033[32m"
#define CYAN "\033[36m"

enum { GAP = 2, BAR_CELLS = 10, NARROWEST_NAME = 16 };

struct sheet sheet_open(FILE *out, bool is_json)
{
    struct sheet sheet = {.out = out, .is_json = is_json};
    /* Open MPI gives its processes a terminal even when its own output goes to a file. */
    if (is_json || !isatty(fileno(out)) || getenv("OMPI_COMM_WORLD_SIZE"))
        return sheet;
    const char *plain = getenv("NO_COLOR"), *terminal = getenv("TERM");
    sheet.has_colour = !(plain && *plain) && !(terminal && strcmp(terminal, "dumb") == 0);
    struct winsize size;
    if (ioctl(fileno(out), TIOCGWINSZ, &size) == 0)
        sheet.width = size.ws_col;
    return sheet;
}

static void set_style(const struct sheet *sheet, const char *style, bool is_on)
{
    if (sheet->has_colour && style)
        fputs(is_on ? style : "\033[0m", sheet->out);
}

/* The columns that the character at `*at` takes, in valid UTF-8. Moves on to the next. */
static size_t take_character(const char **at)
{
    static locale_t unicode;
    unsigned char lead = *(*at)++;
    if (lead < 0x80)
        return 1;
    wchar_t code = lead & 0xFF >> __builtin_clz(~((unsigned)lead << 24));
    while ((**at & 0xC0) == 0x80)
        code = code << 6 | (*(*at)++ & 0x3F);
    if (!unicode && !(unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", 0)))
        return 1;
    locale_t before = uselocale(unicode);
    int width = wcwidth(code);
    uselocale(before);
    return width < 0 ? 1 : width;
}

static size_t width_of(const char *text)
{
    size_t width = 0;
    while (*text)
        width += take_character(&text);
    return width;
}

/* Names differ at both ends, so the middle goes. Returns the columns taken. */
static size_t print_fitted(FILE *out, const char *text, size_t room)
{
    size_t width = width_of(text), front = 0;
    if (width <= room) {
        fputs(text, out);
        return width;
    }
    const char *at = text;
    while (front < room / 2 - 1)
        front += take_character(&at);
    fprintf(out, "%.*s..", (int)(at - text), text);
    for (width -= front; front + 2 + width > room;)
        width -= take_character(&at);
    fputs(at, out);
    return front + 2 + width;
}

static bool is_left(enum shown_as as)
{
    return as == SHOW_TEXT || as == SHOW_NAME;
}

/* Prints the heading or a row. Returns what follows its cells. */
static const char *print_row(const struct sheet *sheet, const char *cell, const size_t *widths,
                             bool is_heading)
{
    size_t owed = 0;
    for (size_t i = 0; i < sheet->column_count; i++) {
        const struct sheet_column *column = &sheet->columns[i];
        const char *text = is_heading ? column->heading : cell;
        cell += is_heading ? 0 : strlen(cell) + 1;
        if (!column->heading)
            continue;
        size_t room = widths[i] - (column->as == SHOW_BAR ? BAR_CELLS + 1 : 0);
        size_t before = is_left(column->as) ? 0 : room - width_of(text);
        owed += GAP + before;
        if (*text) {
            fprintf(sheet->out, "%*s", (int)owed, "");
            owed = 0;
        }
        bool is_change = column->as == SHOW_CHANGE && strtod(text, NULL) != 0;
        const char *style = is_heading ? DIM : !is_change ? NULL : *text == '+' ? RED : GREEN;
        set_style(sheet, style, true);
        size_t used = before + print_fitted(sheet->out, text, room);
        set_style(sheet, style, false);
        long cells = column->as == SHOW_BAR && !is_heading ? lround(strtod(text, NULL) * BAR_CELLS / 100) : 0;
        if (cells > 0) {
            set_style(sheet, CYAN, true);
            used += fprintf(sheet->out, " %.*s", (int)MIN(cells, BAR_CELLS), "##########");
            set_style(sheet, CYAN, false);
        }
        owed += widths[i] - used;
    }
    fputc('\n', sheet->out);
    return cell;
}

static size_t *column_widths(const struct sheet *sheet)
{
    size_t *widths = zeroed(sheet->column_count + 1, sizeof *widths), total = 0;
    const char *cell = sheet->texts.items;
    for (size_t i = 0; i < sheet->row_count * sheet->column_count; i++, cell += strlen(cell) + 1) {
        size_t width = width_of(cell);
        widths[i % sheet->column_count] = MAX(widths[i % sheet->column_count], width);
    }
    for (size_t i = 0; i < sheet->column_count; i++) {
        const struct sheet_column *column = &sheet->columns[i];
        widths[i] = column->heading ? MAX(widths[i], width_of(column->heading)) : 0;
        widths[i] += column->heading && column->as == SHOW_BAR ? BAR_CELLS + 1 : 0;
        total += column->heading ? GAP + widths[i] : 0;
    }
    for (; sheet->width && total > sheet->width; total--) {
        size_t *widest = NULL;
        for (size_t i = 0; i < sheet->column_count; i++)
            if (sheet->columns[i].as == SHOW_NAME && widths[i] > (widest ? *widest : NARROWEST_NAME))
                widest = &widths[i];
        if (!widest)
            break;
        --*widest;
    }
    return widths;
}

/* Valid UTF-8 that cannot drive a terminal, and a null. */
static void append_printable(bytes *out, struct text text)
{
    size_t from = out->count;
    append_utf8(out, text);
    vec_push(out, '\0');
    mask_controls(out->items + from);
}

static void print_styled(struct sheet *sheet, const char *style, const char *line)
{
    bytes clean = {0};
    append_printable(&clean, text_of(line));
    set_style(sheet, style, true);
    fputs(clean.items, sheet->out);
    set_style(sheet, style, false);
    fputc('\n', sheet->out);
    vec_free(&clean);
    sheet->has_printed = true;
}

static void print_heading(struct sheet *sheet, const char *title)
{
    if (sheet->has_printed)
        fputc('\n', sheet->out);
    print_styled(sheet, BOLD, title);
}

void sheet_end_table(struct sheet *sheet)
{
    if (sheet->columns && sheet->is_json) {
        fputs(sheet->row_count ? "\n  ]" : "]", sheet->out);
    } else if (sheet->columns && sheet->row_count) {
        if (*sheet->title)
            print_heading(sheet, sheet->title);
        size_t *widths = column_widths(sheet);
        const char *cell = sheet->texts.items;
        for (size_t row = 0; row <= sheet->row_count; row++)
            cell = print_row(sheet, cell, widths, row == 0);
        free(widths);
        sheet->has_printed = true;
    }
    free(sheet->title);
    sheet->title = NULL;
    sheet->columns = NULL;
    sheet->row_count = sheet->texts.count = 0;
}

static void print_json_text(FILE *out, struct text text)
{
    bytes valid = {0};
    append_utf8(&valid, text);
    char *escaped = resize(NULL, text_room(valid.count), 1);
    size_t size = put_json_text(escaped, (struct text){valid.items, valid.count}) - escaped;
    fprintf(out, "\"%.*s\"", (int)size, escaped);
    free(escaped);
    vec_free(&valid);
}

static void print_json_value(FILE *out, enum shown_as as, struct sheet_value value)
{
    char digits[NUMBER_ROOM];
    if (value.text.data)
        print_json_text(out, value.text);
    else if (!isfinite(value.number))
        fputs("null", out);
    else if (as == SHOW_ID || as == SHOW_COUNT || as == SHOW_BYTES)
        fprintf(out, "%.0f", value.number);
    else if (as == SHOW_REAL)
        fprintf(out, "%.15g", value.number);
    else
        fwrite(digits, 1, put_rounded(digits, value.number / (as == SHOW_TIME ? 1000 : 1), 3) - digits, out);
}

void sheet_member(struct sheet *sheet, const char *key)
{
    sheet_end_table(sheet);
    if (!sheet->is_json)
        return;
    fputs(sheet->has_printed ? ",\n  " : "{\n  ", sheet->out);
    print_json_text(sheet->out, text_of(key));
    fputs(": ", sheet->out);
    sheet->has_printed = true;
}

void sheet_field(struct sheet *sheet, const char *key, enum shown_as as, struct sheet_value value)
{
    sheet_member(sheet, key);
    if (sheet->is_json)
        print_json_value(sheet->out, as, value);
}

void sheet_table(struct sheet *sheet, const char *key, const char *title, const struct sheet_column *columns,
                 size_t count)
{
    sheet_end_table(sheet);
    if (!(sheet->is_json ? key : title))
        return;
    if (sheet->is_json) {
        sheet_member(sheet, key);
        fputc('[', sheet->out);
    } else {
        sheet->title = formatted("%s", title);
    }
    sheet->columns = columns;
    sheet->column_count = count;
}

static void print_json_row(const struct sheet *sheet, const struct sheet_value *values)
{
    fputs(sheet->row_count ? ",\n    {" : "\n    {", sheet->out);
    const char *comma = "";
    for (size_t i = 0; i < sheet->column_count; i++) {
        if (!sheet->columns[i].key)
            continue;
        fputs(comma, sheet->out);
        print_json_text(sheet->out, text_of(sheet->columns[i].key));
        fputs(": ", sheet->out);
        print_json_value(sheet->out, sheet->columns[i].as, values[i]);
        comma = ", ";
    }
    fputc('}', sheet->out);
}

void sheet_values(struct sheet *sheet, const struct sheet_value *values)
{
    if (!sheet->columns)
        return;
    if (sheet->is_json)
        print_json_row(sheet, values);
    for (size_t i = 0; !sheet->is_json && i < sheet->column_count; i++) {
        struct shown number = shown(sheet->columns[i].as, values[i].number);
        append_printable(&sheet->texts, values[i].text.data ? values[i].text : text_of(number.text));
    }
    sheet->row_count++;
}

enum prose { HEADING, LINE, NOTE };

__attribute__((format(printf, 3, 0))) static void print_prose(struct sheet *sheet, enum prose kind,
                                                              const char *format, va_list arguments)
{
    sheet_end_table(sheet);
    if (sheet->is_json)
        return;
    char *line = formatted_list(format, arguments);
    if (kind == HEADING)
        print_heading(sheet, line);
    else
        print_styled(sheet, kind == NOTE ? DIM : NULL, line);
    free(line);
}

#define DEFINE_PROSE(function, kind) \
    void function(struct sheet *sheet, const char *format, ...) \
    { \
        va_list arguments; \
        va_start(arguments, format); \
        print_prose(sheet, kind, format, arguments); \
        va_end(arguments); \
    }

DEFINE_PROSE(sheet_heading, HEADING)
DEFINE_PROSE(sheet_line, LINE)
DEFINE_PROSE(sheet_note, NOTE)

void sheet_close(struct sheet *sheet)
{
    sheet_end_table(sheet);
    vec_free(&sheet->texts);
    if (sheet->is_json)
        fputs(sheet->has_printed ? "\n}\n" : "{}\n", sheet->out);
    if (fflush(sheet->out) != 0 || ferror(sheet->out))
        fatal("cannot write the answer: %s", strerror(errno));
}
