#include "fault/telling_parts.h"

#include "base/sort.h"

#include <inttypes.h>

DEFINE_SORT(sort_numbers, int64_t, *a < *b)

void sort_distinct(numbers *list)
{
    if (!list->count)
        return;
    sort_numbers(list->items, list->count, NULL);
    size_t kept = 1;
    for (size_t i = 1; i < list->count; i++)
        if (list->items[i] != list->items[kept - 1])
            list->items[kept++] = list->items[i];
    list->count = kept;
}

numbers core_ids(const struct fault *fault, const struct cause *cause, enum core_choice choice)
{
    numbers ids = {0};
    for (size_t i = 0; i < (cause ? cause->cores.count : fault->cores.count); i++) {
        const struct core_error *core = &fault->cores.items[cause ? cause->cores.items[i] : i];
        if (core->core != UNSAID && (choice == CORES_ALL || core->is_vector == (choice == CORES_VECTOR)))
            vec_push(&ids, core->core);
    }
    sort_distinct(&ids);
    return ids;
}

const char *joined(struct arena *arena, const char *first, const char *separator, const char *second)
{
    if (first && second)
        return arena_text(arena, "%s%s%s", first, separator, second);
    return first ? first : second;
}

const char *ranges_text(struct arena *arena, const char *noun, const numbers *list)
{
    if (!list->count)
        return NULL;
    bytes text = {0};
    for (size_t first = 0, last; first < list->count; first = last + 1) {
        for (last = first; last + 1 < list->count && list->items[last + 1] - 1 == list->items[last];)
            last++;
        if (last == first + 1)
            last = first;
        const char *range = arena_text(arena, "%s%" PRId64, first ? ", " : "", list->items[first]);
        if (last > first)
            range = arena_text(arena, "%s-%" PRId64, range, list->items[last]);
        vec_append(&text, range, strlen(range));
    }
    const char *result =
        arena_text(arena, "%s%s %.*s", noun, plural(list->count), (int)text.count, text.items);
    vec_free(&text);
    return result;
}

const char *cores_text(struct arena *arena, const struct fault *fault, const struct cause *cause)
{
    numbers ai = core_ids(fault, cause, CORES_AI), vector = core_ids(fault, cause, CORES_VECTOR);
    const char *text = joined(arena, ranges_text(arena, "AI Core", &ai), " and ",
                              ranges_text(arena, "vector core", &vector));
    vec_free(&ai);
    vec_free(&vector);
    return text;
}

static const char *named(struct arena *arena, const char *name, int64_t value)
{
    return value == UNSAID ? NULL : arena_text(arena, "%s %" PRId64, name, value);
}

const char *place_text(struct arena *arena, const struct fault *fault)
{
    const char *parts[] = {
        fault->host ? arena_text(arena, "host %s", fault->host) : NULL,
        named(arena, "rank", fault->rank),
        named(arena, "device", fault->device),
        joined(arena, named(arena, "physical chip", fault->chip), " ", named(arena, "die", fault->die)),
        fault->chip == UNSAID ? named(arena, "physical device", fault->physical_id) : NULL,
        named(arena, "stream", fault->stream),
        named(arena, "task", fault->task),
    };
    const char *text = NULL;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        text = joined(arena, text, ", ", parts[i]);
    return text;
}

const char *loss_text(struct arena *arena, const struct loss *loss)
{
    return joined(arena, joined(arena, loss->file, ": ", loss->cause), "; ", loss->effect);
}
