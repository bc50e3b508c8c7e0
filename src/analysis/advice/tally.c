#include "analysis/advice/tally.h"

#include "analysis/advice/advice.h"
#include "base/sort.h"

enum { SHOWN_ROWS = 4 };

DEFINE_SORT(sort_rows, struct tally_row, a->ns > b->ns)

void tally_add(struct tally *tally, const char *title, size_t count, double ns)
{
    uint32_t row = intern_string(&tally->titles, title);
    if (row == tally->rows.count)
        vec_push(&tally->rows, {.title = title});
    tally->rows.items[row].count += count;
    tally->rows.items[row].ns += ns;
    tally->count += count;
    tally->ns += ns;
}

const char *tally_text(struct tally *tally, struct arena *arena)
{
    sort_rows(tally->rows.items, tally->rows.count, NULL);
    const char *text = "";
    for (size_t i = 0; i < MIN(tally->rows.count, SHOWN_ROWS); i++) {
        const struct tally_row *row = &tally->rows.items[i];
        text = arena_text(arena, "%s%s%s %s (%s)", text, i ? ", " : "", row->title, time_text(arena, row->ns),
                          row->count == 1 ? "once" : arena_text(arena, "%zu times", row->count));
    }
    if (tally->rows.count > SHOWN_ROWS)
        text = arena_text(arena, "%s and %zu more", text, tally->rows.count - SHOWN_ROWS);
    return text;
}

void tally_free(struct tally *tally)
{
    intern_free(&tally->titles);
    vec_free(&tally->rows);
}
