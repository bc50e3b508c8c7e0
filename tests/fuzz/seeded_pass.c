/* Stands in for libFuzzer, with any compiler. Nothing steers it, so it tries the same inputs every time.
 *
 * usage: FUZZ_TARGET=NAME fuzz RUNS FILE...
 *
 * Runs each file as it is, then RUNS changed ones. The last that it tried is in ./last-input. */
#include "fuzz.h"

#include "../unit/seeded.h"
#include "base/file.h"
#include "base/number.h"

#include <stdio.h>

enum { GROWTH = 1024, MOST_CHANGES = 4 };

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room)
{
    if (!size)
        return 0;
    size_t at = random_below(size), length = random_below(MIN(size - at, 64)) + 1;
    switch (random_below(5)) {
    case 0:
        return at;
    case 1:
        memmove(data + at, data + at + length, size - at - length);
        return size - length;
    case 2:
        length = MIN(length, room - size);
        memmove(data + at + length, data + at, size - at);
        return size + length;
    case 3:
        data[at] = data[random_below(size)];
        return size;
    default:
        data[at] ^= 1 << random_below(8);
        return size;
    }
}

static void try_file(const char *path, size_t changes)
{
    bytes seed = {0};
    int error = read_file(path, 1 << 24, &seed);
    if (error)
        fatal("cannot read %s: %s", path, strerror(-error));
    size_t size = seed.count, room = size + GROWTH;
    uint8_t *input = resize(seed.items, room, 1);
    while (changes--)
        size = LLVMFuzzerCustomMutator(input, size, room, (unsigned)random_bits());
    input = resize(input, size, 1); /* So that ASan sees a read past the end. */
    save("last-input", (struct text){(const char *)input, size});
    LLVMFuzzerTestOneInput(input, size);
    free(input);
}

int main(int argc, char **argv)
{
    uint64_t runs = 0;
    if (argc < 3 || !parse_unsigned(text_of(argv[1]), &runs))
        fatal("usage: FUZZ_TARGET=NAME fuzz RUNS FILE...");
    LLVMFuzzerInitialize(&argc, &argv);
    size_t count = (size_t)argc - 2;
    for (size_t i = 0; i < count + runs; i++)
        try_file(argv[2 + i % count], i < count ? 0 : 1 + random_below(MOST_CHANGES));
    fprintf(stderr, "\nRan %llu inputs.\n", (unsigned long long)runs + count);
    return 0;
}
