#include "sinks/cluster_sheet.h"

#include "base/sort.h"
#include "sinks/json_text.h"

#include <math.h>

#define TIME_COLUMNS \
    {"total_us", "Step", SHOW_TIME}, {"compute_us", "Compute", SHOW_TIME}, \
        {"communication_us", "Communication", SHOW_TIME}, {"wait_us", "Wait", SHOW_TIME}, \
    { \
        "idle_us", "Idle", SHOW_TIME \
    }
#define TIME_VALUES(time, steps) \
    mean((time).total, steps), mean((time).compute, steps), mean((time).communication, steps), \
        mean((time).wait, steps), mean((time).idle, steps)

static struct sheet_value mean(int64_t sum, size_t count)
{
    return sheet_number((double)sum / (double)count);
}

static struct sheet_value number_or_none(uint32_t number)
{
    return sheet_number(number == NONE ? NAN : (double)number);
}

static void put_member(struct sheet *sheet, const char *key, json_t *value)
{
    sheet_member(sheet, key);
    if (sheet->is_json)
        json_dumpf(value, sheet->out, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    json_decref(value);
}

static json_t *rank_numbers(const struct cluster *cluster, const indices *ranks)
{
    json_t *numbers = json_array();
    vec_each (rank, ranks)
        json_array_append_new(numbers, json_integer(cluster->ranks.items[*rank].number));
    return numbers;
}

static json_t *culprit_json(const struct cluster *cluster, const struct culprit *culprit)
{
    json_t *hosts = json_array(), *cards = json_array(), *steps = json_array();
    vec_each (rank, &culprit->ranks) {
        json_array_append_new(hosts, json_of_text(cluster->ranks.items[*rank].host));
        json_array_append_new(cards, json_integer(cluster->ranks.items[*rank].summary.is.device));
    }
    vec_each (step, &culprit->steps)
        json_array_append_new(steps, json_integer(*step));
    return json_pack("{ss ss so so so so sb sf sf si so so so}", "cause", slow_cause_name(culprit->cause),
                     "scope", slow_scope_name(culprit->scope), "ranks",
                     rank_numbers(cluster, &culprit->ranks), "hosts", hosts, "cards", cards, "steps", steps,
                     "intermittent", culprit->is_intermittent, "lost_us", (double)culprit->lost / 1e3,
                     "caused_wait_us", (double)culprit->caused_wait / 1e3, "waiting_ranks",
                     (int)culprit->waiting_ranks, "what", json_of_text(culprit->what), "evidence",
                     json_of_text(culprit->evidence), "advice", json_of_text(culprit->advice));
}

static void print_rest(struct sheet *sheet, size_t count, size_t top)
{
    if (count > top)
        sheet_note(sheet, "%zu more. --top=all shows them.", count - top);
}

static void print_culprits(struct sheet *sheet, const struct cluster *cluster, size_t top)
{
    json_t *all = json_array();
    if (cluster->ranks.count)
        sheet_heading(sheet, "Findings");
    if (cluster->ranks.count && !cluster->culprits.count)
        sheet_line(sheet, cluster->peer_sets.count < cluster->ranks.count
                              ? "No rank, host or link is slower than its peers."
                              : "No rank has a peer to be compared with.");
    for (size_t i = 0; i < MIN(cluster->culprits.count, top); i++) {
        const struct culprit *culprit = &cluster->culprits.items[i];
        json_array_append_new(all, culprit_json(cluster, culprit));
        sheet_line(sheet, "%zu. %s", i + 1, culprit->what);
        sheet_line(sheet, "   %s", culprit->evidence);
        if (culprit->waiting_ranks)
            sheet_line(sheet, "   It loses %s in all, and the waits of %u other rank%s lead back to it.",
                       shown(SHOW_TIME, (double)culprit->lost).text, culprit->waiting_ranks,
                       plural(culprit->waiting_ranks));
        else
            sheet_line(sheet, "   It loses %s in all.", shown(SHOW_TIME, (double)culprit->lost).text);
        sheet_note(sheet, "   %s", culprit->advice);
    }
    print_rest(sheet, cluster->culprits.count, top);
    put_member(sheet, "culprits", all);
}

static void print_problems(struct sheet *sheet, const struct cluster *cluster)
{
    static const struct sheet_column columns[] = {
        {NULL, "Rank", SHOW_TEXT}, {"first", NULL, SHOW_ID},      {"last", NULL, SHOW_ID},
        {"kind", "Is", SHOW_TEXT}, {"cause", "Cause", SHOW_TEXT}, {"path", "Capture", SHOW_NAME}};
    sheet_table(sheet, "problems", "Missing and damaged ranks", columns, COUNT_OF(columns));
    vec_each (problem, &cluster->problems) {
        char *ranks = problem->first == NONE            ? formatted("?")
                      : problem->first == problem->last ? formatted("%u", problem->first)
                                                        : formatted("%u-%u", problem->first, problem->last);
        sheet_row(sheet, sheet_string(ranks), number_or_none(problem->first), number_or_none(problem->last),
                  sheet_string(problem->kind), sheet_string(problem->cause), sheet_string(problem->path));
        free(ranks);
    }
}

static void print_peer_sets(struct sheet *sheet, const struct cluster *cluster, size_t top)
{
    static const struct sheet_column columns[] = {
        {NULL, "Peers", SHOW_ID}, TIME_COLUMNS, {NULL, "Ranks", SHOW_NAME}};
    json_t *all = json_array();
    sheet_table(sheet, NULL, "Mean step of ranks that do the same work", columns, COUNT_OF(columns));
    for (size_t i = 0; i < MIN(cluster->peer_sets.count, top); i++) {
        const indices *members = &cluster->peer_sets.items[i].members;
        struct time_shares sum = {0};
        size_t steps = 0;
        vec_each (member, members) {
            add_shares(&sum, &cluster->ranks.items[*member].time);
            steps += cluster->ranks.items[*member].summary.steps.count;
        }
        char *ranks = rank_list(cluster, members);
        if (!sheet->is_json)
            sheet_row(sheet, sheet_number((double)i), TIME_VALUES(sum, steps), sheet_string(ranks));
        free(ranks);
        json_array_append_new(all, rank_numbers(cluster, members));
    }
    print_rest(sheet, cluster->peer_sets.count, top);
    put_member(sheet, "peer_sets", all);
}

struct ranking {
    uint32_t index;
    double weight;
};

DEFINE_SORT(sort_rankings, struct ranking, a->weight > b->weight)

static void print_ranks(struct sheet *sheet, const struct cluster *cluster, size_t top)
{
    static const struct sheet_column columns[] = {{"rank", "Rank", SHOW_ID},
                                                  {"host", "Host", SHOW_NAME},
                                                  {"card", "Card", SHOW_ID},
                                                  {"peers", "Peers", SHOW_ID},
                                                  {"steps", "Steps", SHOW_COUNT},
                                                  TIME_COLUMNS,
                                                  {"late_arrivals", "Came last", SHOW_COUNT},
                                                  {"caused_wait_us", NULL, SHOW_TIME},
                                                  {"clock_offset_us", NULL, SHOW_TIME},
                                                  {"step_source", NULL, SHOW_TEXT},
                                                  {"path", NULL, SHOW_TEXT}};
    size_t count = cluster->ranks.count;
    struct ranking *order = zeroed(count + 1, sizeof *order);
    for (uint32_t i = 0; i < count; i++) {
        order[i].index = i;
        for (size_t step = 0; count > top && step < cluster->ranks.items[i].summary.steps.count; step++)
            order[i].weight += (double)cluster->ranks.items[i].steps[step].excess;
    }
    sort_rankings(order, count, NULL);
    sheet_table(sheet, "ranks",
                count > top ? "Mean step by rank, the furthest behind its peers first" : "Mean step by rank",
                columns, COUNT_OF(columns));
    for (size_t i = 0; i < MIN(count, top); i++) {
        const struct cluster_rank *rank = &cluster->ranks.items[order[i].index];
        const struct rank_summary *summary = &rank->summary;
        sheet_row(sheet, sheet_number(rank->number), sheet_string(rank->host),
                  number_or_none(summary->is.device), sheet_number(rank->peers),
                  sheet_number((double)summary->steps.count), TIME_VALUES(rank->time, summary->steps.count),
                  sheet_number(rank->late_arrivals), sheet_number((double)rank->caused_wait),
                  sheet_number(rank->is_aligned ? (double)rank->clock_offset : NAN),
                  sheet_string(step_source_name(summary->is.step_source)),
                  sheet_string(summary_string(summary, summary->is.path)));
    }
    print_rest(sheet, count, top);
    free(order);
}

static void print_steps(struct sheet *sheet, const struct cluster *cluster)
{
    static const struct sheet_column columns[] = {
        {"rank", NULL, SHOW_ID}, {"step", NULL, SHOW_ID}, TIME_COLUMNS, {"excess_us", NULL, SHOW_TIME}};
    if (!sheet->is_json)
        return;
    sheet_table(sheet, "steps", NULL, columns, COUNT_OF(columns));
    vec_each (rank, &cluster->ranks)
        for (const struct cluster_step *step = rank->steps; step < rank->steps + rank->summary.steps.count;
             step++)
            sheet_row(sheet, sheet_number(rank->number), sheet_number(step->number),
                      TIME_VALUES(step->time, 1), sheet_number((double)step->excess));
}

static void print_links(struct sheet *sheet, const struct cluster *cluster)
{
    static const struct sheet_column columns[] = {
        {"source", NULL, SHOW_ID},          {"destination", NULL, SHOW_ID}, {"medium", NULL, SHOW_TEXT},
        {"transfers", NULL, SHOW_COUNT},    {"bytes", NULL, SHOW_BYTES},    {"gb_per_s", NULL, SHOW_REAL},
        {"usual_gb_per_s", NULL, SHOW_REAL}};
    if (!sheet->is_json)
        return;
    sheet_table(sheet, "links", NULL, columns, COUNT_OF(columns));
    vec_each (link, &cluster->links)
        sheet_row(sheet, sheet_number(cluster->ranks.items[link->source].number),
                  sheet_number(cluster->ranks.items[link->destination].number),
                  sheet_string(medium_name(link->medium)), sheet_number((double)link->count),
                  sheet_number((double)link->size),
                  sheet_number(quotient((double)link->size, (double)link->duration)),
                  sheet_number(quotient((double)link->size, (double)link->usual_duration)));
}

void print_cluster(struct sheet *sheet, const struct cluster *cluster, size_t top)
{
    bool is_simulated = false;
    vec_each (rank, &cluster->ranks)
        is_simulated |= rank->summary.is.is_simulated;
    sheet_heading(sheet, "%zu rank%s on %zu host%s, in %zu communication group%s", cluster->ranks.count,
                  plural(cluster->ranks.count), cluster->hosts.count, plural(cluster->hosts.count),
                  cluster->groups.count, plural(cluster->groups.count));
    if (is_simulated)
        sheet_line(sheet, "Simulated devices: the times are modelled, not measured.");
    sheet_field(sheet, "version", SHOW_ID, sheet_number(1));
    put_member(sheet, "simulated", json_boolean(is_simulated));
    print_culprits(sheet, cluster, top);
    json_t *notes = json_array();
    vec_each (note, &cluster->notes) {
        sheet_note(sheet, "%s", *note);
        json_array_append_new(notes, json_of_text(*note));
    }
    put_member(sheet, "notes", notes);
    print_problems(sheet, cluster);
    print_peer_sets(sheet, cluster, top);
    print_ranks(sheet, cluster, top);
    print_steps(sheet, cluster);
    print_links(sheet, cluster);
}
