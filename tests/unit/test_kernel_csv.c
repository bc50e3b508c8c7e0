#include "model/from_csv.h"
#include "model/task_values.h"
#include "seeded.h"

#include <math.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static void a_time_reads_back_in_every_locale(void **state)
{
    (void)state;
    static const struct {
        const char *thousands;
        char mark;
    } locales[] = {{"", '.'}, {"", ','}, {",", '.'}, {".", ','}, {" ", ','}, {"\u202F", ','}, {"'", '.'}};
    for (int round = 0; round < 20000; round++) {
        uint64_t ns = random_of_any_size() >> 2;
        size_t locale = random_below(COUNT_OF(locales));
        char digits[32], text[96], *to = text;
        int count = snprintf(digits, sizeof digits, "%llu", (unsigned long long)(ns / 1000));
        for (int i = 0; i < count; i++) {
            to = stpcpy(to, i && (count - i) % 3 == 0 ? locales[locale].thousands : "");
            *to++ = digits[i];
        }
        snprintf(to, 8, "%c%03u", locales[locale].mark, (unsigned)(ns % 1000));
        struct decimal number;
        int64_t read = -1;
        assert_true(csv_number(text_of(text), locales[locale].mark, &number));
        assert_true(decimal_scaled(number, 3, &read));
        assert_int_equal(read, ns);
    }
}

static char *load(struct profile *profile, struct text content)
{
    int fd = memfd_create("table", 0);
    assert_int_equal(write(fd, content.data, content.size), content.size);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    struct findings findings = {0};
    char *refusal = profile_from_csv(profile, path, &findings);
    findings_free(&findings);
    close(fd);
    return refusal;
}

static const char table[] =
    "Step Id,Name,Start Time(us),Duration(us),Wait Time(us),aic_total_cycles,aic_mte2_ratio,aiv_total_cycles,"
    "aiv_mte2_ratio,mac_exe_time(us),cube_utilization(%)\n"
    "1,Cube,1.5,2.5,0,900,0.25,0,0.0,1.75,80.5\n"
    "1,\"Vec,tor\",5.5,2.5,1.5,0,0.0,700,50%,0,0\n"
    "2,hcom_a__1_2_3,8.5,2.5,0.5,N/A,N/A,N/A,N/A,N/A,N/A\n"
    "2,Cpu,9.5,2.5,0,N/A,N/A,N/A,N/A,N/A,N/A\n";

static void metrics_are_found_by_any_spelling(void **state)
{
    (void)state;
    static const struct {
        size_t task;
        const char *title;
        double value;
    } cases[] = {{0, "mte2_ratio", 0.25},  {1, "mte2_ratio", 0.5},    {1, "aic_mte2_ratio", 0},
                 {1, "total_cycles", 700}, {0, "AIC_mac_time", 1.75}, {0, "cube_utilization", 80.5}};
    struct profile profile;
    assert_null(load(&profile, text_of(table)));
    const struct device *device = profile.devices.items;
    struct task_values values = task_values_open(&profile, device);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(task_values_read(&values, &device->tasks.items[cases[i].task]));
        assert_true(task_value(&values, find_task_metric(&profile, cases[i].title)) == cases[i].value);
    }
    assert_true(isnan(task_value(&values, find_task_metric(&profile, "vec_ratio"))));
    assert_false(task_values_read(&values, &device->tasks.items[2]));
    task_values_close(&values);
    profile_free(&profile);
}

static void a_damaged_table_is_refused_or_gives_ordered_tasks(void **state)
{
    (void)state;
    static const char odd[] = "\",;\t\r\n.E-9 \xFF";
    for (int round = 0; round < 2000; round++) {
        char text[sizeof table];
        memcpy(text, table, sizeof table);
        for (uint64_t left = random_below(6); left; left--)
            text[random_below(sizeof text)] = odd[random_below(sizeof odd)];
        struct profile profile;
        char *refusal = load(&profile, (struct text){text, sizeof text - 1 - random_below(150)});
        vec_each (device, &profile.devices)
            vec_each (task, &device->tasks)
                assert_true(task->start <= task->end &&
                            (task == device->tasks.items || task[-1].start <= task->start));
        free(refusal);
        profile_free(&profile);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_time_reads_back_in_every_locale),
        cmocka_unit_test(metrics_are_found_by_any_spelling),
        cmocka_unit_test(a_damaged_table_is_refused_or_gives_ordered_tasks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
