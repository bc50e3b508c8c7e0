/* Kernels whose blocks leave cores without work: there are too few, or the last wave is part empty. */
#include "analysis/advice/advice.h"
#include "analysis/advice/tally.h"

static const struct rule idle_cores = {
    "idle-cores", "Kernels leave cores idle", GROUP_PROCESSING,
    .action = "Tile these kernels into a multiple of the number of cores. For built-in operators, raise the "
              "batch size, or run independent ones on separate streams."};

enum { SHORT_KERNEL_NS = 20000 }; /* Starting more cores would cost a shorter one what it gains. */
#define LEAST_IDLE_SHARE 0.25

static double busy_share(uint32_t blocks, uint32_t cores)
{
    uint64_t waves = cores ? ((uint64_t)blocks + cores - 1) / cores : 0;
    return waves ? (double)blocks / (double)(waves * cores) : 0;
}

void check_idle_cores(struct advising *a)
{
    const struct profile *profile = a->profile;
    const uint32_t *cores = a->device->cores;
    if (!cores[CORE_CUBE]) /* A CSV file does not say, whatever was collected. */
        return;
    double *by_work = zeroed(profile->works.count, sizeof *by_work), saving = 0;
    struct tally kernels = {0};
    bool has_blocks = false;
    for (size_t i = 0; i < profile->works.count; i++) {
        const struct work *work = &profile->works.items[i];
        const struct work_use *use = &a->uses[i];
        if (!use->count || !work->blocks)
            continue;
        has_blocks = true;
        struct text type =
            name_text(profile, work->task_type > NAME_EMPTY ? work->task_type : work->runtime_type);
        if (text_ends(type, "CPU") || text_is(type, "COMMUNICATION") || text_is(type, "DSA_SQE") ||
            use->total_ns < (double)use->count * SHORT_KERNEL_NS)
            continue;
        bool on_vector = cores[CORE_VECTOR] && (text_is(type, "AI_VECTOR_CORE") || text_ends(type, "AIVEC") ||
                                                text_ends(type, "MIX_AIV"));
        uint32_t own = cores[on_vector ? CORE_VECTOR : CORE_CUBE];
        double busy = MAX(busy_share(work->blocks, own),
                          busy_share(work->mix_blocks, cores[on_vector ? CORE_CUBE : CORE_VECTOR]));
        if (1 - busy < LEAST_IDLE_SHARE)
            continue;
        by_work[i] = use->total_ns * (1 - busy);
        saving += by_work[i];
        tally_add(&kernels,
                  arena_text(&a->advice.arena, "%s with %u %s for %u cores", tally_title(profile, work),
                             work->blocks, work->blocks == 1 ? "block" : "blocks", own),
                  use->count, use->total_ns);
    }
    if (!has_blocks && a->operators_ns > 0)
        add_unchecked(a, &idle_cores, "--task-time=l1");
    if (kernels.count)
        add_finding(a, &idle_cores, (struct claim){MIN(saving, a->span_ns), a->operators_ns, by_work},
                    "These kernels leave %.0f%% of their cores' time unused: %s.", 100 * saving / kernels.ns,
                    tally_text(&kernels, &a->advice.arena));
    tally_free(&kernels);
    free(by_work);
}
