/* An exception dump: the tensors of the kernel that faulted. Only the header is held in memory. */
#pragma once

#include "base/findings.h"
#include "fault/dump/data_type.h"

enum tensor_role { ROLE_INPUT, ROLE_OUTPUT, ROLE_BUFFER, ROLE_WORKSPACE };

struct dump_tensor {
    enum tensor_role role;
    uint32_t index;     /* Among those of its role. A null argument is not dumped, so places shift. */
    uint32_t arg_index; /* Its place in the kernel's arguments. Old dumps have 0 throughout. */
    bool is_tiling;     /* Stored as an input. */
    /* Never null. Brief dumps have "undefined": who knows better, from the kernel's .json, sets it. */
    const struct data_type *type;
    uint32_t format;
    const uint64_t *dims;
    size_t rank;
    uint64_t address;      /* On the device; mostly 0. */
    uint64_t offset, size; /* In the file. */
    bool is_whole;
    const char *file;    /* Where dump_convert() has put it. */
    uint64_t not_finite; /* The NaNs and infinities that it met there. */
};

struct dump {
    struct arena arena;
    int fd;
    const char *path;
    const char *op_name, *message; /* Either can be empty. The message is the dumper's log lines. */
    bool is_raw;
    uint64_t file_size;
    uint64_t needed_size;            /* More than file_size when the dump is cut. */
    VEC(struct dump_tensor) tensors; /* Inputs, outputs, buffers, workspaces. */
};

/* Returns null, or why the file is no dump. Call dump_close() either way; it frees the reason. */
const char *dump_open(struct dump *dump, const char *path);

/* The same for a file of bare elements, which becomes the only tensor. */
const char *dump_open_raw(struct dump *dump, const char *path, const struct data_type *type);

void dump_close(struct dump *dump);

/* Gives `type`, unless null, to the inputs and outputs that have none. Returns how many had none. */
size_t dump_assume_type(struct dump *dump, const struct data_type *type);

/* "input", "output", "buffer" or "workspace". */
const char *role_name(enum tensor_role role);

/* `size` bytes from `at` within the tensor. Returns 0 or a negative errno. */
int dump_read(const struct dump *dump, const struct dump_tensor *tensor, uint64_t at, void *to, size_t size);

/* Complex numbers count as their two parts. The extremes, mean and deviation are of the finite numbers. */
struct tensor_statistics {
    uint64_t count, nans, infinities, zeros;
    uint64_t first_bad; /* The index of the first element that is NaN or infinite. */
    double least, most, mean, deviation;
};

/* Reads the tensor as `type`: its own, or a guess. Returns 0 or a negative errno, which is -EINVAL for a type
 * without a `descr`. */
int dump_statistics(const struct dump *dump, const struct dump_tensor *tensor, const struct data_type *type,
                    struct tensor_statistics *statistics);

/* The type and shape that a tensor is converted with: plain bytes if its own type has no known meaning or
 * does not divide its size, and flat if its shape does not fit. The caller frees the texts, as "(2, 3)". */
const struct data_type *converted_type(const struct dump_tensor *tensor);
char *converted_shape(const struct dump_tensor *tensor);
char *shape_text(const uint64_t *dims, size_t rank);

/* Writes each whole tensor to `directory`, which is made, as <stem>.<role>.<index>.npy (a raw file as
 * <stem>.<type>.npy), and sets its `file`. What is cut or cannot be written is a loss, and gives false. */
bool dump_convert(struct dump *dump, const char *directory, const char *stem, struct findings *findings);
