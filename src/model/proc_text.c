#include "model/proc_text.h"

#include "base/number.h"
#include "base/utf8.h"
#include "model/series.h"

bool parse_fixed(struct text text, unsigned places, uint64_t *value)
{
    if (!parse_unsigned(text_cut(&text, '.'), value))
        return false;
    for (size_t i = 0; i < MAX(text.size, places); i++) {
        unsigned digit = i < text.size ? (unsigned char)text.data[i] - '0' : 0;
        if (digit > 9 || (i < places && (__builtin_mul_overflow(*value, 10, value) ||
                                         __builtin_add_overflow(*value, digit, value))))
            return false;
    }
    return true;
}

struct text without_blanks(struct text text)
{
    while (take_prefix(&text, " ") || take_prefix(&text, "\t"))
        ;
    while (text_ends(text, " ") || text_ends(text, "\t"))
        text.size--;
    return text;
}

bool take_through(struct text *text, const char *mark)
{
    const char *found = text->size ? memmem(text->data, text->size, mark, strlen(mark)) : NULL;
    if (!found)
        return false;
    found += strlen(mark);
    *text = (struct text){found, text->data + text->size - found};
    return true;
}

uint32_t intern_utf8(struct intern *table, struct text text)
{
    uint32_t id = intern_find(table, text.data, text.size);
    if (id != NONE)
        return id;
    bytes valid = {0};
    vec_reserve(&valid, 1);
    append_utf8(&valid, text);
    id = intern(table, valid.items, valid.count);
    vec_free(&valid);
    return id;
}

/* Drops `count` fields, each with the one space in front of it. */
static void skip_fields(struct text *rest, unsigned count)
{
    size_t at = 0;
    for (unsigned spaces = 0; at < rest->size && spaces <= count; at++)
        spaces += rest->data[at] == ' ';
    *rest = (struct text){rest->data + at, rest->size - at};
}

bool parse_task_stat(struct text line, struct task_stat *stat, bool with_cpu)
{
    enum { STATE_FIELD = 3, TIMES_FIELD = 14, TIMES = 4, CPU_FIELD = 39 };
    if (!next_numbers(&line, &stat->id, 1))
        return false;
    /* The name may hold spaces and parentheses. */
    const char *name_end = memrchr(line.data, ')', line.size);
    if (!name_end)
        return false;
    line = (struct text){name_end + 1, line.data + line.size - name_end - 1};
    uint64_t times[TIMES];
    skip_fields(&line, TIMES_FIELD - STATE_FIELD);
    if (next_numbers(&line, times, TIMES) < TIMES)
        return false;
    stat->own_ticks = times[0] + times[1];
    stat->children_ticks = times[2] + times[3];
    if (!with_cpu)
        return true;
    skip_fields(&line, CPU_FIELD - TIMES_FIELD - TIMES);
    return next_numbers(&line, &stat->cpu, 1);
}
