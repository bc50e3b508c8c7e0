#include "base/print.h"

#include <stdbool.h>
#include <stdlib.h>

void mask_controls(char *line)
{
    for (unsigned char *at = (unsigned char *)line; *at; at++) {
        bool is_c1 = at[0] == 0xC2 && at[1] >= 0x80 && at[1] < 0xA0;
        if (is_c1)
            at[1] = '?';
        if (is_c1 || *at < ' ' || *at == 0x7F)
            *at = '?';
    }
}

void print_line(FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *line = formatted_list(format, arguments);
    va_end(arguments);
    mask_controls(line);
    fprintf(stream, "%s\n", line);
    free(line);
}
