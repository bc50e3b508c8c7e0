/* The n-th run of one series is paired with the n-th of the other, going round again in the longer one. A
 * name often stands for kernels of very different sizes, and in a workload that repeats, pairing takes that
 * spread out of the noise. Neighbouring runs are not independent, so errors come from batches of consecutive
 * pairs. Where the series are out of step the error grows, but the estimates do not move. */
#include "analysis/diff_shift.h"

#include "analysis/spread.h"
#include "base/sort.h"

#include <math.h>

enum { MOST_BATCHES = 30, TRIMMED_PART = 5 };

DEFINE_SORT(sort_reals, double, *a < *b)

static double log_of(double ns)
{
    return log(fmax(ns, 1));
}

/* The mean logarithm without the lowest and the highest fifth. Reorders the values. */
static double trimmed_log(int64_t *values, size_t count)
{
    size_t cut = count / TRIMMED_PART, kept = count - 2 * cut, up_to_low = 0, between = 0;
    int64_t low = value_of_rank(values, count, cut), high = value_of_rank(values, count, count - cut - 1);
    if (low == high)
        return log_of((double)low);
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        up_to_low += values[i] <= low;
        if (values[i] > low && values[i] < high) {
            sum += log((double)values[i]);
            between++;
        }
    }
    size_t lows = up_to_low - cut, highs = kept - between - lows;
    return (sum + (double)lows * log_of((double)low) + (double)highs * log_of((double)high)) / (double)kept;
}

/* The standard error of a mean that leaves out `cut` values at each end, after Yuen. */
static void set_error(struct estimate *estimate, double *values, size_t count, size_t cut)
{
    sort_reals(values, count, NULL);
    double low = values[cut], high = values[count - cut - 1], mean = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        values[i] = fmin(fmax(values[i], low), high);
        mean += values[i] / (double)count;
    }
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    double kept = (double)(count - 2 * cut);
    estimate->freedom = kept - 1;
    estimate->error = kept > 1 ? sqrt(squares / (kept * (kept - 1))) : 0;
}

/* Of the runs at the places `from` to `to` in each lap, every place counting once. */
static double sum_of(struct runs runs, size_t lap, size_t from, size_t to)
{
    double sum = 0;
    for (size_t place = from; place < to; place++) {
        double partners = 0, count = 0;
        for (size_t i = place; i < runs.count; i += lap) {
            partners += (double)runs.durations[i];
            count++;
        }
        sum += partners / count;
    }
    return sum;
}

/* The same for the typical run. A lap that is not whole would tilt the mix of sizes. */
static double typical_of(struct runs runs, size_t lap, size_t from, size_t to, int64_t *room)
{
    size_t count = 0;
    for (size_t start = 0; start + lap <= runs.count; start += lap, count += to - from)
        memcpy(room + count, runs.durations + start + from, (to - from) * sizeof *room);
    return trimmed_log(room, count);
}

/* One run makes no pairs to compare. It is as uncertain as any one of the other series. */
static void set_lone_error(struct estimate estimates[MEASURES], struct runs other)
{
    double *logs = resize(NULL, other.count, sizeof *logs);
    for (size_t i = 0; i < other.count; i++)
        logs[i] = log_of((double)other.durations[i]);
    for (enum measure measure = 0; measure < MEASURES; measure++) {
        set_error(&estimates[measure], logs, other.count, 0);
        estimates[measure].error *= sqrt((double)other.count + 1);
    }
    free(logs);
}

void estimate_shift(struct runs before, struct runs after, struct estimate estimates[MEASURES])
{
    size_t lap = MIN(before.count, after.count), batches = MIN(lap, MOST_BATCHES);
    int64_t *room = resize(NULL, MAX(before.count, after.count), sizeof *room);
    double sums[2][MOST_BATCHES], totals[2] = {0}, differences[MOST_BATCHES] = {0};
    for (size_t i = 0; i < batches; i++) {
        size_t from = lap * i / batches, to = lap * (i + 1) / batches;
        totals[0] += sums[0][i] = sum_of(before, lap, from, to);
        totals[1] += sums[1][i] = sum_of(after, lap, from, to);
        differences[i] = typical_of(after, lap, from, to, room) - typical_of(before, lap, from, to, room);
    }
    struct estimate *typical = &estimates[MEASURE_TYPICAL], *mean = &estimates[MEASURE_MEAN];
    double logs[] = {typical_of(before, lap, 0, lap, room), typical_of(after, lap, 0, lap, room)};
    *typical = (struct estimate){exp(logs[0]), exp(logs[1]), .change = logs[1] - logs[0]};
    set_error(typical, differences, batches, batches / TRIMMED_PART);
    free(room);

    *mean = (struct estimate){.before = totals[0] / (double)lap, .after = totals[1] / (double)lap};
    mean->change = log_of(mean->after) - log_of(mean->before);
    for (size_t i = 0; i < batches; i++)
        differences[i] =
            (sums[1][i] / fmax(totals[1], 1) - sums[0][i] / fmax(totals[0], 1)) * (double)batches;
    set_error(mean, differences, batches, 0);
    if (lap == 1)
        set_lone_error(estimates, before.count > 1 ? before : after);
}

/* For whole degrees of freedom the distribution is a finite series in the cosine of one angle. */
double chance_of(double change, double error, double freedom)
{
    enum { AS_GOOD_AS_NORMAL = 200 };
    if (freedom < 1)
        return 1;
    int whole = (int)fmin(freedom, AS_GOOD_AS_NORMAL), odd = whole % 2;
    double angle = atan2(fabs(change), error * sqrt(whole)), cosine = cos(angle);
    double term = odd ? cosine : 1, sum = 0;
    for (int power = odd; power <= whole - 2; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    return fmax(1 - (odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum), 0);
}
