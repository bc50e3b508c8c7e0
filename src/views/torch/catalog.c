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

void torch_catalog_free(struct torch_catalog *torch)
{
    vec_free(&torch->reports);
    catalog_free(&torch->analysis);
    transit_steps_free(&torch->file_transits);
    transit_steps_free(&torch->database_transits);
    analysis_free(&torch->communication);
    catalog_free(&torch->catalog);
}
