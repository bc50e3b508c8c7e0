/* The analysis on summaries that are built here, for what real jobs do and the generated ones do not. */
#include "analysis/cluster/cluster.h"
#include "seeded.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

enum { RANKS = 6, STEPS = 40, KERNELS = 100, MS = 1000000 };

/* Data parallel: a step idles, computes and ends in one all-reduce. */
struct job {
    int64_t compute[RANKS][STEPS], pause[RANKS][STEPS], skew[RANKS];
    double elements[RANKS][STEPS];
    int first_step[RANKS]; /* Where each capture begins. */
};

static struct job noisy_job(int64_t noise)
{
    struct job job = {0};
    for (int rank = 0; rank < RANKS; rank++) {
        job.skew[rank] = (int64_t)random_below(1000LL * MS);
        for (int step = 0; step < STEPS; step++) {
            job.compute[rank][step] = 100LL * MS + (int64_t)random_below(noise);
            job.pause[rank][step] = MS + (int64_t)random_below(MS);
            job.elements[rank][step] = 1e6;
        }
    }
    return job;
}

static int64_t step_length(const struct job *job, int step)
{
    int64_t longest = 0;
    for (int rank = 0; rank < RANKS; rank++)
        longest = MAX(longest, job->pause[rank][step] + job->compute[rank][step]);
    return longest + MS;
}

static struct rank_summary summary_of(const struct job *job, int rank)
{
    struct rank_summary summary = {
        .is = {.rank = rank, .device = rank, .fault = NAME_EMPTY, .step_source = STEPS_SEQUENCE}};
    intern_string(&summary.strings, "N/A");
    intern_string(&summary.strings, "");
    summary.is.host = intern_string(&summary.strings, "node");
    vec_push(&summary.groups, {7, NAME_NA, rank, RANKS});
    vec_push(&summary.kernels, {.title = intern_string(&summary.strings, "MatMul")});
    int64_t start = job->skew[rank];
    for (int step = 0; step < STEPS; start += step_length(job, step++)) {
        if (step < job->first_step[rank])
            continue;
        int64_t pause = job->pause[rank][step], compute = job->compute[rank][step];
        summary.kernels.items->count += KERNELS;
        summary.kernels.items->duration += compute;
        struct interval op = {start + pause + compute, start + step_length(job, step)};
        vec_push(&summary.ops, {op, length_of(op), .step = summary.steps.count, .partners = {NONE, NONE}});
        vec_push(&summary.steps, {{start, op.end},
                                  summary.steps.count + 1,
                                  KERNELS,
                                  {compute, length_of(op), length_of(op), pause},
                                  .longest_pause = pause,
                                  .kernel_time = compute,
                                  .elements = job->elements[rank][step]});
    }
    return summary;
}

static void analyze_all_but(struct cluster *cluster, const struct job *job, int absent, bool has_numbers)
{
    rank_summaries summaries = {0};
    for (int i = 0, turn = (int)random_below(RANKS); i < RANKS; i++) {
        int rank = (i + turn) % RANKS;
        if (rank == absent)
            continue;
        struct rank_summary summary = summary_of(job, rank);
        if (!has_numbers) {
            summary.is.rank = NONE;
            summary.groups.items->key += rank % 2;
            summary.groups.items->position = rank / 2;
            summary.groups.items->size = RANKS / 2;
        }
        vec_push(&summaries, summary);
    }
    cluster_analyze(cluster, &summaries);
}

static void assert_blames(const struct job *job, enum slow_cause cause, uint32_t rank, uint32_t step)
{
    struct cluster cluster;
    analyze_all_but(&cluster, job, -1, true);
    assert_int_equal(cluster.culprits.count, 1);
    vec_each (culprit, &cluster.culprits) {
        assert_int_equal(culprit->cause, cause);
        assert_int_equal(culprit->ranks.items[0], rank);
        assert_int_equal(culprit->steps.count, 1);
        assert_int_equal(culprit->steps.items[0], step + 1);
        assert_int_equal(culprit->waiting_ranks, RANKS - 1);
    }
    for (int i = 0; i < RANKS; i++)
        assert_int_equal(cluster.ranks.items[i].clock_offset, job->skew[0] - job->skew[i]);
    cluster_free(&cluster);
}

