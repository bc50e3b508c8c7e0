/* The lines that name a fault's task and kernel, and those that describe its arguments, tensors and files. */
#include "fault/log/reader.h"

void on_task_failure(struct reader *reader, struct text rest)
{
    rest = first_line(rest);
    struct place place = read_place(rest);
    if (place.stream == UNSAID)
        return;
    /* A graph's own task follows the "Real task exception!" of the kernel in it. */
    const struct draft *last = draft_at(reader, speaker_of(reader)->last);
    if (last && last->is_bare_task && last->fault.ret_code == UNSAID && mentions(rest, "MODEL_EXECUTE"))
        return;
    each_recent (draft, reader)
        if (draft->fault.stream != UNSAID && !is_elsewhere(&draft->fault, &place) && !draft->is_closed)
            return;
    struct draft *draft = new_draft(reader, FAULT_OTHER);
    draft->is_bare_task = true;
    draft->fault.message = unwrapped(reader->arena, first_line(reader->whole));
    add_place(&draft->fault, &place);
}

/* In a graph, the task that "Task run failed" names is the model's, and this is the kernel's. */
void on_error_register(struct reader *reader, struct text rest)
{
    struct place place = read_place(first_line(rest));
    struct draft *draft = draft_at(reader, speaker_of(reader)->last);
    if (draft && draft->is_bare_task && place.stream != UNSAID) {
        draft->fault.stream = place.stream;
        draft->fault.task = place.task;
    }
}

static struct draft *draft_of_task(struct reader *reader, const struct place *place)
{
    if (place->task == UNSAID)
        return NULL;
    struct place task = *place;
    task.device = UNSAID;
    each_recent (draft, reader)
        if (is_core_fault(&draft->fault) && draft->fault.task != UNSAID &&
            !is_elsewhere(&draft->fault, draft->is_closed ? place : &task))
            return draft;
    return NULL;
}

/* Kernel lines come in the order of the core lines. */
static struct draft *first_unnamed(struct reader *reader)
{
    struct draft *found = NULL;
    bool is_latest = true;
    each_recent (draft, reader) {
        if (!is_core_fault(&draft->fault))
            continue;
        if (draft->is_closed || (!is_latest && !draft->is_batched))
            break;
        found = draft;
        is_latest = false;
    }
    return found;
}

static struct draft *name_kernel(struct reader *reader, struct text line, const char *key)
{
    struct place place = read_place(before(line, key));
    struct draft *draft = draft_of_task(reader, &place);
    if (!draft && place.task == UNSAID)
        draft = latest_draft(reader, FAULT_AICORE);
    if (!draft)
        draft = first_unnamed(reader);
    if (!draft)
        draft = open_draft(reader, FAULT_AICORE);
    struct fault *fault = &draft->fault;
    if (!draft->is_closed && place.task != UNSAID) {
        fault->device = place.device == UNSAID ? fault->device : place.device;
        fault->stream = place.stream;
        fault->task = place.task;
        draft->is_closed = true;
    }
    add_place(fault, &place);
    draft->is_reported = true;
    focus_on(reader, draft);
    FILL_TEXT(fault->kernel.name, value_after(reader->arena, line, key, ","));
    return draft;
}

void on_kernel_line(struct reader *reader, struct text rest)
{
    struct faulting_kernel *kernel = &name_kernel(reader, rest, "kernel_name=")->fault.kernel;
    FILL_TEXT(kernel->binary, value_after(reader->arena, rest, "info ext=", ","));
    FILL_TEXT(kernel->binary, value_after(reader->arena, rest, "func_name=", ","));
}

/* The same line reports every kind of context that an FFTS+ task can hold. */
void on_ffts_line(struct reader *reader, struct text rest)
{
    struct text type = rest;
    if (!seek(&type, "err_type="))
        return;
    type = before(type, "]");
    if (mentions(type, "aicore") || mentions(type, "aivec")) {
        struct draft *draft = name_kernel(reader, rest, "kernel_name=");
        draft->is_vector = mentions(type, "aivec");
        FILL(draft->fault.kernel.block_dim, number_after(rest, "blockDim"));
    } else {
        report_other(reader,
                     mentions(type, "sdma")    ? FAULT_SDMA
                     : mentions(type, "hccl")  ? FAULT_HCCL
                     : mentions(type, "aicpu") ? FAULT_AICPU
                                               : FAULT_OTHER,
                     reader->whole);
    }
}

