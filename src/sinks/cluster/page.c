#include "sinks/html/page.h"

#include "base/sort.h"
#include "sinks/cluster/outputs.h"
#include "sinks/json_text.h"

static const unsigned char heat_script[] = {
#include "heat_map.js.inc"
};
static const unsigned char cluster_script[] = {
#include "cluster.js.inc"
};

/* These keep the page of 10,000 ranks under 10 MB. */
enum {
    MOST_CELLS = 100000,
    MOST_COLUMNS = 256,
    TIME_UNITS = 100000,
    LINK_ROOM = 3 << 20,
    LIST_ROOM = 1 << 18
};

DEFINE_SORT(sort_numbers, uint32_t, *a < *b)
DEFINE_SEARCH(numbers_below, uint32_t, uint32_t, *item < key)

static json_t *string_of(const char *text)
{
    return page_text(text_of(text ? text : ""));
}

static json_t *ranks_part(const struct cluster *cluster)
{
    json_t *rows = json_array();
    vec_each (rank, &cluster->ranks) {
        uint32_t card = rank->summary.is.device;
        int64_t excess = 0;
        for (size_t i = 0; i < rank->summary.steps.count; i++)
            excess += rank->steps[i].excess;
        json_array_append_new(
            rows, json_pack("[IIoI[IIII]IIIo]", (json_int_t)rank->number, (json_int_t)rank->host_id,
                            card == NONE ? json_null() : json_integer(card), (json_int_t)rank->peers,
                            (json_int_t)rank->time.compute, (json_int_t)rank->time.communication,
                            (json_int_t)rank->time.wait, (json_int_t)rank->time.idle, (json_int_t)excess,
                            (json_int_t)rank->late_arrivals, (json_int_t)rank->caused_wait,
                            rank->is_aligned ? json_integer(rank->clock_offset) : json_null()));
    }
    return rows;
}

struct step_grid {
    indices numbers; /* Of all ranks' steps, ascending. */
    size_t per_column;
    int64_t unit;
};

static struct step_grid plan_grid(const struct cluster *cluster)
{
    struct step_grid grid = {.unit = 1};
    struct intern seen = {0};
    vec_each (rank, &cluster->ranks)
        for (const struct cluster_step *step = rank->steps; step < rank->steps + rank->summary.steps.count;
             step++) {
            if (intern(&seen, &step->number, sizeof step->number) == grid.numbers.count)
                vec_push(&grid.numbers, step->number);
            grid.unit = MAX(grid.unit, step->time.total / TIME_UNITS);
        }
    intern_free(&seen);
    sort_numbers(grid.numbers.items, grid.numbers.count, NULL);
    size_t columns = MAX(1, MIN(MOST_COLUMNS, MOST_CELLS / cluster->ranks.count));
    grid.per_column = MAX(1, (grid.numbers.count + columns - 1) / columns);
    return grid;
}

static bool is_worse(const struct cluster_step *step, const struct cluster_step *other)
{
    return !other || (step->is_slow != other->is_slow ? step->is_slow : step->excess > other->excess);
}

/* A mean would hide the one slow step in ten, so a column shows its worst. */
static void add_cells(json_t *cells, const struct step_grid *grid, const struct cluster_rank *rank,
                      size_t index)
{
    const struct cluster_step *worst[MOST_COLUMNS] = {0};
    for (const struct cluster_step *step = rank->steps; step < rank->steps + rank->summary.steps.count;
         step++) {
        size_t at = numbers_below(grid->numbers.items, grid->numbers.count, step->number) / grid->per_column;
        if (is_worse(step, worst[at]))
            worst[at] = step;
    }
    for (int at = 0; at < MOST_COLUMNS; at++) {
        const struct cluster_step *step = worst[at];
        if (!step)
            continue;
        json_t *cell = json_pack("[IiIi]", (json_int_t)index, at, (json_int_t)step->number, step->is_slow);
        const int64_t times[] = {step->excess, step->time.compute, step->time.communication, step->time.wait,
                                 step->time.idle};
        for (size_t i = 0; i < COUNT_OF(times); i++)
            json_array_append_new(cell, json_integer(times[i] / grid->unit));
        json_array_append_new(cells, cell);
    }
}

