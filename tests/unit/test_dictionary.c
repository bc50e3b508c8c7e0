#include "collect/dictionary.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static uint64_t intern(const char *text)
{
    return dictionary_intern(text, strlen(text));
}

static void keys_are_the_vendors(void **state)
{
    (void)state;
    assert_int_equal(intern("ab"), (UINT64_C(97) * 29 + 98) << 32 | (97 * 131 + 98));
    assert_int_equal(intern("matmul_kernel"), UINT64_C(15030793307761573816));
    assert_int_equal(intern(""), NO_STRING);
}

static void texts_with_one_hash_get_two_keys(void **state)
{
    (void)state;
    /* A leading zero changes neither half of the hash. */
    uint64_t first = dictionary_intern("x", 1);
    uint64_t second = dictionary_intern("\0x", 2);
    assert_int_equal(second, first + 1);
    assert_int_equal(dictionary_intern("\0x", 2), second);
    assert_string_equal(dictionary_find(DICTIONARY_STRINGS, first)->text, "x");
}

static void a_type_keeps_its_latest_name_and_repeats_add_nothing(void **state)
{
    (void)state;
    const char *names[] = {"old", "old", "new"};
    for (int i = 0; i < 3; i++)
        assert_true(dictionary_define(DICTIONARY_TYPES, type_key(5000, 1), names[i]));
    assert_string_equal(dictionary_find(DICTIONARY_TYPES, type_key(5000, 1))->text, "new");
    const struct definition *second =
        dictionary_next(DICTIONARY_TYPES, dictionary_next(DICTIONARY_TYPES, NULL));
    assert_string_equal(second->text, "new");
    assert_null(dictionary_next(DICTIONARY_TYPES, second));
}

enum { THREADS = 4, TEXTS = 20000 };

static void *intern_all(void *keys)
{
    for (int i = 0; i < TEXTS; i++) {
        char text[32];
        snprintf(text, sizeof text, "op_%d", i);
        ((uint64_t *)keys)[i] = intern(text);
    }
    return NULL;
}

static void threads_agree_while_the_table_grows(void **state)
{
    (void)state;
    static uint64_t keys[THREADS][TEXTS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, intern_all, keys[i]), 0);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        assert_memory_equal(keys[i], keys[0], sizeof keys[0]);
    }
    int listed = 0;
    for (const struct definition *at = NULL; (at = dictionary_next(DICTIONARY_STRINGS, at));)
        listed += strncmp(at->text, "op_", 3) == 0;
    assert_int_equal(listed, TEXTS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_are_the_vendors),
        cmocka_unit_test(texts_with_one_hash_get_two_keys),
        cmocka_unit_test(a_type_keeps_its_latest_name_and_repeats_add_nothing),
        cmocka_unit_test(threads_agree_while_the_table_grows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
