/* Reports whose rows are made from those of one of msprof's, as these are emitted. */
#pragma once

#include "model/torch.h"
#include "views/torch/views.h"

/* Emits what stands for one row of the source, if anything does. */
typedef void derive_fn(const struct range *range, const struct cell *source, struct row *row);

/* `data` is the range's. Unless it is 0, `needed` is how many of the source's cells are read. */
void add_derived_rows(struct torch_catalog *torch, struct table *table, const char *source, derive_fn *derive,
                      size_t needed, const void *data);

/* torch_npu leaves a cell without a value empty, where msprof writes N/A. */
static inline struct cell cell_empty(void)
{
    return cell_name(NAME_EMPTY);
}

/* Eight decimals of a megabyte tell single bytes apart. */
static inline struct cell cell_megabytes(double size)
{
    return cell_decimals(size / (1024 * 1024), 8);
}

/* Of one of msprof's cells in kilobytes. */
static inline struct cell as_megabytes(struct cell kilobytes)
{
    return kilobytes.kind == CELL_NONE   ? kilobytes
           : kilobytes.kind == CELL_REAL ? cell_megabytes(kilobytes.real * 1024)
                                         : cell_megabytes((double)kilobytes.integer * 1024);
}
