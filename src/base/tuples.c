#include "base/tuples.h"

uint32_t tuple_number(struct tuples *table, struct tuple tuple)
{
    while (table->first.count <= tuple.id)
        vec_push(&table->first, 0);
    uint32_t *first = &table->first.items[tuple.id];
    if (!*first) {
        vec_push(&table->all, tuple);
        *first = (uint32_t)table->all.count;
    }
    if (memcmp(&table->all.items[*first - 1], &tuple, sizeof tuple) == 0)
        return *first - 1;
    uint32_t at = intern(&table->further, &tuple, sizeof tuple);
    if (at == table->numbers.count) {
        vec_push(&table->numbers, (uint32_t)table->all.count);
        vec_push(&table->all, tuple);
    }
    return table->numbers.items[at];
}

void tuples_free(struct tuples *table)
{
    vec_free(&table->all);
    vec_free(&table->first);
    intern_free(&table->further);
    vec_free(&table->numbers);
}
