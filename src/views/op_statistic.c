/* op_statistic: each device's time by type of operator. */
#include "model/graphs.h"
#include "model/totals.h"
#include "views/narrowing.h"
#include "views/views.h"

#define COLUMNS "OP Type,Core Type,Count,Total Time(us),Min Time(us),Avg Time(us),Max Time(us),Ratio(%)"

static bool by_type(const struct profile *profile, const struct work *work, name key[3])
{
    key[0] = work->op_type;
    key[1] = work->task_type;
    return counts_as_operator(profile, work);
}

static bool by_model_and_type(const struct profile *profile, const struct work *work, name key[3])
{
    key[2] = model_name(profile, work->model);
    return by_type(profile, work, key);
}

static void rows(const struct range *range, struct row *row)
{
    bool has_models = names_models(range->profile);
    op_totals totals = total_ops(range->profile, range->device, has_models ? by_model_and_type : by_type);
    double *model_totals = zeroed(intern_count(&range->profile->strings), sizeof *model_totals);
    vec_each (total, &totals)
        model_totals[total->key[2]] += total->durations.total;
    vec_each (total, &totals) {
        const struct durations *d = &total->durations;
        double all = model_totals[total->key[2]];
        if (total->key[0] == NAME_NA || is_bookkeeping(range->profile, total->key[1]))
            continue;
        row_add(row, cell_integer(range->device->id));
        if (has_models)
            row_add(row, cell_name(total->key[2]));
        row_emit(row, cell_name(total->key[0]), cell_name(total->key[1]), cell_unsigned(d->count),
                 cell_real(d->total / 1000), cell_duration(d->least),
                 cell_real(d->total / 1000 / (double)d->count), cell_duration(d->most),
                 cell_real(all > 0 ? 100 * d->total / all : 0));
    }
    free(model_totals);
    vec_free(&totals);
}

void view_op_statistic(struct catalog *catalog)
{
    const struct profile *profile = catalog->profile;
    struct table *table =
        add_report(catalog, "op_statistic",
                   names_models(profile) ? "Device_id,Model Name," COLUMNS : "Device_id," COLUMNS);
    table->why_empty = !profile->detailed ? "level 0 records no operator types; collect with --task-time=l1"
                       : count_operators(profile) ? "the host's records give no operator's type"
                                                  : why_no_operators(profile);
    vec_each (device, &profile->devices)
        add_rows(table, rows, profile->detailed, device, NULL);
}
