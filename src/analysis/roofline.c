#include "analysis/roofline.h"

#include "base/number.h"

#include <ctype.h>

struct extent {
    double elements;      /* 0 if a dimension is not known. */
    double rows, columns; /* The last two dimensions. */
};

/* Shapes read "8,2048;1", with the quotes. A scalar has no dimensions. */
static struct extent next_extent(struct text *shapes)
{
    struct text shape = text_cut(shapes, ';');
    struct extent extent = {1, 0, 0};
    while (shape.size) {
        struct text digits = text_cut(&shape, ',');
        if (text_starts(digits, "\""))
            digits = (struct text){digits.data + 1, digits.size - 1};
        digits.size -= text_ends(digits, "\"");
        uint64_t size;
        if (digits.size && !parse_unsigned(digits, &size))
            return (struct extent){0, 0, 0};
        if (digits.size)
            extent = (struct extent){extent.elements * (double)size, extent.columns, (double)size};
    }
    return extent;
}

/* Most types have their bits in their name, as FLOAT16, DT_BF16 or FLOAT8_E5M2. */
static double element_bytes(struct text type)
{
    if (text_ends(type, "FLOAT"))
        return 4;
    if (text_ends(type, "DOUBLE"))
        return 8;
    if (text_ends(type, "BOOL"))
        return 1;
    size_t at = 0;
    while (at < type.size && !isdigit((unsigned char)type.data[at]))
        at++;
    double bits = 0;
    for (; at < type.size && isdigit((unsigned char)type.data[at]); at++)
        bits = bits * 10 + (type.data[at] - '0');
    return bits / 8;
}

double tensor_traffic(const struct profile *profile, const struct work *work)
{
    double total = 0;
    for (size_t side = 0; side < COUNT_OF(work->tensors); side++) {
        struct text shapes = name_text(profile, work->tensors[side].shapes),
                    types = name_text(profile, work->tensors[side].data_types);
        while (shapes.size)
            total += next_extent(&shapes).elements * element_bytes(text_cut(&types, ';'));
    }
    return total;
}

static bool is_plain(const struct profile *profile, const struct tensor_names *tensors)
{
    struct text formats = name_text(profile, tensors->formats);
    return !text_starts(formats, "FRACTAL");
}

double product_operations(const struct profile *profile, const struct work *work)
{
    static const char *const products[] = {
        "MatMul",        "MatMulV2",      "MatMulV3",          "BatchMatMul",
        "BatchMatMulV2", "BatchMatMulV3", "QuantBatchMatmulV3"};
    const struct tensor_names *in = &work->tensors[TENSOR_INPUT], *out = &work->tensors[TENSOR_OUTPUT];
    bool is_product = false;
    for (size_t i = 0; i < COUNT_OF(products); i++)
        is_product |= text_is(name_text(profile, work->op_type), products[i]);
    if (!is_product || !is_plain(profile, in) || !is_plain(profile, out))
        return 0;
    struct text inputs = name_text(profile, in->shapes), outputs = name_text(profile, out->shapes);
    struct extent left = next_extent(&inputs), result = next_extent(&outputs);
    /* The left one may be transposed: K is its dimension that is not M. */
    double depth = left.rows == result.rows ? left.columns : left.columns == result.rows ? left.rows : 0;
    return result.rows ? 2 * result.elements * depth : 0;
}

double cube_peak(const struct profile *profile)
{
    if (!profile->chip || !profile->chip->metrics || !profile->devices.count)
        return 0;
    const struct device *device = &profile->devices.items[0];
    /* The first term of this formula is what a cycle of FP16 work counts for. */
    for (const struct metric_group *group = profile->chip->metrics; group->name; group++)
        for (const struct metric *metric = group->metrics; metric->name; metric++)
            if (strcmp(metric->name, "cube_fops") == 0)
                return metric->terms[0].weight * device->cores[CORE_CUBE] * device->rated_mhz * 1e6;
    return 0;
}
