/* Matrix kernels whose rows do not fill the units in which cores move data. Element-wise kernels see a tensor
 * as one row, so their shapes do not matter. */
#include "analysis/advice/advice.h"
#include "analysis/advice/tally.h"
#include "format/host_records.h"
#include "model/task_values.h"

#include <math.h>

static const struct rule unaligned_shapes = {
    "unaligned-shapes", "Matrix shapes are not aligned", GROUP_MEMORY,
    .action = "Pad the last axis, such as the vocabulary, hidden or head size, to a multiple of 32 bytes, or "
              "better of 512 (256 FLOAT16 values). Weights can be stored as FRACTAL_NZ instead."};

enum { BLOCK_BYTES = 32, LINE_BYTES = 512, SHORT_KERNEL_NS = 20000 };

static size_t matrices_of(const char *type)
{
    if (strstr(type, "MatMul") || strstr(type, "Matmul") || strstr(type, "Gemm"))
        return 2;
    return strstr(type, "Attention") ? 3 : 0;
}

/* 0 for a type that the cube does not multiply. */
static uint64_t value_bytes(struct text type)
{
    if (text_is(type, "FLOAT"))
        return 4;
    if (text_is(type, "FLOAT16") || text_ends(type, "BF16"))
        return 2;
    return text_is(type, "INT8") || text_starts(type, "DT_FLOAT8") || text_is(type, "DT_HIFLOAT8");
}

/* 0 unless the shape has two axes or more. */
static uint64_t last_axis(struct text shape)
{
    size_t at = shape.size;
    while (at && shape.data[at - 1] != ',')
        at--;
    return at ? strtoul(shape.data + at, NULL, 10) & UINT32_MAX : 0;
}

struct misfit {
    double share; /* Of the kernel's time, the most that it can cost. */
    uint64_t axis;
    struct text type;
};

static double most_lost(uint64_t row_bytes)
{
    if (row_bytes % BLOCK_BYTES) /* Each row needs padding on its way in, at a cost that nothing bounds. */
        return 1;
    /* Huawei measures 70% of the bandwidth at worst for what begins off a 512-byte line. */
    return row_bytes > LINE_BYTES && row_bytes % LINE_BYTES ? 0.3 : 0;
}

static struct misfit worst_input(const struct profile *profile, const struct work *work)
{
    const struct tensor_names *inputs = &work->tensors[TENSOR_INPUT];
    struct text shapes = name_text(profile, inputs->shapes), types = name_text(profile, inputs->data_types),
                formats = name_text(profile, inputs->formats);
    struct misfit worst = {0};
    for (size_t left = matrices_of(name_string(profile, work->op_type)); left && shapes.size; left--) {
        struct misfit own = {.axis = last_axis(text_cut(&shapes, ';')), .type = text_cut(&types, ';')};
        struct text format = text_cut(&formats, ';');
        /* Fractal formats are padded already, and one column is a vector. */
        if (!text_starts(format, "FRACTAL") && own.axis > 1)
            own.share = most_lost(own.axis * value_bytes(own.type));
        worst = own.share > worst.share ? own : worst;
    }
    return worst;
}

/* Padding does not shorten the time in which the cube computes. A work's first counted run stands for all. */
static void spare_cube_time(const struct advising *a, double *by_work, size_t works)
{
    struct task_metric mac = find_task_metric(a->profile, "mac_ratio");
    if (!mac.found)
        return;
    bool *seen = zeroed(a->profile->works.count, sizeof *seen);
    struct task_values values = task_values_open(a->profile, a->device);
    for (size_t t = 0; works && t < a->device->tasks.count; t++) {
        const struct task *task = &a->device->tasks.items[t];
        size_t i = task_work(a->profile, a->device, task) - a->profile->works.items;
        if (seen[i] || !(by_work[i] > 0) || !task_values_read(&values, task))
            continue;
        seen[i] = true;
        works--;
        double ratio = task_value(&values, mac);
        if (ratio >= 0 && ratio <= 1)
            by_work[i] = fmin(by_work[i], a->uses[i].total_ns * (1 - ratio));
    }
    task_values_close(&values);
    free(seen);
}

void check_unaligned_shapes(struct advising *a)
{
    const struct profile *profile = a->profile;
    double *by_work = zeroed(profile->works.count, sizeof *by_work), saving = 0;
    struct tally kernels = {0};
    size_t works = 0;
    bool has_shapes = false;
    for (size_t i = 0; i < profile->works.count; i++) {
        const struct work *work = &profile->works.items[i];
        const struct work_use *use = &a->uses[i];
        has_shapes |= work->tensors[TENSOR_INPUT].shapes > NAME_EMPTY;
        if (!use->count || use->total_ns < (double)use->count * SHORT_KERNEL_NS)
            continue;
        struct misfit misfit = worst_input(profile, work);
        if (!(misfit.share > 0))
            continue;
        by_work[i] = use->total_ns * misfit.share;
        works++;
        tally_add(&kernels,
                  arena_text(&a->advice.arena, "%s with rows of %llu %.*s", tally_title(profile, work),
                             (unsigned long long)misfit.axis, (int)misfit.type.size, misfit.type.data),
                  use->count, use->total_ns);
    }
    if (!has_shapes && !profile->detailed && a->operators_ns > 0)
        add_unchecked(a, &unaligned_shapes, "--task-time=l1");
    if (works) {
        spare_cube_time(a, by_work, works);
        for (size_t i = 0; i < profile->works.count; i++)
            saving += by_work[i];
        add_finding(a, &unaligned_shapes, (struct claim){MIN(saving, a->span_ns), a->operators_ns, by_work},
                    "Matrix kernels read rows that are no multiple of 32 or of 512 bytes: %s.",
                    tally_text(&kernels, &a->advice.arena));
    }
    tally_free(&kernels);
    free(by_work);
}
