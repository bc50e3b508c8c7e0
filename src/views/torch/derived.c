#include "views/torch/derived.h"

struct derivation {
    struct part source;
    derive_fn *derive;
    size_t needed;
    const void *data;
};

struct deriving {
    struct row row;
    struct row *next;
    struct range range;
    derive_fn *derive;
};

static void derive_row(struct row *row)
{
    const struct deriving *deriving = (struct deriving *)row;
    deriving->derive(&deriving->range, row_cells(row), deriving->next);
}

static void derived_rows(const struct range *range, struct row *row)
{
    const struct derivation *how = range->data;
    struct deriving deriving = {{.emit = derive_row, .needed = how->needed}, row, *range, how->derive};
    struct range inner = *range;
    deriving.range.data = how->data;
    inner.data = how->source.data;
    how->source.rows(&inner, &deriving.row);
}

void add_derived_rows(struct torch_catalog *torch, struct table *table, const char *source, derive_fn *derive,
                      size_t needed, const void *data)
{
    const struct table *from = find_table(&torch->catalog.reports, source);
    vec_each (part, &from->parts) {
        struct derivation how = {*part, derive, needed, data};
        add_rows(table, derived_rows, part->size, part->device,
                 arena_copy(&torch->catalog.arena, &how, sizeof how));
    }
}
