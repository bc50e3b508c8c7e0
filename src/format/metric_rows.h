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
/* clang-format on */
