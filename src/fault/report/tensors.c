/* The dump's tensors: their types, files and values. */
#include "fault/report/analysis.h"

#include <inttypes.h>

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* A list of tensors is an array in place of an entry, and has one type. */
static const json_t *entry_at(const json_t *list, size_t index)
{
    const json_t *entry = json_array_get(list, index);
    return json_is_array(entry) ? json_array_get(entry, 0) : entry;
}

/* Absent inputs are not dumped, so a tensor's place among the arguments decides, not its place in the dump.
 * `first` is that of the first input. */
static const json_t *entry_of(const struct analysis *analysis, const struct dump_tensor *tensor,
                              uint32_t first)
{
    const json_t *support = json_object_get(analysis->json, "supportInfo");
    const json_t *inputs = json_object_get(support, "inputs"), *outputs = json_object_get(support, "outputs");
    size_t dumped[ROLE_WORKSPACE + 1] = {0};
    bool has_places = false;
    vec_each (other, &analysis->dump.tensors) {
        dumped[other->role] += !other->is_tiling;
        has_places |= other->arg_index != 0;
    }
    size_t input_count = json_array_size(inputs);
    const json_t *own = tensor->role == ROLE_INPUT ? inputs : outputs;
    if (dumped[tensor->role] == json_array_size(own))
        return entry_at(own, tensor->index);
    if (!has_places) /* The oldest dumps call every argument an input. */
        return dumped[ROLE_OUTPUT] || dumped[ROLE_INPUT] != input_count + json_array_size(outputs) ? NULL
               : tensor->index < input_count ? entry_at(inputs, tensor->index)
                                             : entry_at(outputs, tensor->index - input_count);
    size_t place = tensor->arg_index - first;
    return place < input_count ? entry_at(inputs, place) : entry_at(outputs, place - input_count);
}

/* Returns whether the type is certain. One binary can serve all types of a size. */
static bool take_type(struct analysis *analysis, struct dump_tensor *tensor)
{
    if (tensor->type->descr || tensor->is_tiling || tensor->role > ROLE_OUTPUT)
        return true;
    const json_t *entry = entry_of(analysis, tensor, analysis->dump.tensors.items[0].arg_index);
    const char *name = text_at(entry, "dtype"), *mode = text_at(entry, "dtype_match_mode");
    const struct data_type *type = name ? data_type_named(name) : NULL;
    if (type && type->descr && tensor->size * 8 % element_bits(type) == 0)
        tensor->type = type;
    return !mode || strcmp(mode, "DtypeByte") != 0;
}

static bool summarise(struct analysis *analysis, const struct dump_tensor *tensor,
                      const struct data_type *type, struct tensor_statistics *values)
{
    if (tensor->size * 8 % element_bits(type) != 0)
        return false;
    int error = dump_statistics(&analysis->dump, tensor, type, values);
    if (error)
        add_line(analysis, tensors, "  It cannot be read: %s.", strerror(-error));
    else
        add_line(analysis, tensors,
                 "  %s%s: Max: %.10g, Min: %.10g, Mean: %.7g, Std: %.7g, zeros: %" PRIu64 " of %" PRIu64 "%s",
                 type == tensor->type ? "" : "if ", type->name, values->most, values->least, values->mean,
                 values->deviation, values->zeros, values->count,
                 values->nans + values->infinities ? ", not all finite" : "");
    return !error;
}

static void judge(struct analysis *analysis, const struct dump_tensor *tensor, const char *name,
                  const struct tensor_statistics *values, bool is_certain)
{
    if (values->nans + values->infinities == 0) {
        double limit = 0.9 * tensor->type->largest;
        if (tensor->type->bits >= 16 && (values->most > limit || values->least < -limit))
            add_line(analysis, tensors, "  %s comes within a tenth of its type's limit.", name);
        return;
    }
    const char *found =
        arena_text(&analysis->arena,
                   "%s has NaN/INF: %" PRIu64 " NaN and %" PRIu64 " Inf, the first at element %" PRIu64 ".",
                   name, values->nans, values->infinities, values->first_bad);
    add_line(analysis, tensors, "  %s%s", found,
             !is_certain ? " The kernel takes any type of this size, so they may be integers."
             : tensor->role == ROLE_INPUT
                 ? " Input data invalid."
                 : " The kernel did not finish, so this may be what the memory held before.");
    if (is_certain && tensor->role == ROLE_INPUT && !analysis->failed[CHECK_INPUTS])
        analysis->failed[CHECK_INPUTS] = found;
}

