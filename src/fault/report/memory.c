/* The kernel's arguments, and the addresses of its tensors. */
#include "fault/report/analysis.h"

#include <inttypes.h>

enum { ADDRESS_BITS = 48, MOST_COMPARED = 1024 };

/* Without a full dump's description, the dumper counts arguments and does not tell inputs from outputs. */
static const char *label(struct analysis *analysis, const struct logged_tensor *tensor)
{
    bool is_vague = tensor->is_argument && strcmp(tensor->role, "input") == 0;
    return arena_text(&analysis->arena, "%s[%" PRId64 "]", is_vague ? "arg" : tensor->role,
                      tensor->index == UNSAID ? tensor - analysis->fault->kernel.tensors.items
                                              : tensor->index);
}

static void fail(struct analysis *analysis, enum check check, const char *sentence)
{
    add_line(analysis, memory, "*[ERROR]%s", sentence);
    if (!analysis->failed[check])
        analysis->failed[check] = sentence;
}

/* 0 if the log does not decide it. */
static uint64_t bytes_of_shape(const struct logged_tensor *tensor)
{
    const struct data_type *type = tensor->dtype ? data_type_named(tensor->dtype) : NULL;
    if (!type || !type->descr || !tensor->shape)
        return 0;
    uint64_t bits = element_bits(type);
    for (char *at = (char *)tensor->shape; *(at += strspn(at, "[], "));)
        if (*at < '0' || *at > '9' || __builtin_mul_overflow(bits, strtoull(at, &at, 10), &bits))
            return 0;
    return bits / 8;
}

static const char *flaw_of(const struct logged_tensor *tensor)
{
    const uint64_t end = UINT64_C(1) << ADDRESS_BITS;
    if (tensor->is_unreadable)
        return "is out of range: the dumper could not read it, so it was freed or never allocated";
    if (tensor->size && (tensor->address >= end || tensor->size > end - tensor->address))
        return "is out of range: a device address has 48 bits";
    return NULL;
}

static void check_tensor(struct analysis *analysis, const struct logged_tensor *tensor)
{
    const char *name = label(analysis, tensor), *flaw = flaw_of(tensor);
    add_line(analysis, memory, "%s addr: 0x%" PRIx64 " end_addr:0x%" PRIx64 " size: 0x%" PRIx64 "%s%s%s%s",
             name, tensor->address, tensor->address + tensor->size, tensor->size, tensor->dtype ? " " : "",
             tensor->dtype ? tensor->dtype : "", tensor->shape ? " " : "",
             tensor->shape ? tensor->shape : "");
    if (flaw)
        fail(analysis, CHECK_ADDRESSES,
             arena_text(&analysis->arena, "%s at 0x%" PRIx64 " %s.", name, tensor->address, flaw));
    else if (tensor->size && !tensor->address)
        add_line(analysis, memory,
                 "*[WARNING]%s has a size and a null address: right only if it is optional.", name);
    else if (tensor->size && bytes_of_shape(tensor) > tensor->size)
        add_line(analysis, memory, "*[WARNING]%s has %" PRIu64 " bytes, and its shape needs %" PRIu64 ".",
                 name, tensor->size, bytes_of_shape(tensor));
}

static bool is_written(const struct logged_tensor *tensor)
{
    return tensor->role && (strcmp(tensor->role, "output") == 0 || strcmp(tensor->role, "workspace") == 0);
}

/* Tensors that start together are an operation in place, or placeholders. */
static void check_overlaps(struct analysis *analysis)
{
    const struct logged_tensor *tensors = analysis->fault->kernel.tensors.items;
    size_t count = MIN(analysis->fault->kernel.tensors.count, MOST_COMPARED);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < count; j++) {
            const struct logged_tensor *a = &tensors[i], *b = &tensors[j];
            if (a->address && b->size && a->address < b->address && b->address - a->address < a->size &&
                (is_written(a) || is_written(b))) {
                add_line(analysis, memory, "*[WARNING]%s overlaps %s, and the kernel writes one of them.",
                         label(analysis, a), label(analysis, b));
                break;
            }
        }
}

/* Logs of 2023 can have, behind a right first argument, addresses of the host's operating system. No kernel
 * knows those, so they are not what it left. Small negative numbers have more bits set. */
static bool is_misread(const struct faulting_kernel *kernel)
{
    for (size_t i = 1; i < MIN(kernel->before.count, kernel->after.count); i++) {
        uint64_t word = kernel->after.items[i];
        if (word != kernel->before.items[i] && word >> ADDRESS_BITS == 0xffff && word >> 40 != 0xffffff &&
            word % 256 == 0)
            return kernel->before.items[0] == kernel->after.items[0];
    }
    return false;
}

static void check_arguments(struct analysis *analysis)
{
    const struct faulting_kernel *kernel = &analysis->fault->kernel;
    if (launch_arguments(kernel) != &kernel->before || !kernel->after.count) {
        add_line(analysis, memory,
                 "The arguments were not compared: that takes those before execution, which "
                 "ASCEND_DUMP_SCENE=aic_err_norm_dump logs, and those after.");
        return;
    }
    if (is_misread(kernel)) {
        add_line(analysis, memory,
                 "*[WARNING]The arguments after execution differ, but hold addresses of the host's "
                 "operating system: the runtime probably misread them.");
        return;
    }
    for (size_t i = 0; i < MIN(kernel->before.count, kernel->after.count); i++)
        if (kernel->before.items[i] != kernel->after.items[i])
            fail(analysis, CHECK_ARGUMENTS,
                 arena_text(&analysis->arena, "arg[%zu] changed from 0x%" PRIx64 " to 0x%" PRIx64 ".", i,
                            kernel->before.items[i], kernel->after.items[i]));
    if (!analysis->failed[CHECK_ARGUMENTS])
        add_line(analysis, memory, "The arguments are the same before and after execution.");
}

void check_memory(struct analysis *analysis)
{
    const struct faulting_kernel *kernel = &analysis->fault->kernel;
    vec_each (tensor, &kernel->tensors)
        check_tensor(analysis, tensor);
    if (!kernel->tensors.count)
        add_line(analysis, memory, "The logs give no tensor's address.");
    /* The dump repeats the dumper's lines, which the logs may have lost. */
    if (analysis->has_dump && !analysis->failed[CHECK_ADDRESSES] &&
        strstr(analysis->dump.message, "the address maybe invalid"))
        fail(analysis, CHECK_ADDRESSES, "The dumper could not read a tensor, and wrote zeros in its place.");
    check_overlaps(analysis);
    check_arguments(analysis);
}
