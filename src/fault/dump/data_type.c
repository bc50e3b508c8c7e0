#include "fault/dump/data_type.h"

#include "base/text.h"
#include "base/vec.h"

#include <float.h>
#include <math.h>

static float float_of_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Without branches, so that loops over it use vectors. */
static float half_value(uint16_t half)
{
    uint32_t rest = half & 0x7FFF, bits;
    float normal = float_of_bits((rest << 13) + (112U << 23)), tiny = (float)(int32_t)rest * 0x1p-24F;
    uint32_t is_tiny = -(uint32_t)(rest < 0x400), is_special = -(uint32_t)(rest >= 0x7C00), tiny_bits;
    memcpy(&bits, &normal, sizeof bits);
    memcpy(&tiny_bits, &tiny, sizeof bits);
    return float_of_bits((bits & ~is_tiny) | (tiny_bits & is_tiny) | (is_special & 0x7F800000) |
                         (uint32_t)(half & 0x8000) << 16);
}

/* A sign, an exponent and a mantissa, with subnormals and no special values. */
static float small_float(unsigned code, unsigned exponent_bits, unsigned mantissa_bits, int bias)
{
    unsigned mantissa = code & ((1U << mantissa_bits) - 1);
    int exponent = (int)(code >> mantissa_bits & ((1U << exponent_bits) - 1));
    float size = ldexpf((float)(mantissa | (exponent > 0) << mantissa_bits),
                        MAX(exponent, 1) - bias - (int)mantissa_bits);
    return code >> (exponent_bits + mantissa_bits) ? -size : size;
}

/* After the sign, a prefix gives the exponent's width, and the mantissa has the bits that remain. The
 * exponent is a sign and a magnitude whose leading one is implied. */
static float hifloat8(unsigned code)
{
    unsigned rest = code & 0x7F;
    float sign = code & 0x80 ? -1 : 1;
    if (!rest)
        return code ? NAN : 0;
    if (rest == 0x6F)
        return sign * INFINITY;
    if (rest < 8)
        return ldexpf(sign, (int)rest - 23);
    unsigned width = rest >= 0x20 ? (rest >> 5) + 1 : rest >= 0x10, mantissa_bits = MIN(5 - width, 3);
    int exponent = 0;
    if (width) {
        unsigned field = rest >> mantissa_bits, top = 1U << (width - 1);
        exponent = (int)(top | (field & (top - 1))) * (field & top ? -1 : 1);
    }
    unsigned one = 1U << mantissa_bits;
    return ldexpf(sign * (float)(one | (rest & (one - 1))), exponent - (int)mantissa_bits);
}

