#include "base/file.h"
#include "fault/dump/dump.h"

#include <math.h>
#include <setjmp.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

static struct tensor_statistics statistics_of(const char *type, const void *data, size_t size)
{
    struct dump dump = {.fd = memfd_create("tensor", 0)};
    struct dump_tensor tensor = {.size = size, .is_whole = true};
    struct tensor_statistics found;
    assert_int_equal(write_whole(dump.fd, data, size), 0);
    assert_int_equal(dump_statistics(&dump, &tensor, data_type_named(type), &found), 0);
    close(dump.fd);
    return found;
}

static void pieces_add_up_to_the_whole(void **state)
{
    (void)state;
    enum { COUNT = 200003, FIRST_BAD = 70001 };
    static float values[COUNT];
    for (size_t i = 0; i < COUNT - 2; i++)
        values[i + (i >= FIRST_BAD)] = (float)i;
    values[FIRST_BAD] = -INFINITY;
    values[COUNT - 1] = NAN;
    struct tensor_statistics found = statistics_of("float32", values, sizeof values);
    assert_true(found.count == COUNT && found.nans == 1 && found.infinities == 1 && found.zeros == 1);
    assert_true(found.first_bad == FIRST_BAD && found.least == 0 && found.most == COUNT - 3);
    assert_true(fabs(found.mean - (COUNT - 3) / 2.0) < 1e-6);
    assert_true(fabs(found.deviation - sqrt((pow(COUNT - 2, 2) - 1) / 12)) < 1e-6);
}

static void the_same_bytes_as_each_type(void **state)
{
    (void)state;
    static const uint16_t data[] = {0x3F80, 0xC000, 0, 0};
    static const struct {
        const char *type;
        double least, most;
    } cases[] = {
        {"bfloat16", -2, 1},       {"float16", -2, 1.875},       {"complex32", -2, 1.875},
        {"int4", -8, 3},           {"int8", -128, 63},           {"uint8", 0, 192},
        {"int16", -16384, 16256},  {"uint16", 0, 49152},         {"int32", -0x3FFFC080, 0},
        {"uint32", 0, 0xC0003F80}, {"float8_e4m3fn", -2, 1.875}, {"int64", 0xC0003F80, 0xC0003F80},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct tensor_statistics found = statistics_of(cases[i].type, data, sizeof data);
        if (found.least != cases[i].least || found.most != cases[i].most)
            fail_msg("%s: from %g to %g", cases[i].type, found.least, found.most);
    }
}

static void nothing_finite_has_no_mean(void **state)
{
    (void)state;
    struct tensor_statistics found = statistics_of("float16", (uint16_t[]){0x7C00, 0xFE00}, 4);
    assert_true(found.nans == 1 && found.infinities == 1 && isnan(found.mean) && isnan(found.most));
    assert_int_equal(statistics_of("float16", "", 0).count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pieces_add_up_to_the_whole),
        cmocka_unit_test(the_same_bytes_as_each_type),
        cmocka_unit_test(nothing_finite_has_no_mean),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
