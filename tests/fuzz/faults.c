/* Targets for what a fault leaves: logs, exception dumps and binary traces. */
#include "fuzz.h"

#include "cli/cairn/commands.h"
#include "cli/msaicerr/options.h"
#include "fault/dump/dump.h"
#include "fault/trace/trace.h"

void fuzz_logs(unsigned way, struct text data)
{
    (void)data;
    if (way % 4 == 3)
        run(command_doctor, "doctor " INPUT);
    else
        run(command_explain, way % 2 ? "explain --json " INPUT : "explain " INPUT);
}

static void read_statistics(void)
{
    struct dump dump;
    if (!dump_open(&dump, INPUT))
        vec_each (tensor, &dump.tensors) {
            struct tensor_statistics statistics;
            if (tensor->is_whole && dump_statistics(&dump, tensor, tensor->type, &statistics) == 0)
                require(statistics.nans + statistics.infinities + statistics.zeros <= statistics.count);
        }
    dump_close(&dump);
}

void fuzz_dumps(unsigned way, struct text data)
{
    save(INPUT, data);
    const struct options options = {
        .data = INPUT, .output_path = "out", .dest_dtype = way % 3 ? "bfloat16" : NULL};
    if (way % 3 == 2)
        read_statistics();
    else
        convert_run(&options);
}

void fuzz_traces(unsigned way, struct text data)
{
    (void)way;
    bytes lines = {0};
    struct findings findings = {0};
    bool is_read = trace_to_text(data, INPUT, &lines, &findings);
    require(is_read || findings.losses.count);
    findings_free(&findings);
    vec_free(&lines);
}
