#include "base/print.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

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

static atomic_int answer_error;

void flush_answer(void)
{
    if ((fflush(stdout) != 0 || ferror(stdout)) && !answer_error)
        answer_error = errno ? errno : EIO;
}

void end_answer(void)
{
    flush_answer();
    if (answer_error && answer_error != EPIPE) /* A reader such as head has all that it wanted. */
        fatal("cannot write the answer: %s", strerror(answer_error));
}