/* Numbers narrower than a byte are packed from the lowest bit up. */
static inline unsigned code_at(const uint8_t *from, size_t index, unsigned bits)
{
    size_t byte = index * bits / 8, shift = index * bits % 8;
    unsigned pair = from[byte] | (8 % bits && shift + bits > 8 ? from[byte + 1] << 8 : 0);
    return pair >> shift & ((1U << bits) - 1);
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */

/* `value` is an expression in `code`. */
#define WIDEN_BY_TABLE(name, bits, type, value) \
    static void name(const uint8_t *restrict from, size_t count, void *restrict to) \
    { \
        type table[1 << (bits)], *out = to; \
        for (unsigned code = 0; code < COUNT_OF(table); code++) \
            table[code] = (type)(value); \
        for (size_t i = 0; i < count; i++) \
            out[i] = table[code_at(from, i, bits)]; \
    }

#define EACH_AS(from_type, to_type, value) \
    for (size_t i = 0; i < count; i++) { \
        from_type number = ((const from_type *)from)[i]; \
        ((to_type *)to)[i] = (to_type)(value); \
    }

#define COUNT_WITH(type, mask) \
    for (size_t i = 0; i < count; i++) \
    found += (((const type *)from)[i] & (mask)) == (mask)

/* NOLINTEND(bugprone-macro-parentheses) */

WIDEN_BY_TABLE(widen_int4, 4, int8_t, (int)(code ^ 8) - 8)
WIDEN_BY_TABLE(widen_int2, 2, int8_t, (int)(code ^ 2) - 2)
WIDEN_BY_TABLE(widen_uint2, 2, uint8_t, code)
WIDEN_BY_TABLE(widen_uint1, 1, uint8_t, code)
WIDEN_BY_TABLE(widen_hifloat8, 8, float, hifloat8(code))
WIDEN_BY_TABLE(widen_e5m2, 8, float, half_value(code << 8))
WIDEN_BY_TABLE(widen_e4m3, 8, float, (code & 0x7F) == 0x7F ? NAN : small_float(code, 4, 3, 7))
WIDEN_BY_TABLE(widen_e8m0, 8, float, code == 0xFF ? NAN : ldexpf(1, (int)code - 127))
WIDEN_BY_TABLE(widen_e3m2, 6, float, small_float(code, 3, 2, 3))
WIDEN_BY_TABLE(widen_e2m3, 6, float, small_float(code, 2, 3, 1))
WIDEN_BY_TABLE(widen_e2m1, 4, float, small_float(code, 2, 1, 1))
WIDEN_BY_TABLE(widen_e1m2, 4, float, small_float(code, 1, 2, 1))

static void widen_bfloat16(const uint8_t *restrict from, size_t count, void *restrict to)
{
    EACH_AS(uint16_t, uint32_t, (uint32_t)number << 16)
}

static void widen_half(const uint8_t *restrict from, size_t count, void *restrict to)
{
    EACH_AS(uint16_t, float, half_value(number))
}

/* In the order of the dump's numbers. */
static const struct data_type types[] = {
    {.name = "undefined"},
    {"float32", "float|fp32|f32", "<f4", 32, NULL, FLT_MAX},
    {"float16", "half|fp16|f16", "<f2", 16, NULL, 65504},
    {"int8", NULL, "|i1", 8, NULL, INT8_MAX},
    {"uint8", NULL, "|u1", 8, NULL, UINT8_MAX},
    {"int16", NULL, "<i2", 16, NULL, INT16_MAX},
    {"uint16", NULL, "<u2", 16, NULL, UINT16_MAX},
    {"int32", NULL, "<i4", 32, NULL, INT32_MAX},
    {"int64", NULL, "<i8", 64, NULL, (double)INT64_MAX},
    {"uint32", NULL, "<u4", 32, NULL, UINT32_MAX},
    {"uint64", NULL, "<u8", 64, NULL, (double)UINT64_MAX},
    {"bool", NULL, "|b1", 8, NULL, 1},
    {"float64", "double|fp64|f64", "<f8", 64, NULL, DBL_MAX},
    {.name = "string"},
    {"dual_sub_int8", NULL, "|i1", 8, NULL, INT8_MAX},
    {"dual_sub_uint8", NULL, "|u1", 8, NULL, UINT8_MAX},
    {"complex64", NULL, "<c8", 32, NULL, FLT_MAX},
    {"complex128", NULL, "<c16", 64, NULL, DBL_MAX},
    {"qint8", NULL, "|i1", 8, NULL, INT8_MAX},
    {"qint16", NULL, "<i2", 16, NULL, INT16_MAX},
    {"qint32", NULL, "<i4", 32, NULL, INT32_MAX},
    {"quint8", NULL, "|u1", 8, NULL, UINT8_MAX},
    {"quint16", NULL, "<u2", 16, NULL, UINT16_MAX},
    {.name = "resource"},
    {.name = "string_ref"},
    {.name = "dual"},
    {.name = "variant"},
    {"bfloat16", "bf16", "<f4", 16, widen_bfloat16, 0x1.FEp127},
    {"int4", NULL, "|i1", 4, widen_int4, 7},
    {"uint1", NULL, "|u1", 1, widen_uint1, 1},
    {"int2", NULL, "|i1", 2, widen_int2, 1},
    {"uint2", NULL, "|u1", 2, widen_uint2, 3},
    {"complex32", NULL, "<c8", 16, widen_half, 65504},
    {"hifloat8", "hif8", "<f4", 8, widen_hifloat8, 32768},
    {"float8_e5m2", "fp8_e5m2", "<f4", 8, widen_e5m2, 57344},
    {"float8_e4m3fn", "float8_e4m3|fp8_e4m3fn|fp8_e4m3", "<f4", 8, widen_e4m3, 448},
    {"float8_e8m0", "float8_e8m0fnu|fp8_e8m0", "<f4", 8, widen_e8m0, 0x1p127},
    {"float6_e3m2", NULL, "<f4", 6, widen_e3m2, 28},
    {"float6_e2m3", NULL, "<f4", 6, widen_e2m3, 7.5},
    {"float4_e2m1", "fp4_e2m1", "<f4", 4, widen_e2m1, 6},
    {"float4_e1m2", "fp4_e1m2", "<f4", 4, widen_e1m2, 1.75},
    {.name = "hifloat4"}, /* Has a value only together with the tensor of its scales. */
    {.name = "hifloat4_scale"},
};

const struct data_type *data_type_numbered(uint32_t number)
{
    return &types[number < COUNT_OF(types) ? number : 0];
}

const struct data_type *data_type_named(const char *name)
{
    static const char *const prefixes[] = {"DT_", "ACL_", "torch.", "np.", "numpy."};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        name += strncasecmp(name, prefixes[i], strlen(prefixes[i])) == 0 ? strlen(prefixes[i]) : 0;
    for (const struct data_type *type = types; type < types + COUNT_OF(types); type++) {
        if (strcasecmp(name, type->name) == 0)
            return type;
        for (struct text rest = text_of(type->alias ? type->alias : ""); rest.size;) {
            struct text alias = text_cut(&rest, '|');
            if (strlen(name) == alias.size && strncasecmp(name, alias.data, alias.size) == 0)
                return type;
        }
    }
    return NULL;
}

char *list_data_types(void)
{
    bytes names = {0};
    for (const struct data_type *type = types; type < types + COUNT_OF(types); type++)
        if (type->descr) {
            vec_append(&names, ", ", names.count ? 2 : 0);
            vec_append(&names, type->name, strlen(type->name));
        }
    vec_push(&names, '\0');
    return names.items;
}

size_t stored_size(const struct data_type *type)
{
    return strtoul(type->descr + 2, NULL, 10) >> is_complex(type);
}

static void floats_as_doubles(size_t size, const void *restrict from, size_t count, double *restrict to)
{
    if (size == 2)
        EACH_AS(uint16_t, double, half_value(number))
    else if (size == 4)
        EACH_AS(float, double, number)
    else
        memcpy(to, from, count * sizeof *to);
}

static void signed_as_doubles(size_t size, const void *restrict from, size_t count, double *restrict to)
{
    if (size == 1)
        EACH_AS(int8_t, double, number)
    else if (size == 2)
        EACH_AS(int16_t, double, number)
    else if (size == 4)
        EACH_AS(int32_t, double, number)
    else
        EACH_AS(int64_t, double, number)
}

static void unsigned_as_doubles(size_t size, const void *restrict from, size_t count, double *restrict to)
{
    if (size == 1)
        EACH_AS(uint8_t, double, number)
    else if (size == 2)
        EACH_AS(uint16_t, double, number)
    else if (size == 4)
        EACH_AS(uint32_t, double, number)
    else
        EACH_AS(uint64_t, double, number)
}

void stored_as_doubles(const struct data_type *type, const void *from, size_t count, double *to)
{
    if (is_floating(type))
        floats_as_doubles(stored_size(type), from, count, to);
    else if (type->descr[1] == 'i')
        signed_as_doubles(stored_size(type), from, count, to);
    else
        unsigned_as_doubles(stored_size(type), from, count, to);
}

uint32_t count_not_finite(const struct data_type *type, const void *from, uint32_t count)
{
    uint32_t found = 0;
    size_t size = is_floating(type) ? stored_size(type) : 0;
    if (size == 2)
        COUNT_WITH(uint16_t, 0x7C00);
    else if (size == 4)
        COUNT_WITH(uint32_t, 0x7F800000);
    else if (size == 8)
        COUNT_WITH(uint64_t, 0x7FF0000000000000);
    return found;
}
