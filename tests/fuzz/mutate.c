/* Changes an input so that most of it stays valid: a byte put into a slice would shift every later record. */
#include "fuzz.h"

#include <ctype.h>
#include <stdio.h>

struct change {
    uint8_t *data;
    size_t size, room;
    unsigned short state[3];
};

static size_t below(struct change *change, size_t limit)
{
    return limit ? (size_t)nrand48(change->state) % limit : 0;
}

static uint64_t edge_number(struct change *change, unsigned bits)
{
    uint64_t top = 1ULL << (bits - 1);
    const uint64_t edges[] = {0, 1, top - 1, top, top + (top - 1), 1ULL << below(change, bits)};
    return edges[below(change, COUNT_OF(edges))];
}

static void set_field(struct change *change)
{
    size_t width = (size_t)1 << below(change, 4);
    uint64_t value = edge_number(change, 8 * width);
    if (change->size < width)
        return;
    size_t at = below(change, change->size - width + 1);
    memcpy(change->data + (below(change, 4) ? at / width * width : at), &value, width);
}

static void set_digits(struct change *change)
{
    static const char *const odd[] = {"-1", "1e308", "1e-320", "nan", "inf", "", "99999999999999999999999"};
    size_t at = below(change, change->size), length = 0;
    while (at < change->size && !isdigit(change->data[at]))
        at++;
    while (at && isdigit(change->data[at - 1]))
        at--;
    while (at + length < change->size && isdigit(change->data[at + length]))
        length++;
    char *digits = below(change, 3)
                       ? formatted("%llu", (unsigned long long)edge_number(change, 32 << below(change, 2)))
                       : formatted("%s", odd[below(change, COUNT_OF(odd))]);
    size_t size = strlen(digits);
    if (length && change->size - length + size <= change->room) {
        memmove(change->data + at + size, change->data + at + length, change->size - at - length);
        memcpy(change->data + at, digits, size); /* NOLINT(bugprone-not-null-terminated-result) */
        change->size += size - length;
    }
    free(digits);
}

static void change_in_place(struct change *change)
{
    size_t at = below(change, change->size), size = MIN(change->size - at, 64);
    if (size)
        LLVMFuzzerMutate(change->data + at, size, size);
}

static void change_freely(struct change *change)
{
    if (change->room)
        change->size = LLVMFuzzerMutate(change->data, change->size, change->room);
}

static bool is_wanted(struct text path, const char *wanted)
{
    for (struct text rest = text_of(wanted); rest.size;) {
        struct text part = text_cut(&rest, '|');
        if (memmem(path.data, path.size, part.data, part.size))
            return true;
    }
    return !*wanted;
}

static struct text choose_file(struct change *change, struct text data, const char *wanted)
{
    packed_files files = folder_list(data);
    size_t seen = 0;
    vec_each (file, &files)
        if (is_wanted(file->path, wanted) && below(change, ++seen) == 0)
            data = below(change, 32) ? file->content : file->path;
    vec_free(&files);
    return data;
}

size_t mutate(uint8_t *input, size_t size, size_t room, const char *wanted, unsigned seed)
{
    static void (*const for_text[])(struct change *) = {set_digits, change_freely, change_freely};
    static void (*const for_records[])(struct change *) = {set_field,       set_field,  change_in_place,
                                                           change_in_place, set_digits, change_freely};
    struct change change = {.state = {1, (unsigned short)seed, (unsigned short)(seed >> 16)}};
    if (!size || below(&change, 8) == 0)
        input[0] = (uint8_t)below(&change, 256);
    if (!size)
        return 1;
    struct text part = {(const char *)input + 1, size - 1};
    part = wanted ? choose_file(&change, part, wanted) : part;
    size_t start = (size_t)(part.data - (const char *)input), tail = size - start - part.size;
    change.data = input + start;
    change.size = part.size;
    change.room = room - start - tail;
    memmove(input + room - tail, change.data + part.size, tail);
    if (memchr(part.data, '\0', part.size))
        for_records[below(&change, COUNT_OF(for_records))](&change);
    else
        for_text[below(&change, COUNT_OF(for_text))](&change);
    memmove(change.data + change.size, input + room - tail, tail);
    return start + change.size + tail;
}
