/* cluster_analysis_output. MindStudio Insight reads the text files beside ranks that were exported as text,
 * and the database beside those that have databases, so both are written. */
#include "base/bulk_file.h"
#include "base/parallel.h"
#include "base/staging.h"
#include "sinks/cluster/outputs.h"
#include "sinks/database.h"
#include "sinks/text_format.h"
#include "sinks/transit_json.h"
#include "views/cluster/tables.h"

#include <unistd.h>

/* The JSON files nest a set of ranks, a step and an operator. */
struct nesting {
    const struct exchange *exchange;
    struct bulk_file *out;
    bytes text;
    const struct exchange_place *open;
};

static void close_objects(struct nesting *n, size_t count)
{
    vec_append(&n->text, "}}}}", count);
}

static void move_to(struct nesting *n, const struct exchange_place *at)
{
    const struct exchange_place *open = n->open;
    size_t kept = !open || open->set != at->set                                        ? 0
                  : open->step != at->step                                             ? 1
                  : open->communicator != at->communicator || open->title != at->title ? 2
                                                                                       : 3;
    close_objects(n, open ? 3 - kept : 0);
    n->open = at;
    if (kept < 1) {
        struct text set = interned_text(&n->exchange->sets, at->set);
        char *tuple = rank_tuple(interned(&n->exchange->sets, at->set), set.size / sizeof(uint32_t), ", ");
        transit_json_object(&n->text, tuple);
        free(tuple);
    }
    if (kept < 2)
        transit_json_object(&n->text, step_title(at->step, (char[2 * NUMBER_ROOM]){0}));
    if (kept < 3) {
        char *key =
            formatted("%s@%s", exchange_title(n->exchange, at), n->exchange->groups.items[at->group].key);
        transit_json_object(&n->text, key);
        free(key);
    }
    if (n->text.count > 1 << 18) { /* The last byte stays, for the next member to look at. */
        bulk_write(n->out, n->text.items, n->text.count - 1);
        n->text.items[0] = *vec_last(&n->text);
        n->text.count = 1;
    }
}

static void write_nested(struct bulk_file *out, const struct exchange *exchange, bool is_matrix)
{
    struct nesting n = {exchange, .out = out};
    vec_push(&n.text, '{');
    for (size_t i = 0; is_matrix && i < exchange->links.count; i++) {
        const struct exchange_link *link = &exchange->links.items[i];
        move_to(&n, &link->at);
        transit_json_link(&n.text, &link->link, link->op_title);
    }
    for (size_t i = 0; !is_matrix && i < exchange->ops.count; i++) {
        const struct exchange_op *op = &exchange->ops.items[i];
        char rank[NUMBER_ROOM];
        *put_unsigned(rank, op->rank) = '\0';
        move_to(&n, &op->at);
        transit_json_times(&n.text, rank, op->op, op->at.title == NONE);
    }
    close_objects(&n, n.open ? 4 : 1);
    bulk_write(out, n.text.items, n.text.count);
    vec_free(&n.text);
}

static json_t *number_array(const uint32_t *numbers, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_integer(numbers[i]));
    return array;
}

static int write_piece(const char *data, size_t size, void *out)
{
    bulk_write(out, data, size);
    return 0;
}

static void write_groups(struct bulk_file *out, const struct exchange *exchange)
{
    json_t *all = json_pack("{s[] s[] s[]}", "collective", "p2p", "comm_group_parallel_info");
    vec_each (group, &exchange->groups) {
        const char *kind = transit_class_names[group->kind];
        json_array_append_new(
            json_object_get(all, kind),
            number_array(interned(&exchange->sets, group->set),
                         interned_text(&exchange->sets, group->set).size / sizeof(uint32_t)));
        json_array_append_new(json_object_get(all, "comm_group_parallel_info"),
                              json_pack("{ss so ss ss ss}", "type", kind, "rank_set",
                                        number_array(group->members.items, group->members.count),
                                        "group_name", group->key, "group_id", group->id, "pg_name",
                                        group->purpose));
    }
    json_dump_callback(all, write_piece, out, 0);
    json_decref(all);
}

