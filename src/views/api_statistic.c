/* api_statistic: the host's time by API. */
#include "base/sort.h"
#include "model/totals.h"
#include "views/views.h"

struct api_total {
    name key[2]; /* The API, and its level. */
    struct durations durations;
    double mean, squares; /* Of the distances from the mean. */
    double excess_ns;
    uint64_t calls; /* With those that reports leave out. */
};

static bool total_before(const struct api_total *a, const struct api_total *b, const struct profile *profile)
{
    size_t differing = a->key[0] == b->key[0];
    return strcmp(name_string(profile, a->key[differing]), name_string(profile, b->key[differing])) < 0;
}

DEFINE_SORT(sort_totals, struct api_total, total_before(a, b, context))

static void rows(const struct range *range, struct row *row)
{
    const struct profile *profile = range->profile;
    struct intern keys = {0};
    uint32_t *total_of = resize(NULL, profile->sites.count, sizeof *total_of);
    for (size_t i = 0; i < profile->sites.count; i++)
        total_of[i] =
            intern(&keys, (name[]){profile->sites.items[i].title, profile->sites.items[i].level_name},
                   2 * sizeof(name));
    size_t count = intern_count(&keys);
    struct api_total *totals = zeroed(count, sizeof *totals);
    vec_each (call, &profile->calls)
        if (!call->early)
            durations_add(&totals[total_of[call->site]].durations, one_duration(call->end - call->start));
    /* The vendor's older exporter adds up durations before it rounds them, and the newer one after. */
    for (size_t i = 0; is_older_style(profile) && i < profile->sites.count; i++) {
        totals[total_of[i]].excess_ns += profile->sites.items[i].excess_ns;
        totals[total_of[i]].calls += profile->sites.items[i].calls;
    }
    for (size_t i = 0; i < count; i++) {
        totals[i].durations.total +=
            totals[i].excess_ns * (double)totals[i].durations.count / (double)MAX(totals[i].calls, 1);
        memcpy(totals[i].key, interned(&keys, i), sizeof totals[i].key);
        totals[i].mean = totals[i].durations.total / (double)MAX(totals[i].durations.count, 1);
    }
    vec_each (call, &profile->calls) {
        struct api_total *total = &totals[total_of[call->site]];
        double distance = call->early ? 0 : (double)(call->end - call->start) - total->mean;
        total->squares += distance * distance;
    }
    sort_totals(totals, count, profile);
    bool names_device = is_older_style(profile) && profile->capture->devices.count;
    struct cell place =
        names_device ? cell_integer(profile->capture->devices.items[0].device) : cell_text("host");
    for (const struct api_total *total = totals; total < totals + count; total++) {
        const struct durations *d = &total->durations;
        if (d->count)
            row_emit(row, place, cell_name(total->key[1]), cell_name(total->key[0]),
                     cell_real(d->total / 1000), cell_unsigned(d->count), cell_real(total->mean / 1000),
                     cell_duration(d->least), cell_duration(d->most),
                     cell_real(total->squares / 1e6 / (double)d->count));
    }
    free(totals);
    free(total_of);
    intern_free(&keys);
}

void view_api_statistic(struct catalog *catalog)
{
    const struct side *host = &catalog->profile->capture->host;
    struct table *table = add_report(
        catalog, "api_statistic", "Device_id,Level,API Name,Time(us),Count,Avg(us),Min(us),Max(us),Variance");
    table->why_empty = !had_application(catalog->profile) ? NULL
                       : host->fault                      ? "the host's directory cannot be read"
                       : strcmp(meta_text(host->sample, "acl"), "off") == 0
                           ? "API calls were not collected; run with --ascendcl=on"
                           : "the capture holds no API call";
    add_rows(table, rows, catalog->profile->calls.count > 0, NULL, NULL);
}
