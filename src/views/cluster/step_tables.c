/* A row for each rank and step, then for each stage and step the largest values among its ranks. */
#include "base/sort.h"
#include "views/cluster/tables.h"

struct step_row {
    struct step_times times;
    uint32_t index; /* A rank's number, or a stage. */
    bool is_stage;
};

struct step_table {
    struct step_row *rows;
    const char **stages;            /* As tuples. */
    int64_t tensor, data, pipeline; /* The sizes of each kind of parallelism, or 0. */
    bool is_text;
};

DEFINE_SORT(sort_by_step, struct step_row, a->times.span.number < b->times.span.number)

const char *declared_arguments(const struct cluster *cluster)
{
    vec_each (rank, &cluster->ranks)
        if (rank->summary.is.distributed_args > NAME_EMPTY)
            return summary_string(&rank->summary, rank->summary.is.distributed_args);
    return NULL;
}

static int64_t size_in(const json_t *arguments, const char *key)
{
    const json_t *size = json_object_get(arguments, key);
    return size ? MIN(json_integer_value(size), 1 << 20) : 1;
}

static void read_sizes(struct step_table *table, const struct cluster *cluster)
{
    const char *text = declared_arguments(cluster);
    json_t *arguments = text ? json_loads(text, 0, NULL) : NULL;
    int64_t tensor = size_in(arguments, "tensor_model_parallel_size"),
            data = size_in(arguments, "data_parallel_size"),
            pipeline = size_in(arguments, "pipeline_model_parallel_size"),
            world = size_in(arguments, "world_size");
    if (arguments && tensor > 0 && data > 0 && pipeline > 0 && tensor * data * pipeline == world &&
        vec_last(&cluster->ranks)->number < world) {
        table->tensor = tensor;
        table->data = data;
        table->pipeline = pipeline;
    }
    json_decref(arguments);
}

/* Megatron numbers ranks by tensor shard first, then by replica, then by stage. */
static void add_indices(struct row *row, const struct step_table *table, const struct step_row *step)
{
    if (table->tensor && !step->is_stage) {
        row_add(row, cell_integer(step->index / table->tensor % table->data));
        row_add(row, cell_integer(step->index / table->tensor / table->data));
        row_add(row, cell_integer(step->index % table->tensor));
        return;
    }
    for (int i = 0; i < 3 && (table->tensor || !table->is_text); i++)
        row_add(row, !table->tensor ? cell_integer(0) : table->is_text ? cell_text("NA") : cell_none());
}

static void step_rows(const struct range *range, struct row *row)
{
    const struct step_table *table = range->data;
    for (const struct step_row *step = table->rows + range->from; step < table->rows + range->to; step++) {
        int64_t number = step->times.span.number;
        row_add(row, number != NO_STEP ? cell_integer(number) : table->is_text ? cell_text("") : cell_none());
        row_add(row, cell_text(step->is_stage ? "stage" : "rank"));
        row_add(row, step->is_stage ? cell_text(table->stages[step->index]) : cell_integer(step->index));
        for (size_t i = 0; i < STEP_TIMES; i++)
            row_add(row, cell_real((double)step->times.ns[i] / 1000));
        add_indices(row, table, step);
        row_end(row);
    }
}

typedef VEC(struct step_row) step_row_list;

static void add_rank_rows(step_row_list *rows, const struct rank_summary *summary, struct step_row row,
                          bool is_text)
{
    const struct step_times *times = is_text ? summary->step_times.items : summary->database_step_times.items;
    for (size_t i = 0; i < (is_text ? summary->step_times.count : summary->database_step_times.count); i++) {
        row.times = times[i];
        vec_push(rows, row);
    }
}

static void add_stage_rows(step_row_list *rows, const struct cluster *cluster, const indices *members,
                           uint32_t stage, bool is_text)
{
    size_t first = rows->count, kept = first;
    vec_each (member, members)
        add_rank_rows(rows, &cluster->ranks.items[*member].summary, (struct step_row){.index = stage, true},
                      is_text);
    if (rows->count > first)
        sort_by_step(rows->items + first, rows->count - first, NULL);
    for (size_t at = first; at < rows->count; at++) {
        const struct step_times *next = &rows->items[at].times;
        if (kept == first || rows->items[kept - 1].times.span.number != next->span.number)
            rows->items[kept++] = rows->items[at];
        for (size_t i = 0; i < STEP_TIMES; i++)
            rows->items[kept - 1].times.ns[i] = MAX(rows->items[kept - 1].times.ns[i], next->ns[i]);
    }
    rows->count = kept;
}

static const char *stage_tuple(struct arena *arena, const struct cluster *cluster, const indices *members,
                               const char *separator)
{
    indices numbers = {0};
    vec_each (member, members)
        vec_push(&numbers, cluster->ranks.items[*member].number);
    char *tuple = rank_tuple(numbers.items, numbers.count, separator);
    const char *kept = arena_text(arena, "%s", tuple);
    free(tuple);
    vec_free(&numbers);
    return kept;
}

#define REPORT_COLUMNS "Step,Type,Index," STEP_TIME_TITLES

void add_cluster_step_tables(struct catalog *catalog, const struct cluster *cluster,
                             const struct exchange *exchange)
{
    struct arena *arena = &catalog->arena;
    stage_list stages = declared_stages(exchange, cluster);
    struct step_table table = {0};
    read_sizes(&table, cluster);
    struct table *const both[] = {
        add_database_table(catalog, "ClusterStepTraceTime",
                           "step TEXT,type TEXT,\"index\" TEXT,computing NUMERIC,"
                           "communication_not_overlapped NUMERIC,overlapped NUMERIC,communication NUMERIC,"
                           "free NUMERIC,stage NUMERIC,bubble NUMERIC,"
                           "communication_not_overlapped_and_exclude_receive NUMERIC,preparing NUMERIC,"
                           "dp_index INTEGER,pp_index INTEGER,tp_index INTEGER"),
        add_report(catalog, "cluster_step_trace_time",
                   table.tensor ? REPORT_COLUMNS ",DP Index,PP Index,TP Index" : REPORT_COLUMNS)};
    for (size_t at = 0; at < 2; at++) {
        table.is_text = at;
        table.stages = arena_zeroed(arena, stages.count, sizeof *table.stages);
        step_row_list rows = {0};
        vec_each (rank, &cluster->ranks)
            add_rank_rows(&rows, &rank->summary, (struct step_row){.index = rank->number}, table.is_text);
        for (uint32_t i = 0; i < stages.count; i++) {
            table.stages[i] = stage_tuple(arena, cluster, &stages.items[i], table.is_text ? ", " : ",");
            add_stage_rows(&rows, cluster, &stages.items[i], i, table.is_text);
        }
        table.rows = rows.count ? arena_copy(arena, rows.items, rows.count * sizeof *rows.items) : NULL;
        add_rows(both[at], step_rows, rows.count, NULL, arena_copy(arena, &table, sizeof table));
        vec_free(&rows);
    }
    vec_each (stage, &stages)
        vec_free(stage);
    vec_free(&stages);
}
