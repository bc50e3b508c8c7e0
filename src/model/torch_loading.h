/* Shared by the files that load PyTorch's records. */
#pragma once

#include "capture/torch_reader.h"
#include "model/torch.h"

/* The files are read side by side, each with one of these. Its names become the profile's afterwards. */
struct torch_loading {
    struct torch *torch;
    struct torch_choice choice;
    struct clock clock;
    struct intern strings; /* As recorded, which need not be UTF-8. */
    struct findings findings;
    uint32_t pid;
};

static inline name loading_name(struct torch_loading *loading, struct text text)
{
    return text.size ? intern(&loading->strings, text.data, text.size) : NAME_EMPTY;
}

static inline void loading_open(struct torch_loading *loading, struct torch_reader *reader, const char *file,
                                const char *effect)
{
    torch_reader_open(reader, loading->torch->directory, file, effect, &loading->findings);
}

/* False, and counted, if the time is impossible. */
static inline bool loading_time(const struct torch_loading *loading, struct torch_reader *reader,
                                uint64_t count, int64_t *time)
{
    *time = epoch_ns(&loading->clock, count);
    reader->untimely += *time == BAD_TIME;
    return *time != BAD_TIME;
}

static inline bool loading_span(const struct torch_loading *loading, struct torch_reader *reader,
                                uint64_t start, uint64_t end, struct interval *span)
{
    reader->untimely += end < start;
    return end >= start && loading_time(loading, reader, start, &span->start) &&
           loading_time(loading, reader, end, &span->end);
}

void read_torch_ops(struct torch_loading *loading);
void read_torch_queue(struct torch_loading *loading);
void read_torch_frames(struct torch_loading *loading);
void read_torch_collections(struct torch_loading *loading);
void read_torch_memory(struct torch_loading *loading);

/* The innermost operator that has not ended before a time. `hint` is where the last search ended, at first 0.
 */
uint32_t torch_op_near(const struct torch *torch, int64_t time, size_t *hint);

/* Gives launches their operators, and finds the steps. */
void join_torch(const struct profile *profile, struct torch *torch, struct findings *findings);

#define TORCH_STEP_PREFIX "ProfilerStep#"
