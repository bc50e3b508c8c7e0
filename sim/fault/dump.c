/* The exception dump, and the dumper's lines about it. */
#include "fault/incident.h"
#include "fault/plog.h"

#include <exception_dump.pb-c.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A brief dump (L0) knows the arguments only; a full one (L1) knows the operator. */
enum scene { NO_DUMP, BRIEF, FULL };
enum { INPUT_TENSOR = 2, TILING_DATA = 7 };

static enum scene configured_scene;
static char configured_path[PATH_MAX];

static enum scene scene_named(const char *name, bool is_in_acl_json)
{
    if (!name)
        return NO_DUMP;
    if (strcmp(name, "aic_err_norm_dump") == 0)
        return FULL;
    if (strcmp(name, "aic_err_brief_dump") == 0 || (is_in_acl_json && strcmp(name, "lite_exception") == 0))
        return BRIEF;
    (void)fprintf(stderr,
                  "cairn simulator: ignoring the dump scene '%s'. "
                  "It writes aic_err_brief_dump and aic_err_norm_dump.\n",
                  name);
    return NO_DUMP;
}

void cairn_sim_configure_dump(const char *scene, const char *path)
{
    configured_scene = scene_named(scene, true);
    (void)snprintf(configured_path, sizeof configured_path, "%s", path ? path : "");
}

static const char *dump_root(const char *otherwise)
{
    const char *root = folder_variable("ASCEND_DUMP_PATH");
    if (!root)
        root = folder_variable("ASCEND_WORK_PATH");
    if (root)
        return root;
    return *otherwise ? otherwise : ".";
}

/* The environment goes before acl.json. */
static enum scene choose_scene(const char **root)
{
    enum scene scene = scene_named(variable("ASCEND_DUMP_SCENE"), false);
    *root = scene == NO_DUMP ? folder_variable("NPU_COLLECT_PATH") : NULL;
    if (*root)
        return FULL;
    if (scene == NO_DUMP && configured_scene == NO_DUMP)
        return NO_DUMP;
    *root = dump_root(scene ? "" : configured_path);
    return scene ? scene : configured_scene;
}

static void log_loading(const char *what, size_t index, const void *data, uint64_t size)
{
    plog(LOG_DUMPER, NULL, "[Dump][Exception] begin to load %s, index:%zu", what, index);
    plog(LOG_DUMPER, NULL, "[Dump][Exception] exception info dump args data, addr:%p; size:%" PRIu64 " bytes",
         data, size);
    plog(LOG_DUMPER, NULL, "[Dump][Exception] end to load %s, index:%zu", what, index);
}

static void log_operand(struct incident *incident, size_t index)
{
    const struct sim_operator *op = incident->kernel->op;
    const struct sim_operand *operand = &op->operands[index];
    bool is_input = index < op->input_count;
    const char *shape = "";
    for (size_t i = 0; i < operand->rank; i++)
        shape = arena_text(&incident->arena, "%s%s%" PRId64, shape, i ? "," : "", operand->dims[i]);
    log_loading(is_input ? "input tensor" : "output tensor", index, operand->data, operand->size);
    plog(LOG_OPERATOR, NULL,
         "[AIC_INFO] %s:%zu;shape:[%s];format:%s;dtype:%s;addr:%#" PRIxPTR ";size:%" PRIu64 " bytes",
         is_input ? "input" : "output", is_input ? index : index - op->input_count, shape,
         operand_format(operand).name, operand_type(operand).logged, (uintptr_t)operand->data, operand->size);
}

static void log_arguments(struct incident *incident, const char *when)
{
    for (size_t first = 0; first < incident->argument_count; first += ARGUMENTS_PER_LINE)
        plog(LOG_OPERATOR, NULL, "[AIC_INFO] args %s execute(%zu to %zu): %s", when, first,
             MIN(first + ARGUMENTS_PER_LINE, incident->argument_count) - 1,
             argument_chunk(incident, first, " "));
}

static void log_full(struct incident *incident)
{
    const struct sim_operator *op = incident->kernel->op;
    plog(LOG_OPERATOR, NULL,
         "[AIC_INFO] node_name:%s, node_type:%s, stream_id:%u, task_id:%u, context_id:4294967295, thread_id:",
         op->name, op->type, incident->task->stream, incident->task_id);
    for (size_t i = 0; i < op->operand_count; i++)
        log_operand(incident, i);
    const char *tiling = "";
    for (size_t i = 0; i < op->tiling_size; i++)
        tiling = arena_text(&incident->arena, "%s0x%02x ", tiling, ((const uint8_t *)op->tiling)[i]);
    plog(LOG_OPERATOR, NULL, "[AIC_INFO] block_dim:%u", incident->task->work.blocks);
    plog(LOG_OPERATOR, NULL, "[AIC_INFO] dev_func:%s", op->binary);
    plog(LOG_OPERATOR, NULL, "[AIC_INFO] tvm_magic:%s", kernel_magic(incident));
    plog(LOG_OPERATOR, NULL, "[AIC_INFO] tiling_key:%" PRIu64, op->tiling_key);
    plog(LOG_OPERATOR, NULL, "[AIC_INFO] tiling_data:%s", tiling);
    log_arguments(incident, "before");
    log_arguments(incident, "after");
}

static void log_brief(const struct sim_operator *op)
{
    for (size_t i = 0; i < op->operand_count; i++)
        log_loading("normal tensor", i, op->operands[i].data, op->operands[i].size);
    log_loading("tiling data", op->operand_count, op->tiling, op->tiling_size);
}

