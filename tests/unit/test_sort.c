#include "base/sort.h"
#include "seeded.h"

#include <string.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

enum { MOST = 700 };

struct item {
    uint32_t key, place;
};

DEFINE_SORT(sort_items, struct item, a->key < b->key)
DEFINE_SEARCH(count_below, struct item, uint32_t, item->key < key)

static int by_key_then_place(const void *left, const void *right)
{
    const struct item *a = left, *b = right;
    return a->key != b->key ? (int)a->key - (int)b->key : (int)a->place - (int)b->place;
}

/* Shuffled, nearly in order or nearly reversed, with few or many equal keys. */
static void fill(struct item *items, uint32_t count)
{
    uint64_t shape = random_below(3), spread = 1 + random_below(60);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t trend[] = {0, i, count - i};
        items[i] = (struct item){trend[shape] + (uint32_t)random_below(spread), i};
    }
}

static void sorts_as_qsort_does_and_keeps_equal_items_in_order(void **state)
{
    (void)state;
    struct item items[MOST], expected[MOST];
    for (uint32_t count = 0; count < MOST; count++) {
        fill(items, count);
        memcpy(expected, items, count * sizeof *items);
        qsort(expected, count, sizeof *items, by_key_then_place);
        sort_items(items, count, NULL);
        assert_memory_equal(items, expected, count * sizeof *items);
    }
}

static void a_search_counts_as_a_scan_does(void **state)
{
    (void)state;
    struct item items[MOST];
    for (uint32_t count = 0; count < 100; count++) {
        fill(items, count);
        sort_items(items, count, NULL);
        for (uint32_t key = 0, below = 0; key < 200; key++) {
            while (below < count && items[below].key < key)
                below++;
            assert_int_equal(count_below(items, count, key), below);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorts_as_qsort_does_and_keeps_equal_items_in_order),
        cmocka_unit_test(a_search_counts_as_a_scan_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
