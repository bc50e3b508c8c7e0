#include "runtime/ledger.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *ledger;

/* Appended to line by line, so that processes can share the file and a killed one leaves it whole. */
static void open_ledger(void)
{
    const char *path = getenv("CAIRN_SIM_LEDGER");
    if (!path || !*path)
        return;
    ledger = fopen(path, "ae");
    if (ledger)
        (void)setvbuf(ledger, NULL, _IOLBF, 0);
    else
        (void)fprintf(stderr, "cairn simulator: cannot write the ledger %s: %s\n", path, strerror(errno));
}

void ledger_add(const struct sim_task *task, const char *kernel, struct sim_span span)
{
    static pthread_once_t opened = PTHREAD_ONCE_INIT;
    pthread_once(&opened, open_ledger);
    if (ledger)
        (void)fprintf(ledger, "%u %u %u %u %" PRIu64 " %" PRIu64 " %s\n", task->device, task->stream,
                      task->id, task->work.blocks, cairn_sim_ticks_to_ns(span.start),
                      cairn_sim_ticks_to_ns(span.end - span.start), kernel);
}
