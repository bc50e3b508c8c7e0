#include "base/number.h"
#include "seeded.h"

#include <inttypes.h>
#include <stdio.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static void assert_put(const char *text, char *end, const char *expected)
{
    *end = '\0';
    assert_string_equal(text, expected);
}

static void check_integer(uint64_t value)
{
    char text[NUMBER_ROOM], expected[NUMBER_ROOM];
    snprintf(expected, sizeof expected, "%" PRIu64, value);
    assert_put(text, put_unsigned(text, value), expected);
    uint64_t parsed = 0;
    assert_true(parse_unsigned(text_of(text), &parsed));
    assert_int_equal(parsed, value);

    int64_t number = (int64_t)value;
    snprintf(expected, sizeof expected, "%" PRId64, number);
    assert_put(text, put_signed(text, number), expected);
    snprintf(expected, sizeof expected, "%s%" PRIdMAX ".%03" PRIdMAX, number < 0 ? "-" : "",
             imaxabs(number / 1000), imaxabs(number % 1000));
    assert_put(text, put_thousandths(text, number), expected);
    static struct time_memo memo;
    assert_put(text, put_time(text, number, &memo), expected);
    assert_put(text, put_time(text, number, &memo), expected); /* Now from the memo. */
}

static void integers_read_as_printf_writes_them(void **state)
{
    (void)state;
    check_integer(UINT32_MAX);
    check_integer(INT64_MAX);
    check_integer((uint64_t)INT64_MIN);
    for (uint64_t digits = 0, power = 1; digits < 20; digits++, power *= 10) {
        check_integer(power - 1);
        check_integer(power);
        check_integer(-power);
    }
    for (int round = 0; round < 50000; round++) {
        check_integer(random_of_any_size());
        check_integer(-random_of_any_size());
    }
}

static void reals_read_as_printf_writes_them_less_trailing_zeros(void **state)
{
    (void)state;
    for (int round = 0; round < 50000; round++) {
        /* This divisor makes no ties, which printf takes to the even digit and we away from zero. */
        double value = (double)(int32_t)random_bits() / (double)(random_below(1000000) * 10 + 3);
        int decimals = 1 + (int)random_below(8);
        char text[NUMBER_ROOM], expected[NUMBER_ROOM];
        char *end = expected + snprintf(expected, sizeof expected, "%.*f", decimals, value);
        while (end[-1] == '0' && end[-2] != '.')
            *--end = '\0';
        assert_put(text, put_rounded(text, value, decimals), strcmp(expected, "-0.0") ? expected : "0.0");
    }
}

static void reals_at_the_edges(void **state)
{
    (void)state;
    static const struct {
        double value;
        const char *text;
    } cases[] = {{0.0625, "0.063"},
                 {999.9996, "1000.0"},
                 {-0.0004, "0.0"},
                 {-0.9999, "-1.0"},
                 {1e18, "1000000000000000000.0"},
                 {1e19, "1e+19"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[NUMBER_ROOM];
        assert_put(text, put_rounded(text, cases[i].value, 3), cases[i].text);
    }
}

static void only_digits_that_fit_are_a_number(void **state)
{
    (void)state;
    static const char *const refused[] = {
        "", "-1", "+1", " 1", "1 ", "1.0", "0x1", "1:", "/", "18446744073709551616", "100000000000000000000"};
    uint64_t value = 0;
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        assert_false(parse_unsigned(text_of(refused[i]), &value));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_read_as_printf_writes_them),
        cmocka_unit_test(reals_read_as_printf_writes_them_less_trailing_zeros),
        cmocka_unit_test(reals_at_the_edges),
        cmocka_unit_test(only_digits_that_fit_are_a_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
