/* The .json and .o of a compiled kernel, and whether they are those of a fault's kernel. */
#pragma once

#include "base/text.h"
#include "fault/fault.h"

enum kernel_file { NOT_THE_KERNELS, KERNEL_JSON, KERNEL_OBJECT, KERNEL_LOADED_OBJECT /* <kernel>_host.o */ };

/* By the name alone, which is cheap enough for every file of a CANN install. */
bool may_be_kernel_file(const struct faulting_kernel *kernel, const char *path);

/* A .json belongs to the kernel if it names it. An .o does if the .json beside it does, or by its own name.
 * Where may_be_kernel_file() is false, a renamed .json is still recognised. */
enum kernel_file kernel_file_kind(const struct faulting_kernel *kernel, const char *path);

/* The name by which the runtime knows a kernel: the halves of a mixed one share it. */
struct text without_mix_suffix(const char *name);

/* Jansson's object, which the caller releases. Null if the file holds none. */
struct json_t *kernel_json_load(const char *path);