static void captures_that_begin_at_other_steps_are_lined_up(void **state)
{
    (void)state;
    for (int round = 0; round < 50; round++) {
        struct job job = noisy_job(2LL * MS);
        for (int rank = 1; rank < RANKS; rank++)
            job.first_step[rank] = (int)random_below(10);
        uint32_t rank = random_below(RANKS), step = 10 + random_below(STEPS - 10);
        job.compute[rank][step] += 30LL * MS;
        assert_blames(&job, SLOW_KERNELS, rank, step);
    }
}

static void a_pause_and_a_longer_batch_are_not_slow_kernels(void **state)
{
    (void)state;
    struct job paused = noisy_job(2LL * MS), loaded = noisy_job(2LL * MS);
    paused.pause[4][11] += 50LL * MS;
    assert_blames(&paused, SLOW_LATE_ARRIVAL, 4, 11);
    loaded.compute[2][20] += 40LL * MS;
    loaded.elements[2][20] *= 1.4;
    assert_blames(&loaded, SLOW_MORE_WORK, 2, 20);
}

static void batches_that_vary_for_all_ranks_blame_none(void **state)
{
    (void)state;
    for (int round = 0; round < 50; round++) {
        struct job job = noisy_job(40LL * MS);
        struct cluster cluster;
        analyze_all_but(&cluster, &job, -1, true);
        assert_int_equal(cluster.culprits.count, 0);
        cluster_free(&cluster);
    }
}

static void a_missing_card_keeps_its_number_where_none_is_recorded(void **state)
{
    (void)state;
    struct job job = noisy_job(MS);
    for (int absent = 1; absent < RANKS; absent++) {
        struct cluster cluster;
        analyze_all_but(&cluster, &job, absent, false);
        assert_int_equal(cluster.problems.count, 1);
        vec_each (problem, &cluster.problems)
            assert_in_range(absent, problem->first, problem->last);
        vec_each (rank, &cluster.ranks)
            assert_true(rank->number == rank->summary.is.device);
        cluster_free(&cluster);
    }
}

static size_t peer_sets_of_a_ring(uint32_t kernels_of_last)
{
    struct job job = noisy_job(MS);
    rank_summaries summaries = {0};
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        struct rank_summary summary = summary_of(&job, (int)rank);
        vec_push(&summary.groups, {8, NAME_NA, rank, RANKS});
        vec_push(&summary.kernels, {NAME_NA, rank + 1 == RANKS ? kernels_of_last : KERNELS, MS});
        vec_push(&summary.ops,
                 {vec_last(&summary.ops)->time, .group = 1, .step = NONE, .pattern = PATTERN_BATCH,
                  .partners = {(rank + 1) % RANKS, (rank + RANKS - 1) % RANKS}});
        vec_push(&summaries, summary);
    }
    struct cluster cluster;
    cluster_analyze(&cluster, &summaries);
    size_t sets = cluster.peer_sets.count;
    cluster_free(&cluster);
    return sets;
}

static void a_ring_of_equal_ranks_is_no_pipeline(void **state)
{
    (void)state;
    assert_int_equal(peer_sets_of_a_ring(KERNELS), 1);
    assert_int_equal(peer_sets_of_a_ring(KERNELS + 1), RANKS);
}

static void a_summary_travels_whole_or_not_at_all(void **state)
{
    (void)state;
    struct job job = noisy_job(MS);
    struct rank_summary summary = summary_of(&job, 3);
    bytes packed = {0}, again = {0};
    rank_summaries read = {0};
    summary_pack(&summary, &packed);
    for (size_t size = 1; size < packed.count; size++)
        assert_false(summaries_unpack((struct text){packed.items, size}, &read));
    assert_true(summaries_unpack((struct text){packed.items, packed.count}, &read));
    assert_int_equal(read.count, 1);
    summary_pack(read.items, &again);
    assert_int_equal(again.count, packed.count);
    assert_memory_equal(again.items, packed.items, packed.count);
    summary_free(read.items);
    summary_free(&summary);
    vec_free(&read);
    vec_free(&packed);
    vec_free(&again);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(captures_that_begin_at_other_steps_are_lined_up),
        cmocka_unit_test(a_pause_and_a_longer_batch_are_not_slow_kernels),
        cmocka_unit_test(batches_that_vary_for_all_ranks_blame_none),
        cmocka_unit_test(a_missing_card_keeps_its_number_where_none_is_recorded),
        cmocka_unit_test(a_ring_of_equal_ranks_is_no_pipeline),
        cmocka_unit_test(a_summary_travels_whole_or_not_at_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
