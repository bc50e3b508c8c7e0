#include "fault/log/passage.h"

#include "fault/log/phrase.h"

/* Nearly all of a large log is plog lines below the level ERROR. */
static inline bool is_routine(struct text line)
{
    return text_starts(line, "[INFO] ") || text_starts(line, "[DEBUG] ") || text_starts(line, "[WARNING] ") ||
           text_starts(line, "[EVENT] ");
}

/* The dumper describes the operator at the level INFO. */
static bool starts_with_tag(struct text text)
{
    return text_starts(text, "AIC_INFO]") || text_starts(text, "Dump][Exception]");
}

/* Where the first such tag is, or the end. Two calls of memmem would take as long as all the rest of a scan.
 */
static const char *find_tag(struct text text)
{
    typedef char lanes __attribute__((vector_size(16)));
    typedef uint64_t halves __attribute__((vector_size(16)));
    enum { STEP = 4 * sizeof(lanes), GAP = 3 };
    for (size_t at = 0; at < text.size; at += STEP) {
        if (at + STEP + GAP <= text.size) {
            halves found = {0};
#pragma GCC unroll 4
            for (size_t i = 0; i < STEP; i += sizeof(lanes)) {
                lanes first, fourth;
                memcpy(&first, text.data + at + i, sizeof first);
                memcpy(&fourth, text.data + at + i + GAP, sizeof fourth);
                found |= (halves)(((first == 'A') & (fourth == '_')) | ((first == 'D') & (fourth == 'p')));
            }
            if (!(found[0] | found[1]))
                continue;
        }
        for (size_t i = at; i < MIN(at + STEP, text.size); i++)
            if (starts_with_tag(text_from(text, i)))
                return text.data + i;
    }
    return text.data + text.size;
}

/* Text that was copied from a web page has no-break spaces. */
static void make_spaces_plain(bytes *text, size_t from)
{
    if (from == text->count || !memchr(text->items + from, 0xC2, text->count - from))
        return;
    size_t to = from;
    for (size_t i = from; i < text->count; i++) {
        bool is_space = text_starts((struct text){text->items + i, text->count - i}, "\xC2\xA0");
        text->items[to++] = (char)(is_space ? ' ' : text->items[i]);
        i += is_space;
    }
    text->count = to;
}

static void append_without_colour(bytes *out, struct text line)
{
    if (!memchr(line.data, '[', line.size)) {
        vec_append(out, line.data, line.size);
        return;
    }
    static const bool may_start_colour[256] = {
        [0x1B] = true, ['['] = true, ['^'] = true, ['\\'] = true, ['#'] = true, [0xEF] = true, [0xE2] = true};
    vec_reserve(out, line.size);
    char *to = out->items + out->count;
    for (size_t i = 0; i < line.size;) {
        size_t colour = may_start_colour[(unsigned char)line.data[i]] ? colour_size(text_from(line, i)) : 0;
        if (colour)
            i += colour;
        else
            *to++ = line.data[i++];
    }
    out->count = to - out->items;
}

static void add_line(struct passage *passage, struct text raw)
{
    struct passage_line line = {.start = passage->text.count, .number = passage->lines_read};
    append_without_colour(&passage->text, text_without_bom(raw));
    make_spaces_plain(&passage->text, line.start);
    struct text rest = {passage->text.items + line.start, passage->text.count - line.start};
    line.width = rest.size;
    line.has_voice = take_prefixes(&rest, &line.voice, &passage->relay);
    passage->text.count = line.start;
    if (!rest.size)
        return;
    if (is_routine(rest) && find_tag(rest) == rest.data + rest.size) {
        passage->is_in_gap = true;
        return;
    }
    memmove(passage->text.items + line.start, rest.data, rest.size);
    passage->text.count += rest.size;
    vec_push(&passage->text, '\n');
    line.follows_gap = passage->is_in_gap;
    passage->is_in_gap = false;
    vec_push(&passage->lines, line);
}

void passage_add(struct passage *passage, struct text *rest)
{
    const char *tag = NULL;
    while (rest->size) {
        struct text line = text_cut(rest, '\n');
        passage->lines_read++;
        if (is_routine(line)) {
            if (!tag || tag < line.data)
                tag = find_tag((struct text){line.data, rest->data + rest->size - line.data});
            if (tag >= line.data + line.size) {
                passage->is_in_gap = true;
                continue;
            }
        }
        /* A progress bar's carriage return starts a line as well. */
        while (line.size)
            add_line(passage, text_cut(&line, '\r'));
        if (passage_is_full(passage))
            break;
    }
}

/* Wrapped text has many lines at or just below its greatest width. A terminal fills them all. */
void passage_find_wraps(struct passage *passage)
{
    enum { NARROWEST = 30, WIDEST = 400, NEAR = 20 };
    size_t width = 0, full = 0, nearly_full = 0;
    vec_each (line, &passage->lines) {
        const char *start = passage->text.items + line->start;
        bool is_one_word = !memchr(start, ' ', (const char *)rawmemchr(start, '\n') - start);
        width = is_one_word ? width : MAX(width, line->width); /* An editor lets a long word stick out. */
    }
    if (width < NARROWEST || width > WIDEST)
        return;
    vec_each (line, &passage->lines) {
        full += line->width == width;
        nearly_full += line->width < width && line->width + NEAR / 2 > width;
    }
    bool is_terminal = full >= 2 && full > nearly_full;
    if (!is_terminal && full + nearly_full < 3)
        return;
    for (size_t i = 1; i < passage->lines.count; i++) {
        const struct passage_line *line = &passage->lines.items[i];
        char *start = passage->text.items + line->start;
        size_t word = 0;
        while (word <= width && !is_blank(start[word]))
            word++;
        if (line->follows_gap || (line->has_voice && !line[-1].has_voice))
            continue;
        if (is_terminal && line[-1].width == width)
            start[-1] = WRAPPED_IN_WORD;
        /* Copying from a terminal drops a space in the last column. */
        else if (is_terminal ? line[-1].width + 1 == width && !line->has_voice
                             : word && line[-1].width + word >= width)
            start[-1] = WRAPPED_AT_SPACE;
    }
}

void passage_drop(struct passage *passage, size_t count)
{
    if (!count)
        return;
    size_t size = count < passage->lines.count ? passage->lines.items[count].start : passage->text.count;
    passage->dropped += size;
    passage->text.count -= size;
    passage->lines.count -= count;
    memmove(passage->text.items, passage->text.items + size, passage->text.count);
    memmove(passage->lines.items, passage->lines.items + count,
            passage->lines.count * sizeof(struct passage_line));
    vec_each (line, &passage->lines)
        line->start -= size;
}

void passage_free(struct passage *passage)
{
    vec_free(&passage->text);
    vec_free(&passage->lines);
    *passage = (struct passage){0};
}