static void describe(struct analysis *analysis, const struct dump_tensor *tensor, bool is_certain)
{
    static const char *const guesses[] = {"float32", "float16", "bfloat16", "int32", "int64"};
    const char *name =
        arena_text(&analysis->arena, "%s[%" PRIu32 "]", role_name(tensor->role), tensor->index);
    char *shape = converted_shape(tensor);
    add_line(analysis, tensors, "%s shape: %s size: %" PRIu64 " dtype: %s", name, shape, tensor->size,
             tensor->is_tiling ? "tiling data" : tensor->type->name);
    free(shape);
    if (tensor->file)
        add_line(analysis, tensors, "  %s", tensor->file);
    if (!tensor->is_whole)
        add_line(analysis, tensors, "  The dump is cut before its end.");
    if (!tensor->is_whole || !tensor->size || tensor->is_tiling || tensor->role > ROLE_OUTPUT)
        return;
    struct tensor_statistics values;
    if (!tensor->type->descr)
        for (size_t i = 0; i < COUNT_OF(guesses); i++)
            summarise(analysis, tensor, data_type_named(guesses[i]), &values);
    else if (summarise(analysis, tensor, tensor->type, &values))
        judge(analysis, tensor, name, &values, is_certain);
}

static void show_tiling_as(struct analysis *analysis, const bytes *tiling, const char *type_name)
{
    const struct data_type *type = data_type_named(type_name);
    size_t size = type->bits / 8;
    bytes line = {0};
    for (size_t at = 0; at + size <= tiling->count; at += size) {
        union {
            int32_t narrow;
            int64_t wide;
        } raw = {0};
        memcpy(&raw, tiling->items + at, size);
        char number[48];
        double value = 0;
        stored_as_doubles(type, &raw, 1, &value);
        vec_append(&line, ", ", at ? 2 : 0);
        vec_append(&line, number,
                   is_floating(type)
                       ? snprintf(number, sizeof number, "%.5g", value)
                       : snprintf(number, sizeof number, "%" PRId64, size == 4 ? raw.narrow : raw.wide));
    }
    vec_push(&line, '\0');
    add_line(analysis, tensors, "tiling data in %s: [%s]", type_name, line.items);
    vec_free(&line);
}

/* The dump's is whole, and the log's is cut at the length of a line. */
static void show_tiling(struct analysis *analysis)
{
    enum { TILING_LIMIT = 1 << 20 };
    const struct faulting_kernel *kernel = &analysis->fault->kernel;
    bytes tiling = kernel->tiling;
    vec_each (tensor, &analysis->dump.tensors) {
        if (!analysis->has_dump || !tensor->is_tiling || !tensor->is_whole || tensor->size > TILING_LIMIT)
            continue;
        char *data = arena_zeroed(&analysis->arena, tensor->size + 1, 1);
        if (dump_read(&analysis->dump, tensor, 0, data, tensor->size) == 0)
            tiling = (bytes){.items = data, .count = tensor->size};
        break;
    }
    if (kernel->tiling_key)
        add_line(analysis, tensors, "tiling key: %s", kernel->tiling_key);
    static const char *const types[] = {"int32", "int64", "float16"};
    for (size_t i = 0; i < COUNT_OF(types) && tiling.count; i++)
        show_tiling_as(analysis, &tiling, types[i]);
}

static void open_dump(struct analysis *analysis)
{
    const char *logged = analysis->fault->kernel.dump;
    if (!analysis->dump_file && logged) {
        add_line(analysis, tensors, "The dump is not in the folder. It was written to %s", logged);
    } else if (!analysis->dump_file) {
        add_line(analysis, tensors,
                 "The folder has no dump of this task. To get one, rerun with "
                 "ASCEND_DUMP_SCENE=aic_err_brief_dump.");
    } else {
        const char *path = analysis->dump_file->path, *flaw = dump_open(&analysis->dump, path);
        analysis->has_dump = !flaw;
        add_line(analysis, tensors, "dump file: %s%s%s", path, flaw ? " cannot be read: " : "",
                 flaw ? flaw : "");
    }
}

void check_tensors(struct analysis *analysis)
{
    open_dump(analysis);
    show_tiling(analysis);
    if (!analysis->has_dump)
        return;
    struct dump *dump = &analysis->dump;
    bool *is_certain = arena_zeroed(&analysis->arena, dump->tensors.count + 1, sizeof *is_certain);
    for (size_t i = 0; i < dump->tensors.count; i++)
        is_certain[i] = take_type(analysis, &dump->tensors.items[i]);
    dump_convert(dump, arena_text(&analysis->arena, "%s/collection/dump", analysis->root),
                 basename(dump->path), analysis->findings);
    for (size_t i = 0; i < dump->tensors.count; i++)
        describe(analysis, &dump->tensors.items[i], is_certain[i]);
}
