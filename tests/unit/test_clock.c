#include "format/clock.h"
#include "seeded.h"

#include <math.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static const int64_t anchor_ns = 1750000000123456789;

static void impossible_rates_are_refused(void **state)
{
    (void)state;
    static const double refused[] = {0, -50, 9e-4, 100001, NAN, INFINITY};
    struct clock clock;
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        assert_false(clock_set_rate(&clock, refused[i]));
}

static void a_time_is_within_a_nanosecond_of_the_quotient_and_a_whole_one_is_exact(void **state)
{
    (void)state;
    for (int round = 0; round < 100000; round++) {
        uint64_t hertz = 1000 + random_of_any_size() % 99999999000;
        struct clock clock = {.anchor_count = random_of_any_size(), .anchor_ns = anchor_ns};
        assert_true(clock_set_rate(&clock, (double)hertz / 1e6));
        uint64_t counts = random_of_any_size() % (hertz * 365 * 86400);
        int64_t exact = (int64_t)((unsigned __int128)counts * 1000000000 / hertz);
        assert_in_range(epoch_ns(&clock, clock.anchor_count + counts) - anchor_ns, exact, exact + 1);
        assert_in_range(anchor_ns - epoch_ns(&clock, clock.anchor_count - counts), exact, exact + 1);
        assert_int_equal(clock_span(&clock, counts / hertz * hertz), counts / hertz * 1000000000);
    }
}

static void a_count_more_than_a_year_away_has_no_time(void **state)
{
    (void)state;
    const uint64_t seconds = UINT64_C(366) * 86400, year = seconds * 50000000;
    struct clock clock = {.anchor_count = 5, .anchor_ns = anchor_ns};
    assert_true(clock_set_rate(&clock, 50));
    assert_int_equal(epoch_ns(&clock, 5 + year), anchor_ns + seconds * 1000000000);
    assert_int_equal(epoch_ns(&clock, 5 - year), anchor_ns - seconds * 1000000000);
    assert_int_equal(epoch_ns(&clock, 6 + year), BAD_TIME);
    assert_int_equal(epoch_ns(&clock, 4 - year), BAD_TIME);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(impossible_rates_are_refused),
        cmocka_unit_test(a_time_is_within_a_nanosecond_of_the_quotient_and_a_whole_one_is_exact),
        cmocka_unit_test(a_count_more_than_a_year_away_has_no_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
