#include "fault/machine/sheet.h"

#include "base/print.h"

enum { VALUE_LIMIT = 100, PADDING = 5 };

void sheet_add(struct sheet *sheet, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *value = formatted_list(format, arguments);
    va_end(arguments);
    const char *rest = value;
    do {
        int size = (int)strnlen(rest, VALUE_LIMIT);
        while (size > VALUE_LIMIT - 3 && (rest[size] & 0xC0) == 0x80) /* Not inside a character. */
            size--;
        vec_push(&sheet->rows, {sheet->section, arena_text(&sheet->arena, "%s", rest == value ? name : ""),
                                arena_text(&sheet->arena, "%.*s", size, rest)});
        rest += size;
    } while (*rest);
    free(value);
}

void sheet_end_head(struct sheet *sheet)
{
    sheet->head_rows = sheet->rows.count;
}

static void print_rule(FILE *out, char stroke, const char *section, const int widths[2])
{
    fputs(" +", out);
    int drawn = section ? fprintf(out, "--- %s ", section) : 0;
    for (int column = 0; column < 2; column++, drawn = 0) {
        for (; drawn < widths[column] + 2; drawn++)
            fputc(stroke, out);
        fputc('+', out);
    }
    fputs(" \n", out);
}

void sheet_print(struct sheet *sheet, FILE *out)
{
    int widths[2] = {0};
    vec_each (row, &sheet->rows) {
        size_t name = MAX(strlen(row->name), row->section ? strlen(row->section) + 2 : 0);
        widths[0] = MAX(widths[0], (int)name + PADDING);
        widths[1] = MAX(widths[1], (int)strlen(row->value) + PADDING);
    }
    fputc('\n', out);
    print_rule(out, '-', NULL, widths);
    const char *section = NULL;
    vec_each (row, &sheet->rows) {
        if (row->section != section)
            print_rule(out, '-', section = row->section, widths);
        print_line(out, " | %-*s | %-*s | ", widths[0], row->name, widths[1], row->value);
        size_t printed = (size_t)(row - sheet->rows.items) + 1;
        if (printed == sheet->head_rows)
            print_rule(out, '=', NULL, widths);
        else if (printed > sheet->head_rows &&
                 (printed == sheet->rows.count || (sheet->is_ruled && row[1].name[0])))
            print_rule(out, '-', NULL, widths);
    }
    vec_free(&sheet->rows);
    arena_free(&sheet->arena);
    *sheet = (struct sheet){0};
}
