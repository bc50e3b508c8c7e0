#include "analysis/diff_shift.h"
#include "base/memory.h"
#include "seeded.h"

#include <math.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static void chances_agree_with_the_table_of_t(void **state)
{
    (void)state;
    static const double five_percent[][2] = {{1, 12.706}, {2, 4.303}, {5, 2.571}, {10, 2.228}, {29, 2.045}};
    for (size_t i = 0; i < COUNT_OF(five_percent); i++)
        assert_true(fabs(chance_of(five_percent[i][1], 1, five_percent[i][0]) - 0.05) < 1e-4);
}

static void noise_passes_for_a_shift_as_seldom_as_the_chance_says(void **state)
{
    (void)state;
    enum { ROUNDS = 2000, MOST = 100 };
    int alarms[MEASURES] = {0};
    for (int round = 0; round < ROUNDS; round++) {
        int64_t durations[2][MOST];
        for (size_t i = 0; i < MOST; i++)
            for (size_t side = 0; side < 2; side++)
                durations[side][i] = (int64_t)(10000 + random_below(1000) + random_below(1000));
        struct estimate estimates[MEASURES];
        estimate_shift((struct runs){durations[0], 1 + random_below(MOST)},
                       (struct runs){durations[1], 1 + random_below(MOST)}, estimates);
        for (size_t i = 0; i < MEASURES; i++)
            alarms[i] += chance_of(estimates[i].change, estimates[i].error, estimates[i].freedom) < 0.05;
    }
    for (size_t i = 0; i < MEASURES; i++)
        assert_in_range(alarms[i], ROUNDS * 3 / 100, ROUNDS * 7 / 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chances_agree_with_the_table_of_t),
        cmocka_unit_test(noise_passes_for_a_shift_as_seldom_as_the_chance_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
