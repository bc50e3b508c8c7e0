/* msprof --query=on. It reads the step points, and not the tasks. */
#include "cli/msprof/reading.h"
#include "model/dialect.h"
#include "model/steps.h"
#include "model/ts_track.h"
#include "sinks/receipt.h"

#include <inttypes.h>
#include <time.h>

/* All but the last are the vendor's. */
static const char *const headings[] = {"Job Info",           "Device ID", "Dir Name",
                                       "Collection Time",    "Model ID",  "Iteration Number",
                                       "Top Time Iteration", "Rank ID",   "Whole Iterations"};
enum { COLUMNS = COUNT_OF(headings), SLOWEST = 5 };

struct listing {
    struct arena arena;
    VEC(const char *) cells;
};

static int64_t duration(const struct iteration *iteration)
{
    return iteration->end - iteration->start;
}

static const char *slowest(struct arena *arena, struct iteration_list list)
{
    const struct iteration *top[SLOWEST + 1];
    size_t count = 0;
    for (const struct iteration *it = list.items; it < list.items + list.count; it++) {
        size_t at = count;
        for (; at && duration(top[at - 1]) < duration(it); at--)
            top[at] = top[at - 1];
        top[at] = it;
        count = MIN(count + 1, SLOWEST);
    }
    const char *text = "";
    for (size_t i = 0; i < count; i++)
        text = arena_text(arena, "%s%s%u", text, i ? "," : "", top[i]->number);
    return text;
}

static const char *collection_time(struct arena *arena, const struct side *side)
{
    time_t seconds = side->begin / 1000000000;
    struct tm local;
    char text[32];
    if (!side->begin || !localtime_r(&seconds, &local) || !strftime(text, sizeof text, "%F %T", &local))
        return "N/A";
    return arena_text(arena, "%s.%06" PRId64, text, side->begin / 1000 % 1000000);
}

static void add_row(struct listing *listing, const struct side *side, struct iteration_list list)
{
    struct arena *arena = &listing->arena;
    const char *job = meta_text(side->info, "jobInfo"), *none = "N/A";
    char *whole = surviving_numbers(list, SURVIVES_WHOLE);
    const char *cells[COLUMNS] = {
        *job ? job : none,
        side->device == HOST_SIDE ? "" : arena_text(arena, "%d", side->device),
        side->name,
        collection_time(arena, side),
        list.count ? arena_text(arena, "%u", list.items->model) : none,
        list.count ? arena_text(arena, "%u", list.items[list.count - 1].number) : none,
        list.count ? slowest(arena, list) : none,
        arena_text(arena, "%" PRId64, meta_integer(side->info, "rank_id", -1)),
        list.count ? arena_text(arena, "%s", whole) : none,
    };
    free(whole);
    vec_append(&listing->cells, cells, COLUMNS);
}

static void add_device(struct listing *listing, struct job *job, const struct side *side)
{
    struct device device = {.side = side, .chip = side->chip, .id = side->device};
    read_ts_track(&device);
    if (dialect_of(device.chip)->read_points)
        dialect_of(device.chip)->read_points(&device);
    find_steps(&device);
    find_survival(&job->capture, &device);
    struct iteration_list list = next_model(&device, (struct iteration_list){0});
    do
        add_row(listing, side, list);
    while (list.count && (list = next_model(&device, list)).count);
    findings_take(&job->findings, &device.findings);
    free_steps(&device);
    free_ts_track(&device);
    vec_free(&device.device_flips);
}

static void print_listing(struct listing *listing)
{
    size_t widths[COLUMNS] = {0};
    for (size_t i = 0; i < listing->cells.count; i++)
        widths[i % COLUMNS] = MAX(widths[i % COLUMNS], strlen(listing->cells.items[i]));
    for (size_t i = 0; i < listing->cells.count; i++) {
        const char *cell = listing->cells.items[i];
        for (const char *c = cell; *c; c++) /* Text from a capture must not drive the terminal. */
            putchar(*c >= ' ' && *c <= '~' ? *c : '?');
        if (i % COLUMNS == COLUMNS - 1)
            putchar('\n');
        else
            printf("%*s\t", (int)(widths[i % COLUMNS] - strlen(cell)), "");
    }
}

enum job_result job_query(struct job *job)
{
    const struct capture *capture = &job->capture;
    struct listing listing = {0};
    vec_append(&listing.cells, headings, COLUMNS);
    if (!capture->host.fault)
        add_row(&listing, &capture->host, (struct iteration_list){0});
    vec_each (side, &capture->devices)
        if (!side->fault)
            add_device(&listing, job, side);
    bool is_readable = listing.cells.count > COLUMNS;
    print_heading("Queried", capture);
    if (is_readable)
        print_listing(&listing);
    print_losses(capture, &job->findings, false);
    vec_free(&listing.cells);
    arena_free(&listing.arena);
    return is_readable ? JOB_DONE : JOB_UNREADABLE;
}
