/* Targets for tables of kernels, and for the summaries that processes send each other. */
#include "fuzz.h"

#include "analysis/cluster/summary.h"
#include "cli/cairn/commands.h"

void fuzz_csv(unsigned way, struct text data)
{
    save("input.csv", data);
    if (way % 4 == 0)
        run(command_stats, "stats --json input.csv");
    else if (way % 4 == 1)
        run(command_diff, "diff --all input.csv input.csv");
    else if (way % 4 == 2)
        run(command_report, "report --output=out.html input.csv");
    else
        run(command_stats, "stats input.csv");
}

/* Only the framing: what is inside comes from the same build, and is trusted. */
void fuzz_summaries(unsigned way, struct text data)
{
    (void)way;
    rank_summaries summaries = {0};
    bytes again = {0};
    summaries_unpack(data, &summaries);
    vec_each (summary, &summaries) {
        summary_pack(summary, &again);
        summary_free(summary);
    }
    require(again.count <= data.size);
    vec_free(&again);
    vec_free(&summaries);
}