/* The runtime lists every task that is on a core. Only the one that timed out counts. */
void on_timeout_slot(struct reader *reader, struct text rest)
{
    struct place place = read_place(rest);
    struct fault *fault = &core_draft(reader)->fault;
    FILL(fault->ret_code, 0x25);
    if (is_elsewhere(fault, &place))
        return;
    add_place(fault, &place);
    FILL_TEXT(fault->kernel.name, value_after(reader->arena, rest, "kernel_name=", ","));
}

void on_tiling_key(struct reader *reader, struct text rest)
{
    struct draft *draft = draft_at(reader, speaker_of(reader)->core);
    if (!draft || !mentions(rest, "Times totalLen"))
        return;
    struct faulting_kernel *kernel = &draft->fault.kernel;
    FILL_TEXT(kernel->tiling_key, value_after(reader->arena, reader->whole, "=", ","));
    FILL(kernel->args_size, number_after(rest, "argsSize"));
    FILL(kernel->block_dim, number_after(rest, "blockDim"));
}

/* args(0 to 20) after execute:V, V    args before execute(0 to 19): V V    args after execute: V, V */
static void read_arguments(struct text rest, struct faulting_kernel *kernel)
{
    struct text title = text_cut(&rest, ':');
    arguments *list = mentions(title, "before") ? &kernel->before : &kernel->after;
    int64_t first = number_after(title, "(");
    /* A chunk counts once, and none behind a chunk that is missing. */
    if (!mentions(title, "execute") || (first == UNSAID ? 0 : (size_t)first) != list->count)
        return;
    for (uint64_t value; take_whole_number(&rest, &value); take(&rest, ",")) {
        vec_push(list, value);
        if (first_line(rest).size < 2)
            break;
    }
}

static struct logged_tensor *tensor_for(struct faulting_kernel *kernel, const char *role, int64_t index)
{
    vec_each (tensor, &kernel->tensors)
        if (tensor->index == index && strcmp(tensor->role, role) == 0)
            return tensor;
    vec_push(&kernel->tensors, (struct logged_tensor){.role = role, .index = index});
    return vec_last(&kernel->tensors);
}

static void read_extent(struct text rest, struct logged_tensor *tensor)
{
    if (seek(&rest, "addr:"))
        take_number(&rest, &tensor->address);
    if (seek(&rest, "size:"))
        take_number(&rest, &tensor->size);
}

static void read_tensor(struct reader *reader, struct text rest, const char *role)
{
    enum { MOST_TENSORS = 4096 };
    uint64_t index;
    if (!take_number(&rest, &index) || index >= MOST_TENSORS)
        return;
    struct faulting_kernel *kernel = &core_draft(reader)->fault.kernel;
    /* The dumper's bare address and size of the same tensor give way. */
    size_t kept = 0;
    vec_each (tensor, &kernel->tensors)
        if (!tensor->is_argument)
            kernel->tensors.items[kept++] = *tensor;
    kernel->tensors.count = kept;
    struct logged_tensor *tensor = tensor_for(kernel, role, (int64_t)index);
    FILL_TEXT(tensor->shape, value_after(reader->arena, rest, "shape:", ";"));
    FILL_TEXT(tensor->format, value_after(reader->arena, rest, "format:", ";"));
    FILL_TEXT(tensor->dtype, value_after(reader->arena, rest, "dtype:", ";"));
    read_extent(rest, tensor);
}

static void read_node(struct reader *reader, struct text line)
{
    struct place place = read_place(line);
    struct draft *draft = draft_of_task(reader, &place);
    if (!draft) {
        draft = first_unnamed(reader);
        if (!draft || draft->fault.kernel.node)
            draft = open_draft(reader, FAULT_AICORE);
    }
    add_place(&draft->fault, &place);
    focus_on(reader, draft);
    FILL_TEXT(draft->fault.kernel.node, value_after(reader->arena, line, "node_name:", ","));
    FILL_TEXT(draft->fault.kernel.node_type, value_after(reader->arena, line, "node_type:", ","));
}

void on_operator_info(struct reader *reader, struct text rest)
{
    static const char *const roles[] = {"input", "output", "workspace"};
    struct text line = rest;
    for (size_t i = 0; i < COUNT_OF(roles); i++) {
        struct text at = line;
        if (take(&at, roles[i]) && take(&at, ":"))
            read_tensor(reader, at, roles[i]);
    }
    if (take(&rest, "node_name:"))
        read_node(reader, line);
    struct draft *draft = draft_at(reader, speaker_of(reader)->core);
    if (!draft)
        return;
    struct faulting_kernel *kernel = &draft->fault.kernel;
    if (take(&rest, "args")) {
        read_arguments(rest, kernel);
    } else if (take(&rest, "block_dim:")) {
        FILL(kernel->block_dim, number_after(first_line(line), ":"));
    } else if (take(&rest, "dev_func:")) {
        FILL_TEXT(kernel->binary, value_after(reader->arena, line, ":", ""));
    } else if (take(&rest, "tvm_magic:")) {
        FILL_TEXT(kernel->magic, value_after(reader->arena, line, ":", ""));
    } else if (take(&rest, "tiling_key:")) {
        FILL_TEXT(kernel->tiling_key, value_after(reader->arena, line, ":", ""));
    } else if (take(&rest, "tiling_data:") && !kernel->tiling.count) {
        rest = first_line(rest);
        for (uint64_t byte; take_whole_number(&rest, &byte) && byte <= UINT8_MAX;)
            vec_push(&kernel->tiling, (char)byte);
    }
}

