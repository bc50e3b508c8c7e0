#include "collect/board.h"

#include "collect/driver.h"
#include "collect/files.h"
#include "collect/host/sampler.h"

#include <stdlib.h>

/* Each has a frequency, and so a thread, of its own. */
static const struct {
    enum switch_id asked_by, frequency;
    uint32_t whole, processes;
} kinds[] = {
    {SYS_PROFILING, SYS_FREQ, HOST_CPU | HOST_MEM, 0},
    {PID_PROFILING, PID_FREQ, 0, HOST_CPU | HOST_MEM},
};
enum { KINDS = sizeof kinds / sizeof *kinds };

struct board {
    const struct settings *settings;
    struct ledger *ledger;
    char directory[PATH_MAX];
    struct usage_files files[KINDS];
    struct sampler *samplers[KINDS];
    bool has_begun;
};

struct board *board_new(uint32_t device, const char *directory, const struct settings *settings,
                        struct ledger *ledger)
{
    if (!driver_is_board())
        return NULL;
    if (settings->values[CPU_PROFILING])
        ledger_note(ledger,
                    "device %u: on Ascend RC only the scheduler's CPU is profiled; use perf for the others",
                    device);
    if (!settings->values[SYS_PROFILING] && !settings->values[PID_PROFILING])
        return NULL;
    struct board *board = calloc(1, sizeof *board);
    if (!board || !format_path(board->directory, "%s", directory)) {
        ledger_note(ledger, "device %u: its CPUs and memory were not sampled: %m", device);
        free(board);
        return NULL;
    }
    board->settings = settings;
    board->ledger = ledger;
    for (int i = 0; i < KINDS; i++) {
        struct usage_files *files = &board->files[i];
        *files = (struct usage_files){kinds[i].whole, kinds[i].processes, "SystemCpuUsage", "Memory", ""};
        snprintf(files->suffix, sizeof files->suffix, ".%u", device);
    }
    return board;
}

/* A program may close and open the device at will, and the board's CPUs go on meanwhile. So sampling, once
 * begun, lasts as long as the capture or --sys-period. */
void board_sample(struct board *board, bool is_wanted)
{
    if (!board || (is_wanted && board->has_begun))
        return;
    board->has_begun |= is_wanted;
    for (int i = 0; i < KINDS; i++) {
        sampler_stop(board->samplers[i]);
        board->samplers[i] = NULL;
        if (is_wanted && board->settings->values[kinds[i].asked_by])
            board->samplers[i] = sampler_start((struct sampler_plan){
                board->settings, board->directory, .ledger = board->ledger, .board = &board->files[i],
                .board_hz = board->settings->values[kinds[i].frequency]});
    }
}

void board_free(struct board *board)
{
    board_sample(board, false);
    free(board);
}
