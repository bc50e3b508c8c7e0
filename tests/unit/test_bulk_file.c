#include "base/bulk_file.h"
#include "base/file.h"
#include "seeded.h"

#include <errno.h>
#include <sys/stat.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static void holds_any_pieces_and_no_spare_space(void **state)
{
    (void)state;
    enum { SIZE = 12 << 20, ROUNDS = 4 };
    char directory[] = "/tmp/cairn-test-XXXXXX", *data = resize(NULL, SIZE, 1);
    assert_non_null(mkdtemp(directory));
    for (size_t i = 0; i < SIZE; i++)
        data[i] = (char)(i * 7 + i / 4099);
    for (int round = 0; round < ROUNDS; round++) {
        char *path = formatted("%s/%d", directory, round);
        struct bulk_file file = bulk_create(path);
        size_t size = random_below(SIZE);
        for (size_t at = 0, piece; at < size; at += piece) {
            piece = random_below((size_t)1 << random_below(20));
            piece = MIN(piece, size - at);
            bulk_write(&file, data + at, piece);
        }
        assert_int_equal(bulk_close(&file), 0);
        bytes content = {0};
        assert_int_equal(read_file(path, SIZE, &content), 0);
        assert_int_equal(content.count, size);
        assert_memory_equal(content.items, data, size);
        struct stat status;
        assert_int_equal(stat(path, &status), 0);
        assert_in_range(status.st_blocks * 512, 0, size + (128 << 10));
        vec_free(&content);
        free(path);
    }
    assert_int_equal(remove_tree(directory), 0);
    free(data);
}

static void keeps_its_first_error(void **state)
{
    (void)state;
    struct bulk_file file = bulk_create("/no/such/directory");
    bulk_write(&file, "x", 1);
    assert_int_equal(bulk_close(&file), -ENOENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(holds_any_pieces_and_no_spare_space),
        cmocka_unit_test(keeps_its_first_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