static void write_steps(struct bulk_file *out, const struct catalog *catalog)
{
    const struct table *table = catalog->reports.items[0];
    struct chunk_text *chunk = zeroed(1, sizeof *chunk);
    const struct plain_strings strings = {catalog->profile, NULL};
    chunk->strings = &strings;
    chunk->row.emit = emit_csv_row;
    vec_append(&chunk->text, table->columns, strlen(table->columns));
    vec_push(&chunk->text, '\n');
    vec_each (part, &table->parts) {
        struct range range = part_range(catalog, part, 0, part->size);
        part->rows(&range, &chunk->row);
    }
    bulk_write(out, chunk->text.items, chunk->text.count);
    vec_free(&chunk->text);
    vec_free(&chunk->row_ends);
    free(chunk);
}

enum file { DATABASE, TIMES, MATRIX, GROUPS, STEPS, FILES };
static const char *const file_names[FILES] = {"cluster_analysis.db", "cluster_communication.json",
                                              "cluster_communication_matrix.json", "communication_group.json",
                                              "cluster_step_trace_time.csv"};

struct writing {
    struct exchange exchange, joined;
    struct catalog catalog;
    char *scratches[FILES], *failures[FILES];
};

static void write_file(void *context, size_t file, unsigned worker)
{
    (void)worker;
    struct writing *w = context;
    if (file == DATABASE) {
        w->failures[file] = write_database(&w->catalog, w->scratches[file], &(uint64_t){0});
        return;
    }
    struct bulk_file out = bulk_create(w->scratches[file]);
    if (file == GROUPS)
        write_groups(&out, &w->exchange);
    else if (file == STEPS)
        write_steps(&out, &w->catalog);
    else
        write_nested(&out, &w->exchange, file == MATRIX);
    int error = bulk_close(&out);
    w->failures[file] = error ? formatted("%s", strerror(-error)) : NULL;
}

static char *stage_files(const struct cluster *cluster, struct staging *staging)
{
    const struct profile no_profile = {0};
    struct writing w = {.catalog = {.profile = &no_profile, .without_string_ids = true}};
    exchange_build(&w.exchange, cluster, true);
    bool is_split = splits_groups(&w.exchange);
    if (is_split)
        exchange_build(&w.joined, cluster, false);
    add_cluster_step_tables(&w.catalog, cluster, &w.exchange);
    add_cluster_tables(&w.catalog, cluster, is_split ? &w.joined : &w.exchange);
    for (size_t i = 0; i < FILES; i++)
        w.scratches[i] = staging_scratch(staging);
    parallel_for(FILES, write_file, &w);
    char *failure = NULL;
    for (size_t i = 0; i < FILES; i++) {
        staging_keep(staging, w.scratches[i], INSIGHT_DIRECTORY "/%s", file_names[i]);
        free(w.scratches[i]);
        if (failure)
            free(w.failures[i]);
        else
            failure = w.failures[i];
    }
    catalog_free(&w.catalog);
    exchange_free(&w.exchange);
    exchange_free(&w.joined);
    return failure;
}

/* Insight keeps what it parsed of the text files, and would go on showing that. */
static void drop_insight_cache(const char *root)
{
    static const char *const names[] = {"cluster.db", "cluster.db-wal", "cluster.db-shm"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *path = formatted("%s/" INSIGHT_DIRECTORY "/%s", root, names[i]);
        unlink(path);
        free(path);
    }
}

char *write_insight_files(const struct cluster *cluster, const char *root)
{
    struct staging staging;
    int error = staging_open(&staging, root, INSIGHT_DIRECTORY);
    char *failure = error ? NULL : stage_files(cluster, &staging);
    if (!error && !failure)
        error = staging_publish(&staging);
    if (!error && !failure)
        drop_insight_cache(root);
    staging_close(&staging);
    return error ? formatted("%s", strerror(-error)) : failure;
}
