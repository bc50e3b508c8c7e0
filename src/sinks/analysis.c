#include "sinks/analysis.h"

#include "base/staging.h"
#include "sinks/database.h"
#include "sinks/transit_json.h"
#include "views/transit.h"

#include <unistd.h>

struct writing {
    const struct profile *profile;
    struct staging staging;
    file_names *written;
    char *failure;
};

static void fail(struct writing *w, int error)
{
    if (error && !w->failure)
        w->failure = formatted("%s", strerror(-error));
}

static void keep(struct writing *w, char *scratch, char *title)
{
    staging_keep(&w->staging, scratch, "%s", title);
    vec_push(w->written, title);
    free(scratch);
}

static void stage_json(struct writing *w, const struct analysis *analysis, bool is_matrix, char *title)
{
    char *scratch = staging_scratch(&w->staging);
    fail(w, write_transit_json(w->profile, analysis, is_matrix, scratch));
    keep(w, scratch, title);
}

/* communication.json has room for one device's times of an operator. */
static void stage_devices(struct writing *w)
{
    size_t communicating = 0;
    vec_each (device, &w->profile->devices)
        communicating += device->communication->tasks.count > 0;
    vec_each (device, &w->profile->devices)
        if (communicating > 1 && device->communication->tasks.count) {
            struct analysis own = analyze_communication(w->profile, device);
            stage_json(w, &own, false, formatted("analyze/communication_device_%d.json", device->id));
            analysis_free(&own);
        }
}

static void stage_database(struct writing *w, const struct analysis *analysis, struct analysis_choice choice,
                           const char *root)
{
    struct catalog catalog = {.profile = w->profile, .without_string_ids = true};
    /* An earlier run's tables for the other rule must outlast this one. */
    char *earlier = formatted("%s/analyze/communication_analyzer.db", root);
    bool both = access(earlier, F_OK) == 0;
    free(earlier);
    if (choice.times || both)
        add_time_tables(&catalog, analysis);
    if (choice.matrix || both)
        add_matrix_table(&catalog, analysis);
    char *scratch = staging_scratch(&w->staging);
    uint64_t rows = 0;
    if (!w->failure)
        w->failure = write_database(&catalog, scratch, &rows);
    keep(w, scratch, formatted("analyze/communication_analyzer.db"));
    catalog_free(&catalog);
}

char *write_analysis(const struct profile *profile, const struct analysis *analysis,
                     struct analysis_choice choice, const char *root, file_names *written)
{
    struct writing w = {profile, .written = written};
    fail(&w, staging_open(&w.staging, root, "analyze"));
    if (!w.failure) {
        stage_database(&w, analysis, choice, root);
        if (choice.json && choice.matrix)
            stage_json(&w, analysis, true, formatted("analyze/communication_matrix.json"));
        if (choice.json && choice.times) {
            stage_json(&w, analysis, false, formatted("analyze/communication.json"));
            stage_devices(&w);
        }
    }
    if (!w.failure)
        fail(&w, staging_publish(&w.staging));
    staging_close(&w.staging);
    return w.failure;
}
