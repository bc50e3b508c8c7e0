#include "capture/masking_torch.h"

#include "capture/torch_reader.h"

/* The size of the fixed part before a record's texts. */
static const struct {
    const char *name;
    size_t fixed;
} files[] = {
    {"torch.op_range", sizeof(struct torch_range_record)},
    {"torch.op_mark", sizeof(struct torch_mark_record)},
    {"torch.python_tracer_hash", sizeof(uint64_t)},
    {"torch.param_tensor_info", sizeof(uint64_t)},
    {"torch.memory_usage", 0},
    {"torch.python_tracer_func", 0},
    {"torch.gc_record", 0},
};

static size_t index_of(const char *file)
{
    size_t i = 0;
    while (i < COUNT_OF(files) && strcmp(files[i].name, file) != 0)
        i++;
    return i;
}

enum torch_file torch_file_kind(const char *file)
{
    size_t i = index_of(file);
    return i == COUNT_OF(files) ? TORCH_FILE_UNKNOWN : files[i].fixed ? TORCH_FILE_TEXTS : TORCH_FILE_NUMBERS;
}

static bool take_tlv(struct text *rest, struct text *payload)
{
    uint16_t type;
    return torch_next_text(rest, &type, payload);
}

static bool has_texts_at(struct text record, size_t fixed)
{
    if (record.size < fixed)
        return false;
    struct text rest = {record.data + fixed, record.size - fixed}, text;
    while (take_tlv(&rest, &text))
        continue;
    return !rest.size;
}

typedef void text_fn(struct masking *masking, struct text text);

/* Numbers are passed over, since a time may look like anything. What is damaged counts as text. */
static void each_text(struct masking *masking, const char *file, const bytes *records, text_fn *take)
{
    struct text rest = {records->items, records->count}, record, text;
    size_t usual = files[index_of(file)].fixed;
    while (take_tlv(&rest, &record)) {
        /* The ranges of older releases are a byte shorter. */
        size_t fixed = has_texts_at(record, usual) ? usual : usual - 1;
        if (!has_texts_at(record, fixed)) {
            take(masking, record);
            continue;
        }
        for (struct text texts = {record.data + fixed, record.size - fixed}; take_tlv(&texts, &text);)
            take(masking, text);
    }
    take(masking, rest);
}

/* The file of a frame "<file>(<line>): <function>", unless it is relative to a package or the program. */
static struct text private_file(struct text frame)
{
    if (!text_starts(frame, "/") && !text_starts(frame, "../"))
        return (struct text){frame.data, 0};
    const char *end = memmem(frame.data, frame.size, "): ", 3);
    const char *line = end ? memrchr(frame.data, '(', end - frame.data) : NULL;
    return (struct text){frame.data, line ? line - frame.data : 0};
}

static void learn_frames(struct masking *masking, struct text text)
{
    while (text.size) {
        struct text file = private_file(text_cut(&text, ';'));
        if (text_starts(file, "/"))
            masking_learn_path(masking, file);
    }
}

static void mask_frames(struct masking *masking, struct text text)
{
    while (text.size) {
        struct text frame = text_cut(&text, ';'), file = private_file(frame);
        if (file.size)
            mask_whole(masking, (char *)file.data, file.size);
        mask_text(masking, (char *)frame.data + file.size, frame.size - file.size);
    }
}

void masking_learn_torch(struct masking *masking, const char *file, bytes *records)
{
    each_text(masking, file, records, learn_frames);
}

void mask_torch(struct masking *masking, const char *file, bytes *records)
{
    each_text(masking, file, records, mask_frames);
}
