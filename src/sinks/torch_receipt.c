#include "sinks/torch_receipt.h"

#include "model/torch.h"
#include "sinks/json_text.h"
#include "sinks/receipt.h"

#include <errno.h>

json_t *torch_refusal(const char *directory, const char *failure)
{
    return json_pack("{so ss so}", "directory", json_of_text(directory), "status",
                     outcome_name(OUTCOME_FAILED), "error", json_of_text(failure));
}

static json_t *unjoined_of(const struct torch *torch)
{
    json_t *list = json_array();
    for (enum torch_join join = TORCH_JOINED + 1; join < TORCH_JOINS; join++)
        if (torch->joins[join])
            json_array_append_new(list, json_pack("{sI ss}", "kernels", (json_int_t)torch->joins[join],
                                                  "reason", torch_join_reason(join)));
    return list;
}

/* A capture names its files from its own directory, and the receipt from the one above. */
static void place_losses(json_t *losses, const struct torch_directory *directory)
{
    for (size_t i = 0; directory->capture && i < json_array_size(losses); i++) {
        json_t *loss = json_array_get(losses, i);
        struct text file = text_of(meta_text(loss, "file"));
        if (!text_starts(file, "host") && !text_starts(file, "device_") && !text_is(file, "."))
            continue;
        char *path = formatted("%s/%s", basename(directory->capture), file.data);
        json_object_set_new(loss, "file", json_of_text(path));
        free(path);
    }
}

json_t *torch_receipt(const struct profile *profile, const struct torch_output *output,
                      const struct findings *findings, const char *failure)
{
    const struct torch *torch = profile->torch;
    const struct torch_directory *directory = torch->directory;
    json_t *files = json_array();
    vec_each (file, &output->files)
        json_array_append_new(files,
                              json_pack("{ss sI}", "name", file->name, "rows", (json_int_t)file->rows));
    enum outcome outcome = failure ? OUTCOME_FAILED : outcome_of_profile(profile, findings);
    json_t *receipt =
        json_pack("{so ss so* so so sb sI sI so so}", "directory", json_of_text(directory->path), "status",
                  outcome_name(outcome), "error", failure ? json_of_text(failure) : NULL, "rank",
                  directory->rank < 0 ? json_null() : json_integer(directory->rank), "output",
                  json_of_text(output->path), "simulated", profile->capture->simulated, "operators",
                  (json_int_t)(torch->ops.count - torch->steps.count), "kernels",
                  (json_int_t)count_operators(profile), "unjoined", unjoined_of(torch), "files", files);
    add_findings_to(receipt, findings);
    place_losses(json_object_get(receipt, "losses"), directory);
    return receipt;
}

bool torch_receipt_failed(const json_t *receipt)
{
    return json_object_get(receipt, "error");
}

void print_torch_troubles(const json_t *receipt)
{
    const char *directory = meta_text(receipt, "directory");
    const json_t *losses = json_object_get(receipt, "losses");
    flush_answer();
    for (size_t i = 0; i < json_array_size(losses); i++) {
        const json_t *loss = json_array_get(losses, i);
        print_loss(directory, meta_text(loss, "file"),
                   &(struct loss){.cause = meta_text(loss, "cause"),
                                  .effect = meta_text(loss, "effect"),
                                  .records = meta_integer(loss, "records", -1)});
    }
    if (torch_receipt_failed(receipt))
        print_line(stderr, "%s: %s was not converted: %s.", program_invocation_short_name, directory,
                   meta_text(receipt, "error"));
}

static void print_files(const json_t *files)
{
    for (size_t i = 0; i < json_array_size(files); i++) {
        const char *title = meta_text(json_array_get(files, i), "name");
        size_t rows = meta_integer(json_array_get(files, i), "rows", 0);
        const char *unit = text_starts(text_of(title), "trace") ? "event" : "row";
        printf("  %-36s %10zu %s%s\n", title, rows, unit, plural(rows));
    }
}

void print_torch_receipt(const json_t *receipt, bool in_full)
{
    const json_t *files = json_object_get(receipt, "files"), *absent = json_object_get(receipt, "absent"),
                 *notes = json_object_get(receipt, "notes");
    size_t operators = meta_integer(receipt, "operators", 0), kernels = meta_integer(receipt, "kernels", 0);
    if (torch_receipt_failed(receipt))
        return;
    print_line(stdout, "Wrote %s: %zu file%s, of %zu operator%s and %zu kernel%s%s",
               meta_text(receipt, "output"), json_array_size(files), plural(json_array_size(files)),
               operators, plural(operators), kernels, plural(kernels),
               json_is_true(json_object_get(receipt, "simulated"))
                   ? " (simulated device: the times are modelled, not measured)"
                   : "");
    if (in_full)
        print_files(files);
    for (size_t i = 0; i < json_array_size(absent); i++)
        print_line(stdout, "  No %s: %s.", meta_text(json_array_get(absent, i), "report"),
                   meta_text(json_array_get(absent, i), "reason"));
    for (size_t i = 0; i < json_array_size(notes); i++)
        print_line(stdout, "  Note: %s", json_string_value(json_array_get(notes, i)));
}
