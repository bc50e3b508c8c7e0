#include "base/intern.h"
#include "base/tuples.h"
#include "seeded.h"

#include <string.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static void an_empty_table_holds_not_even_the_empty_string(void **state)
{
    (void)state;
    struct intern table = {0};
    assert_int_equal(intern_find(&table, "", 0), NONE);
    assert_int_equal(intern_string(&table, ""), 0);
    assert_int_equal(intern_format(&table, "%s_%d", "Add", 7), 1);
    assert_int_equal(intern_find(&table, "Add_7", 5), 1);
    intern_free(&table);
}

static void numbers_strings_as_a_list_does(void **state)
{
    (void)state;
    enum { ROUNDS = 4000, LONGEST = 17 };
    static struct sample {
        char data[LONGEST + 1];
        uint8_t size;
    } list[ROUNDS];
    struct intern table = {0};
    uint32_t count = 0;
    for (int round = 0; round < ROUNDS; round++) {
        struct sample sample = {.size = (uint8_t)random_below(LONGEST + 1)};
        for (size_t i = 0; i < sample.size; i++)
            sample.data[i] = random_below(2) ? 'a' : '\0';
        uint32_t id = 0;
        while (id < count && memcmp(&list[id], &sample, sizeof sample) != 0)
            id++;
        assert_int_equal(intern_find(&table, sample.data, sample.size), id < count ? id : NONE);
        assert_int_equal(intern(&table, sample.data, sample.size), id);
        if (id == count)
            list[count++] = sample;
    }
    assert_int_equal(intern_count(&table), count);
    for (uint32_t id = 0; id < count; id++) {
        struct text text = interned_text(&table, id);
        assert_int_equal(text.size, list[id].size);
        assert_memory_equal(text.data, list[id].data, text.size + 1);
        assert_int_equal((uintptr_t)text.data % 8, 0);
    }
    intern_free(&table);
}

static void numbers_tuples_as_intern_does(void **state)
{
    (void)state;
    struct intern plain = {0};
    struct tuples tuples = {0};
    for (int round = 0; round < 20000; round++) {
        struct tuple tuple = {(uint32_t)random_below(3000), {0}};
        tuple.rest[random_below(3)] = (uint32_t)random_below(3);
        assert_int_equal(tuple_number(&tuples, tuple), intern(&plain, &tuple, sizeof tuple));
    }
    assert_int_equal(tuples.all.count, intern_count(&plain));
    tuples_free(&tuples);
    intern_free(&plain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_table_holds_not_even_the_empty_string),
        cmocka_unit_test(numbers_strings_as_a_list_does),
        cmocka_unit_test(numbers_tuples_as_intern_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
