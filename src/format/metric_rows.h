/* Shorthand for tables of formulas. */
#pragma once

#include "format/metrics.h"

/* clang-format off */
enum { ANY = 0, CUBE_ONLY = 1 << CORE_VECTOR, VECTOR_ONLY = 1 << CORE_CUBE };

#define RATIO(name, cores, ...) {name, FORMULA_RATIO, cores, {__VA_ARGS__}}
#define PIPE(name, cores, ...) {name "_time", FORMULA_TIME, cores, {__VA_ARGS__}}, RATIO(name "_ratio", cores, __VA_ARGS__)
#define BANDWIDTH(name, cores, ...) {name, FORMULA_BANDWIDTH, cores, {__VA_ARGS__}}
#define KILOBYTES(name, ...) {name "_datas", FORMULA_KILOBYTES, ANY, {__VA_ARGS__}}
#define COUNT(name, cores, ...) {name, FORMULA_COUNT, cores, {__VA_ARGS__}}

#define L0(l0b_read_bits, cube_bits) \
    BANDWIDTH("l0a_read_bw", CUBE_ONLY, {0x1b, 4096}), \
    BANDWIDTH("l0a_write_bw", CUBE_ONLY, {0x1c, 4096}), \
    BANDWIDTH("l0b_read_bw", CUBE_ONLY, {0x21, l0b_read_bits}), \
    BANDWIDTH("l0b_write_bw", CUBE_ONLY, {0x22, 2048}), \
    BANDWIDTH("l0c_read_bw", VECTOR_ONLY, {0x27, 2048}), \
    BANDWIDTH("l0c_write_bw", VECTOR_ONLY, {0x29, 2048}), \
    BANDWIDTH("l0c_read_bw_cube", CUBE_ONLY, {0x28, cube_bits}), \
    BANDWIDTH("l0c_write_bw_cube", CUBE_ONLY, {0x2a, cube_bits})

#define MEMORY_ACCESS(gm, l0c, l1, ub) \
    KILOBYTES("read_main_memory", {0x50d, 0.125}, {0x50e, 0.125}), \
    KILOBYTES("write_main_memory", {0x50c, 0.125}), \
    KILOBYTES(gm "_to_" l1, {0x32, 0.25}, {0x206, -0.25}), \
    KILOBYTES(l0c "_to_" l1, {0x206, 0.125}), \
    KILOBYTES(l0c "_to_" gm, {0x20c, 0.125}, {0x206, -0.125}), \
    KILOBYTES(gm "_to_" ub, {0x3e, 0.125}), \
    KILOBYTES(ub "_to_" gm, {0x3d, 0.125})
/* clang-format on */