static json_t *steps_part(const struct cluster *cluster)
{
    struct step_grid grid = plan_grid(cluster);
    json_t *columns = json_array(), *cells = json_array();
    for (size_t i = 0; i < grid.numbers.count; i += grid.per_column)
        json_array_append_new(columns, json_integer(grid.numbers.items[i]));
    for (size_t i = 0; i < cluster->ranks.count; i++)
        add_cells(cells, &grid, &cluster->ranks.items[i], i);
    json_t *part = json_pack("{sI sI so so}", "count", (json_int_t)grid.numbers.count, "unit",
                             (json_int_t)grid.unit, "columns", columns, "cells", cells);
    vec_free(&grid.numbers);
    return part;
}

static double slowdown(const struct cluster_link *link)
{
    return quotient((double)link->duration, (double)link->usual_duration);
}

typedef const struct cluster_link *link_pointer;
DEFINE_SORT(sort_slowest, link_pointer,
            (*a)->is_slow != (*b)->is_slow ? (*a)->is_slow : slowdown(*a) > slowdown(*b))

static json_t *links_part(const struct cluster *cluster)
{
    VEC(link_pointer) links = {0};
    vec_each (link, &cluster->links)
        if (link->source != link->destination)
            vec_push(&links, link);
    sort_slowest(links.items, links.count, NULL);
    struct page_rows rows = {.room = LINK_ROOM};
    for (size_t i = 0; i < links.count && rows.room; i++) {
        const struct cluster_link *link = links.items[i];
        const char *medium = medium_name(link->medium);
        page_rows_add(&rows, json_pack("[IIsIooi]", (json_int_t)link->source, (json_int_t)link->destination,
                                       medium ? medium : "unknown", (json_int_t)link->size,
                                       page_number(1e9 * (double)link->size / (double)link->duration),
                                       slowdown(link) > 0 ? page_number(slowdown(link)) : json_null(),
                                       link->is_slow));
    }
    json_t *part = page_rows_end(&rows, links.count);
    vec_free(&links);
    return part;
}

/* Sentences are kept whole. */
static json_t *culprits_part(const struct cluster *cluster)
{
    struct page_rows rows = {.room = LIST_ROOM};
    vec_each (culprit, &cluster->culprits) {
        json_t *ranks = json_array();
        vec_each (index, &culprit->ranks)
            json_array_append_new(ranks, json_integer(*index));
        page_rows_add(&rows,
                      json_pack("{ss so sI so so so}", "scope", slow_scope_name(culprit->scope), "ranks",
                                ranks, "lost", (json_int_t)culprit->lost, "what", json_of_text(culprit->what),
                                "evidence", json_of_text(culprit->evidence), "advice",
                                json_of_text(culprit->advice)));
    }
    return page_rows_end(&rows, cluster->culprits.count);
}

static json_t *problems_part(const struct cluster *cluster)
{
    struct page_rows rows = {.room = LIST_ROOM};
    vec_each (problem, &cluster->problems) {
        json_t *ranks = problem->first == NONE ? json_string("?")
                        : problem->first == problem->last
                            ? json_sprintf("%u", problem->first)
                            : json_sprintf("%u-%u", problem->first, problem->last);
        /* Without the folders above it: the page gets sent to others. */
        const char *slash = problem->path ? strrchr(problem->path, '/') : NULL;
        page_rows_add(&rows, json_pack("{so ss so so}", "ranks", ranks, "kind", problem->kind, "capture",
                                       string_of(slash ? slash + 1 : problem->path), "cause",
                                       string_of(problem->cause)));
    }
    return page_rows_end(&rows, cluster->problems.count);
}

void write_cluster_page(FILE *out, const struct cluster *cluster, const char *title)
{
    json_t *hosts = json_array(), *sets = json_array();
    vec_each (host, &cluster->hosts)
        json_array_append_new(hosts, string_of(*host));
    vec_each (set, &cluster->peer_sets) {
        char *list = rank_list(cluster, &set->members);
        json_array_append_new(sets, string_of(list));
        free(list);
    }
    struct page_rows notes = {.room = LIST_ROOM};
    vec_each (note, &cluster->notes)
        page_rows_add(&notes, json_of_text(*note));
    bool is_simulated = false;
    vec_each (rank, &cluster->ranks)
        is_simulated |= rank->summary.is.is_simulated;
    json_t *data =
        json_pack("{so sb so so so so so so so so}", "title", string_of(title), "simulated", is_simulated,
                  "hosts", hosts, "peerSets", sets, "ranks", ranks_part(cluster), "steps",
                  steps_part(cluster), "links", links_part(cluster), "culprits", culprits_part(cluster),
                  "problems", problems_part(cluster), "notes", page_rows_end(&notes, cluster->notes.count));
    page_write(out, (const char *const[]){(const char *)heat_script, (const char *)cluster_script, NULL},
               data);
    json_decref(data);
}
