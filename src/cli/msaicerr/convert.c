#include "base/print.h"
#include "cli/flags.h"
#include "cli/msaicerr/options.h"
#include "fault/dump/dump.h"

#include <inttypes.h>
#include <libgen.h>

/* The vendor's tool names a file of bare elements <stem>.<type>.bin. Cuts that off `name`, and returns the
 * type, if there is one. */
static const struct data_type *cut_bin_ending(char *name)
{
    *strrchr(name, '.') = '\0';
    char *dot = strrchr(name, '.');
    const struct data_type *type = dot ? data_type_named(dot + 1) : NULL;
    if (type)
        *dot = '\0';
    return type;
}

static void print_tensor(const struct dump_tensor *tensor)
{
    const struct data_type *type = converted_type(tensor);
    char *shape = converted_shape(tensor), *own = shape_text(tensor->dims, tensor->rank);
    bool is_bytes = type != tensor->type, has_other_shape = is_bytes && tensor->rank;
    char *bad = formatted(", %" PRIu64 " NaN or Inf", tensor->not_finite);
    print_line(stdout, "%s: %s%s %s%s%s%s", tensor->file, tensor->is_tiling ? "tiling data, " : "",
               is_bytes ? "bytes" : type->name, shape, has_other_shape ? " of shape " : "",
               has_other_shape ? own : "", tensor->not_finite ? bad : "");
    free(bad);
    free(own);
    free(shape);
}

static int convert(struct dump *dump, const struct data_type *type, const char *directory, const char *stem)
{
    size_t untyped = dump_assume_type(dump, type);
    struct findings findings = {0};
    bool is_complete = dump_convert(dump, directory, stem, &findings);
    vec_each (tensor, &dump->tensors)
        if (tensor->file)
            print_tensor(tensor);
    flush_answer();
    if (untyped && !type)
        add_note(&findings, "the dump gives no type for %zu tensor%s; name one with -dtype to get values",
                 untyped, plural(untyped));
    if (!untyped && type && !dump->is_raw)
        add_note(&findings, "-dtype changes nothing, because every tensor has a type of its own");
    vec_each (note, &findings.notes)
        print_line(stderr, "msaicerr: note: %s", *note);
    vec_each (loss, &findings.losses)
        print_line(stderr, "msaicerr: %s: %s", loss->effect, loss->cause);
    findings_free(&findings);
    return is_complete ? 0 : MSAICERR_BAD_DUMP;
}

static int convert_file(const struct options *options, const struct data_type *type, char *stem)
{
    const char *dot = strrchr(stem, '.');
    bool is_bin = dot && strcasecmp(dot, ".bin") == 0;
    const struct data_type *named = is_bin ? cut_bin_ending(stem) : NULL;
    type = type ? type : named && named->descr ? named : NULL;
    if (is_bin && !type) {
        refuse("a .bin does not say what it holds; name that with -dtype, as in -dtype float16");
        return MSAICERR_BAD_ARGUMENT;
    }
    struct dump dump;
    const char *problem =
        is_bin ? dump_open_raw(&dump, options->data, type) : dump_open(&dump, options->data);
    char *path = formatted("%s", options->data);
    int status = MSAICERR_BAD_DUMP;
    if (problem)
        print_line(stderr, "msaicerr: cannot convert %s: %s", options->data, problem);
    else
        status = convert(&dump, type, options->output_path ? options->output_path : dirname(path), stem);
    free(path);
    dump_close(&dump);
    return status;
}

int convert_run(const struct options *options)
{
    const struct data_type *type = options->dest_dtype ? data_type_named(options->dest_dtype) : NULL;
    if (options->dest_dtype && (!type || !type->descr)) {
        char *names = list_data_types();
        refuse("-dtype %s is not valid; the choices are %s", options->dest_dtype, names);
        free(names);
        return MSAICERR_BAD_ARGUMENT;
    }
    const char *slash = strrchr(options->data, '/');
    char *stem = formatted("%s", slash ? slash + 1 : options->data);
    int status = convert_file(options, type, stem);
    free(stem);
    return status;
}
