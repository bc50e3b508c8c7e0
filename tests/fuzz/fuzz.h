/* What the targets share. An input is a byte that picks one of the target's ways to read, and then either
 * bare data or a folder of files, each behind a line "==> path <==". */
#pragma once

#include "base/text.h"
#include "base/vec.h"

/* X(name, is_folder, what the paths of the files to change hold, parted by '|'; empty for all) */
#define TARGETS(X) \
    X(slices, true, ".data.|.compact.|_info.slice|api_event|.additional.|DATA_PREPROCESS|.app.") \
    X(metadata, true, ".json|start_info|end_info|_start.log|.done") \
    X(dictionaries, true, "_dic.") \
    X(framework, true, "FRAMEWORK/|profiler_") \
    X(logs, true, "") \
    X(dumps, false, "") \
    X(traces, false, "") \
    X(csv, false, "") \
    X(options, false, "") \
    X(summaries, false, "")

/* Runs in an empty directory, but for a folder's files, which are below INPUT. */
#define DECLARE(name, ...) void fuzz_##name(unsigned way, struct text data);
TARGETS(DECLARE)
#undef DECLARE

#define INPUT "input"

/* The words of `line`, parted by spaces, are the arguments. */
void run(int (*command)(int argc, char **argv), const char *line);
void save(const char *path, struct text content);

/* Ends the process as a finding. */
#define require(condition) ((condition) ? (void)0 : abort())

struct packed_file {
    struct text path, content;
};
typedef VEC(struct packed_file) packed_files;

/* Leaves out files whose paths could lead out of the folder. */
packed_files folder_list(struct text data);
void folder_write(struct text data, const char *directory);

/* Changes one of the files that `wanted` names, or with null the bare data. Returns the new size. */
size_t mutate(uint8_t *input, size_t size, size_t room, const char *wanted, unsigned seed);

/* libFuzzer's interface. Without libFuzzer, seeded_pass.c calls the first three and provides the last. */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