static void add_file(struct reader *reader, struct faulting_kernel *kernel, struct text rest)
{
    const char *path = value_after(reader->arena, rest, "file:", "");
    vec_each (known, &kernel->files)
        if (path && strcmp(*known, path) == 0)
            return;
    if (path)
        vec_push(&kernel->files, path);
}

/* Without a full dump, the dumper's progress is all that is logged of the tensors. */
static void read_argument_tensor(struct reader *reader, struct text rest, struct faulting_kernel *kernel)
{
    struct speaker *speaker = speaker_of(reader);
    if (take(&rest, "begin to load")) {
        speaker->tensor = number_after(rest, "index");
        speaker->role = take(&rest, "output")      ? "output"
                        : take(&rest, "workspace") ? "workspace"
                        : take(&rest, "tiling")    ? NULL
                                                   : "input";
    } else if (take(&rest, "exception info dump args data")) {
        if (!speaker->role || speaker->tensor == UNSAID ||
            (kernel->tensors.count && !kernel->tensors.items->is_argument))
            return;
        /* An argument can be a list of tensors. */
        struct logged_tensor tensor = {.role = speaker->role, .index = speaker->tensor, .is_argument = true};
        read_extent(rest, &tensor);
        vec_each (known, &kernel->tensors)
            if (known->index == tensor.index && known->address == tensor.address)
                return;
        vec_push(&kernel->tensors, tensor);
    } else if (take(&rest, "the address maybe invalid")) {
        uint64_t address;
        if (!seek(&rest, "addr info:") || !take_number(&rest, &address))
            return;
        vec_each (tensor, &kernel->tensors)
            tensor->is_unreadable |= tensor->address == address;
    }
}

void on_dumper_line(struct reader *reader, struct text rest)
{
    if (take(&rest, "dump exception to file, file") || take(&rest, "The exception dump file path")) {
        struct faulting_kernel *kernel = &core_draft(reader)->fault.kernel;
        struct text path = rest;
        FILL_TEXT(kernel->dump, value_after(reader->arena, rest, take(&path, "is") ? "is" : ":", ""));
        return;
    }
    struct draft *draft = draft_at(reader, speaker_of(reader)->core);
    if (!draft)
        return;
    struct faulting_kernel *kernel = &draft->fault.kernel;
    if (take(&rest, "dump host kernel to") || take(&rest, "dump kernel")) {
        add_file(reader, kernel, rest);
    } else if (take(&rest, "Error PC information")) {
        FILL(draft->fault.logged_offset, number_after(rest, "fixedPCOffset"));
    } else if (take(&rest, "Begin to dump callback exception")) {
        /* Of a fused SuperKernel, the part that faulted. */
        const char *part = value_after(reader->arena, rest, "kernelName=", ",");
        if (part && kernel->name)
            FILL_TEXT(kernel->binary, kernel->name);
        kernel->name = part ? part : kernel->name;
    } else {
        read_argument_tensor(reader, rest, kernel);
    }
}

void on_assertion(struct reader *reader, struct text rest)
{
    struct speaker *speaker = speaker_of(reader);
    struct text place = before(rest, ": Assertion");
    if (place.size == rest.size || speaker->assertion ||
        (reader->loose_assertion && reader->voice == NONE && !reader->is_in_plog))
        return;
    size_t start = place.size;
    while (start && !strchr("/] ", place.data[start - 1]))
        start--;
    struct text tail = first_line(text_from(rest, place.size));
    const char *text =
        unwrapped(reader->arena, (struct text){place.data + start, place.size - start + tail.size});
    if (reader->is_in_plog || reader->voice != NONE)
        speaker->assertion = text;
    if (!reader->is_in_plog && (reader->voice == NONE || !reader->drafts.count))
        FILL_TEXT(reader->loose_assertion, text);
}

void on_vector_printing(struct reader *reader, struct text rest)
{
    (void)rest;
    reader->is_vector_printing = true;
}