static Dumped__Shape *shape_of(struct arena *arena, const struct sim_operand *operand)
{
    Dumped__Shape shape = DUMPED__SHAPE__INIT;
    shape.n_dim = operand->rank;
    shape.dim = arena_copy(arena, operand->dims, operand->rank * sizeof *operand->dims);
    return arena_copy(arena, &shape, sizeof shape);
}

/* Inputs and outputs name their fields alike. */
#define DESCRIBE(tensor) \
    ((tensor).shape = shape_of(arena, operand), (tensor).size = operand->size, \
     (tensor).arg_index = (uint32_t)i, (tensor).data_type = is_full ? operand_type(operand).number : 0, \
     (tensor).format = is_full ? operand_format(operand).number : 0, \
     (tensor).address = is_full ? (uintptr_t)operand->data : 0, \
     arena_copy(arena, &(tensor), sizeof(tensor)))

/* A tensor with a null address is left out. */
static void add_operands(Dumped__Header *header, struct incident *incident, bool is_full)
{
    struct arena *arena = &incident->arena;
    const struct sim_operator *op = incident->kernel->op;
    header->input = arena_zeroed(arena, op->operand_count + 1, sizeof(void *));
    header->output = arena_zeroed(arena, op->operand_count, sizeof(void *));
    for (size_t i = 0; i < op->operand_count; i++) {
        const struct sim_operand *operand = &op->operands[i];
        Dumped__Input input = DUMPED__INPUT__INIT;
        Dumped__Output output = DUMPED__OUTPUT__INIT;
        input.input_type = INPUT_TENSOR;
        if (operand->data && i < op->input_count)
            header->input[header->n_input++] = DESCRIBE(input);
        else if (operand->data)
            header->output[header->n_output++] = DESCRIBE(output);
    }
    Dumped__Input tiling = DUMPED__INPUT__INIT;
    tiling.size = op->tiling_size;
    tiling.arg_index = (uint32_t)op->operand_count;
    tiling.input_type = TILING_DATA;
    if (!is_full)
        header->input[header->n_input++] = arena_copy(arena, &tiling, sizeof tiling);
}

static void write_header(struct incident *incident, bool is_full, FILE *file)
{
    struct arena *arena = &incident->arena;
    Dumped__Header header = DUMPED__HEADER__INIT;
    header.version = arena_text(arena, "2.0");
    header.dump_time = (uint64_t)incident->time.tv_sec * 1000000 + (uint64_t)incident->time.tv_nsec / 1000;
    header.op_name = arena_text(arena, "%s", is_full ? incident->kernel->op->name : "");
    add_operands(&header, incident, is_full);
    uint64_t size = dumped__header__get_packed_size(&header);
    uint8_t *packed = arena_zeroed(arena, size, 1);
    dumped__header__pack(&header, packed);
    (void)fwrite(&size, sizeof size, 1, file);
    (void)fwrite(packed, size, 1, file);
}

/* What is not all in one allocation on the device is written as zeros. */
static void write_operand(const struct sim_operand *operand, FILE *file)
{
    static const char zeros[4096];
    if (operand->data && device_holds(operand->data, operand->size)) {
        (void)fwrite(operand->data, 1, operand->size, file);
        return;
    }
    plog(LOG_DUMPER, NULL,
         "[Dump][Exception] the address maybe invalid, addr info: %#" PRIxPTR ";%" PRIu64 ".",
         (uintptr_t)operand->data, operand->size);
    for (uint64_t done = 0; operand->data && done < operand->size; done += sizeof zeros)
        (void)fwrite(zeros, 1, MIN(sizeof zeros, operand->size - done), file);
}

static void write_dump(struct incident *incident, bool is_full, const char *directory)
{
    struct arena *arena = &incident->arena;
    const struct sim_operator *op = incident->kernel->op;
    const char *start = is_full ? arena_text(arena, "%s.%s", op->type, op->name)
                                : arena_text(arena, "exception_info.%u", incident->task->stream);
    const char *name =
        arena_text(arena, "%s.%u.%s", start, (unsigned)incident->task->flip << 16 | incident->task_id,
                   file_stamp(arena, incident->time));
    FILE *file = create_file(directory, name);
    if (!file)
        return;
    write_header(incident, is_full, file);
    for (size_t i = 0; i < op->operand_count; i++) {
        if (i == op->input_count && !is_full)
            (void)fwrite(op->tiling, 1, op->tiling_size, file);
        write_operand(&op->operands[i], file);
    }
    if (finish_file(file, name))
        plog(LOG_DUMPER, NULL, "[Dump][Exception] dump exception to file, file: %s/%s", directory, name);
}

void write_exception_dump(struct incident *incident)
{
    const char *root = NULL;
    enum scene scene = choose_scene(&root);
    if (scene == NO_DUMP)
        return;
    char here[PATH_MAX];
    if (*root != '/' && getcwd(here, sizeof here))
        root = arena_text(&incident->arena, strcmp(root, ".") == 0 ? "%s%.0s" : "%s/%s", here, root);
    const char *directory =
        arena_text(&incident->arena, "%s/extra-info/data-dump/%u", root, incident->task->device);
    /* Of a kernel that the program launched itself, the dumper knows no tensors. */
    if (incident->kernel->op) {
        if (scene == FULL)
            log_full(incident);
        else
            log_brief(incident->kernel->op);
        write_dump(incident, scene == FULL, directory);
    }
    write_kernel_files(incident, directory);
}
