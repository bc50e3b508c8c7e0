#include "base/parallel.h"
#include "fault/dump/pieces.h"

#include <errno.h>
#include <math.h>

/* What one piece holds. Pieces are merged in order, so the digits do not depend on the threads. */
struct summary {
    int error;
    uint64_t finite, nans, infinities, zeros, first_bad;
    double least, most, mean, squares; /* The last is the sum of squared distances from the mean. */
};

struct survey {
    const struct dump *dump;
    const struct dump_tensor *tensor;
    const struct data_type *type;
    uint64_t total;
    struct summary *summaries;
    struct piece pieces[MAX_WORKERS];
    double *values[MAX_WORKERS];
};

/* Moves the finite values to the front. */
static void set_aside(double *values, size_t count, uint64_t first, struct summary *summary)
{
    summary->finite = 0;
    for (size_t i = 0; i < count; i++) {
        if (isfinite(values[i])) {
            values[summary->finite++] = values[i];
            continue;
        }
        summary->first_bad = MIN(summary->first_bad, first + i);
        summary->nans += isnan(values[i]) != 0;
        summary->infinities += isinf(values[i]) != 0;
    }
}

/* In lanes, because one running sum would wait for each addition. */
static void summarise(const double *values, struct summary *summary)
{
    enum { LANES = 4 };
    size_t count = summary->finite, zeros = 0;
    double sums[LANES] = {0}, squares[LANES] = {0}, least[LANES], most[LANES], share = 1.0 / PIECE_NUMBERS;
    for (size_t lane = 0; lane < LANES; lane++)
        least[lane] = most[lane] = values[0];
    for (size_t i = 0; i < count; i += LANES)
        for (size_t lane = 0; lane < LANES && i + lane < count; lane++) {
            double value = values[i + lane];
            sums[lane] += value * share; /* Exact, and the sum cannot overflow. */
            least[lane] = MIN(least[lane], value);
            most[lane] = MAX(most[lane], value);
            zeros += value == 0;
        }
    summary->zeros = zeros;
    summary->mean = (sums[0] + sums[1] + sums[2] + sums[3]) / ((double)count * share);
    for (size_t i = 0; i < count; i += LANES)
        for (size_t lane = 0; lane < LANES && i + lane < count; lane++)
            squares[lane] += (values[i + lane] - summary->mean) * (values[i + lane] - summary->mean);
    for (size_t lane = 0; lane < LANES; lane++) {
        summary->least = MIN(summary->least, least[lane]);
        summary->most = MAX(summary->most, most[lane]);
        summary->squares += squares[lane];
    }
}

static const struct summary nothing = {.first_bad = UINT64_MAX, .least = INFINITY, .most = -INFINITY};

static void survey_piece(void *context, size_t index, unsigned worker)
{
    struct survey *survey = context;
    struct piece *piece = &survey->pieces[worker];
    struct summary *summary = &survey->summaries[index];
    uint64_t first = (uint64_t)index * PIECE_NUMBERS;
    *summary = nothing;
    summary->error = piece_read(piece, survey->dump, survey->tensor, survey->type, first, survey->total);
    if (summary->error)
        return;
    if (!survey->values[worker])
        survey->values[worker] = resize(NULL, PIECE_NUMBERS, sizeof(double));
    double *values = survey->values[worker];
    stored_as_doubles(survey->type, piece->numbers, piece->count, values);
    summary->finite = piece->count;
    if (count_not_finite(survey->type, piece->numbers, piece->count))
        set_aside(values, piece->count, first, summary);
    if (summary->finite)
        summarise(values, summary);
}

static void merge(struct summary *all, const struct summary *next)
{
    all->error = all->error ? all->error : next->error;
    all->nans += next->nans;
    all->infinities += next->infinities;
    all->zeros += next->zeros;
    all->first_bad = MIN(all->first_bad, next->first_bad);
    if (!next->finite)
        return;
    double before = (double)all->finite, share = (double)next->finite / (before + (double)next->finite);
    double step = next->mean - all->mean;
    all->squares += next->squares + before * share * step * step;
    all->mean += step * share;
    all->finite += next->finite;
    all->least = MIN(all->least, next->least);
    all->most = MAX(all->most, next->most);
}

int dump_statistics(const struct dump *dump, const struct dump_tensor *tensor, const struct data_type *type,
                    struct tensor_statistics *statistics)
{
    *statistics = (struct tensor_statistics){0};
    if (!type->descr || !tensor->is_whole)
        return type->descr ? -ENODATA : -EINVAL;
    struct survey survey = {.dump = dump, .tensor = tensor, .type = type, .total = numbers_in(tensor, type)};
    size_t count = (survey.total + PIECE_NUMBERS - 1) / PIECE_NUMBERS;
    survey.summaries = zeroed(count + 1, sizeof *survey.summaries);
    parallel_for(count, survey_piece, &survey);
    struct summary all = nothing;
    for (size_t i = 0; i < count; i++)
        merge(&all, &survey.summaries[i]);
    for (size_t worker = 0; worker < MAX_WORKERS; worker++) {
        piece_free(&survey.pieces[worker]);
        free(survey.values[worker]);
    }
    free(survey.summaries);
    *statistics = (struct tensor_statistics){
        .count = survey.total,
        .nans = all.nans,
        .infinities = all.infinities,
        .zeros = all.zeros,
        .first_bad = all.nans || all.infinities ? all.first_bad >> is_complex(type) : 0,
        .least = all.finite ? all.least : NAN,
        .most = all.finite ? all.most : NAN,
        .mean = all.finite ? all.mean : NAN,
        .deviation = all.finite ? sqrt(all.squares / (double)all.finite) : NAN,
    };
    return all.error;
}
