#include "launch/words.h"

#include <stdlib.h>
#include <string.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static void splits_as_a_shell_does_and_expands_nothing(void **state)
{
    (void)state;
    static const struct {
        const char *line;
        const char *words[5];
    } cases[] = {
        {" \t", {NULL}},
        {"app  a\tb\r\n", {"app", "a", "b"}},
        {"'a b' \"c d\" e\\ f", {"a b", "c d", "e f"}},
        {"a'b'\"c\" '' \"\"", {"abc", "", ""}},
        {"'\\\"' \"\\\"\\n\\$\" \"it's\"", {"\\\"", "\"\\n$", "it's"}},
        {"$HOME * `id` a;b", {"$HOME", "*", "`id`", "a;b"}},
        {"a \\\n b\\\nc d\\", {"a", "bc", "d\\"}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *fault = NULL;
        char **words = split_words(cases[i].line, &fault);
        size_t at = 0;
        for (; cases[i].words[at]; at++)
            assert_string_equal(words[at], cases[i].words[at]);
        assert_null(words[at]);
        free(words);
    }
}

static void an_open_quote_is_refused(void **state)
{
    (void)state;
    const char *fault = NULL;
    assert_null(split_words("app \"a\\\"", &fault));
    assert_string_equal(fault, "a quote is not closed");
}

static void any_escaped_words_come_back(void **state)
{
    (void)state;
    enum { WORDS = 6, LENGTH = 5 };
    static const char alphabet[] = "a '\"\\$\t";
    unsigned seed = 1;
    for (int round = 0; round < 2000; round++) {
        char wanted[WORDS][LENGTH + 1] = {0};
        char line[WORDS * (2 * LENGTH + 1) + 1] = {0};
        char *end = line;
        for (int word = 0; word < WORDS; word++, *end++ = ' ')
            for (int i = 0, length = 1 + rand_r(&seed) % LENGTH; i < length; i++) {
                *end++ = '\\';
                *end++ = wanted[word][i] = alphabet[rand_r(&seed) % strlen(alphabet)];
            }
        const char *fault = NULL;
        char **words = split_words(line, &fault);
        for (int word = 0; word < WORDS; word++)
            assert_string_equal(words[word], wanted[word]);
        assert_null(words[WORDS]);
        free(words);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(splits_as_a_shell_does_and_expands_nothing),
        cmocka_unit_test(an_open_quote_is_refused),
        cmocka_unit_test(any_escaped_words_come_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
