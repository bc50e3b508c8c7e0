#include "views/torch/views.h"

void torch_catalog_build(struct torch_catalog *torch, const struct profile *profile, bool without_stacks,
                         struct findings *findings)
{
    *torch = (struct torch_catalog){.analysis = {.profile = profile, .without_string_ids = true},
                                    .findings = findings,
                                    .without_stacks = without_stacks};
    catalog_build(&torch->catalog, profile);
#define BUILD_VIEW(name) \
    torch->catalog.topic = NULL; \
    view_torch_##name(torch);
    TORCH_VIEWS(BUILD_VIEW)
}

/* The catalog owns the table. */
struct table *add_torch_report(struct torch_catalog *torch, const char *title, const char *columns)
{
    struct table *table = add_report(&torch->catalog, title, columns);
    vec_push(&torch->reports, table);
    return table;
}

void add_torch_document(struct torch_catalog *torch, const char *file, json_t *value)
{
    vec_push(&torch->documents, {file, value});
}

void torch_catalog_free(struct torch_catalog *torch)
{
    vec_each (document, &torch->documents)
        json_decref(document->value);
    vec_free(&torch->documents);
    vec_free(&torch->reports);
    catalog_free(&torch->analysis);
    catalog_free(&torch->catalog);
}
