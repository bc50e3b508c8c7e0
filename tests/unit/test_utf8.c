#include "base/utf8.h"
#include "seeded.h"

#include <jansson.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define BAD "\xEF\xBF\xBD"

static bytes repaired(struct text text)
{
    bytes out = {0};
    vec_reserve(&out, 1);
    append_utf8(&out, text);
    return out;
}

static bool jansson_accepts(struct text text)
{
    json_t *string = json_stringn(text.data, text.size);
    bool accepted = string && !memchr(text.data, 0, text.size);
    json_decref(string);
    return accepted;
}

static void each_bad_byte_is_replaced_and_its_neighbours_stay(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"算子\xF4\x8F\xBF\xBF", "算子\xF4\x8F\xBF\xBF"},
        {"x\xFFy", "x" BAD "y"},
        {"\xC0\x80", BAD BAD},                 /* Overlong. */
        {"\xED\xA0\x80", BAD BAD BAD},         /* A surrogate. */
        {"\xF4\x90\x80\x80", BAD BAD BAD BAD}, /* Above U+10FFFF. */
        {"算\xE5\xAD", "算" BAD BAD},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        bytes out = repaired(text_of(cases[i][0]));
        assert_true(text_is((struct text){out.items, out.count}, cases[i][1]));
        vec_free(&out);
    }
}

static void any_bytes_become_valid_and_only_invalid_ones_change(void **state)
{
    (void)state;
    static const char edges[] = "\0x\x7F\x80\x8F\x90\x9F\xA0\xBF\xC1\xC2\xDF\xE0\xE1\xED\xEF\xF0\xF1\xF4\xF5";
    for (int round = 0; round < 200000; round++) {
        char data[6] = {0};
        struct text text = {data, random_below(sizeof data + 1)};
        for (size_t i = 0; i < text.size; i++)
            data[i] = edges[random_below(sizeof edges - 1)];
        bytes out = repaired(text);
        assert_true(jansson_accepts((struct text){out.items, out.count}));
        assert_int_equal(out.count == text.size && memcmp(out.items, data, text.size) == 0,
                         jansson_accepts(text));
        vec_free(&out);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_bad_byte_is_replaced_and_its_neighbours_stay),
        cmocka_unit_test(any_bytes_become_valid_and_only_invalid_ones_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
