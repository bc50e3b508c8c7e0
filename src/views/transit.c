#include "views/transit.h"

#include "base/number.h"

const char *group_key_text(const struct group *group, char *room)
{
    *put_unsigned(room, group->key) = '\0';
    return group->title == NAME_NA ? "N/A" : room;
}

static struct cell millionths(double value)
{
    return cell_real(value / 1e6);
}

static struct cell gb_per_s(uint64_t size, int64_t duration)
{
    return cell_real(rounded(quotient((double)size, (double)duration), 4));
}

/* The operators of a part: all of an analysis, or one class of a step. */
struct listing {
    const struct analysis *analysis;
    const struct transit_class *class;
    const char *step, *type;
};

static const struct op_analysis *listed_op(const struct listing *list, size_t index)
{
    return list->class ? list->class->ops.items[index] : &list->analysis->ops.items[index];
}

static void add_op_cells(struct row *row, const struct op_analysis *op, char *room)
{
    row_add(row, cell_name(op->title));
    row_add(row, cell_text(group_key_text(&op->group, room)));
}

static void add_step_cells(struct row *row, const struct listing *list)
{
    if (list->class) {
        row_add(row, cell_text(list->step));
        row_add(row, cell_text(list->type));
    }
}

static void add_transit_cells(struct row *row, enum medium medium, uint64_t size, int64_t duration)
{
    row_add(row, medium_name(medium) ? cell_text(medium_name(medium)) : cell_none());
    row_add(row, millionths((double)size));
    row_add(row, millionths((double)duration));
    row_add(row, gb_per_s(size, duration));
}

void add_op_time_cells(struct row *row, const struct op_times *t)
{
    row_add(row, cell_real((double)((long double)t->start / 1000)));
    const int64_t times[] = {t->elapsed, t->transit, t->waiting, t->synchronizing, idle_time(t)};
    for (size_t at = 0; at < COUNT_OF(times); at++)
        row_add(row, millionths((double)times[at]));
}

void add_link_cells(struct row *row, const struct transit *link)
{
    row_add(row, cell_unsigned(link->key >> 32));
    row_add(row, cell_unsigned((uint32_t)link->key));
    add_transit_cells(row, link->medium, link->size, link->duration);
}

static void time_rows(const struct range *range, struct row *row)
{
    char group[NUMBER_ROOM];
    for (size_t i = range->from; i < range->to; i++) {
        const struct op_analysis *op = listed_op(range->data, i);
        const struct op_times *t = &op->times;
        if (!op->has_times)
            continue;
        add_op_cells(row, op, group);
        add_op_time_cells(row, t);
        add_step_cells(row, range->data);
        row_end(row);
    }
}

struct framing {
    size_t front;
    const struct cell *back;
    size_t back_count;
};

static void packet_row(struct row *row, const struct framing *framing, const struct traffic *traffic,
                       const struct transit *packet)
{
    row->count = framing->front; /* Emitting a row leaves its cells. */
    add_transit_cells(row, packet->medium, traffic->size, traffic->duration);
    row_add(row, cell_real(rounded(traffic->large_share, 4)));
    row_add(row, millionths((double)packet->key));
    row_add(row, cell_unsigned(packet->count));
    row_add(row, millionths((double)packet->duration));
    for (size_t i = 0; i < framing->back_count; i++)
        row_add(row, framing->back[i]);
    row_end(row);
}

void emit_packet_rows(struct row *row, const struct op_analysis *op, const struct cell *back,
                      size_t back_count)
{
    const struct framing framing = {row->count, back, back_count};
    for (enum medium medium = 0; medium < MEDIA; medium++) {
        struct traffic traffic = traffic_on(op, medium);
        if (!traffic.size && !traffic.duration)
            continue;
        bool has_packets = false;
        vec_each (packet, &op->packets)
            if (packet->medium == medium) {
                packet_row(row, &framing, &traffic, packet);
                has_packets = true;
            }
        if (!has_packets)
            packet_row(row, &framing, &traffic, &(struct transit){.medium = medium});
    }
    row->count = 0;
}

static void bandwidth_rows(const struct range *range, struct row *row)
{
    const struct listing *list = range->data;
    char group[NUMBER_ROOM];
    for (size_t i = range->from; i < range->to; i++) {
        add_op_cells(row, listed_op(list, i), group);
        if (list->class)
            emit_packet_rows(row, listed_op(list, i),
                             (struct cell[]){cell_text(list->step), cell_text(list->type)}, 2);
        else
            emit_packet_rows(row, listed_op(list, i), NULL, 0);
    }
}

static void matrix_rows(const struct range *range, struct row *row)
{
    char group[NUMBER_ROOM];
    range_each (op, range, &((const struct analysis *)range->data)->ops)
        vec_each (link, &op->links) {
            add_op_cells(row, op, group);
            add_link_cells(row, link);
            row_end(row);
        }
}

static void ranked_rows(const struct range *range, struct row *row)
{
    const struct listing *list = range->data;
    char group[NUMBER_ROOM];
    range_each (ranked, range, &list->class->links) {
        row_add(row, cell_text(ranked->title));
        row_add(row, cell_text(group_key_text(ranked->group, group)));
        add_link_cells(row, &ranked->link);
        add_step_cells(row, list);
        row_emit(row, cell_name(ranked->op ? ranked->op->title : NAME_EMPTY));
    }
}

#define OP_COLUMNS "hccl_op_name TEXT,group_name TEXT,"
#define TRANSIT_COLUMNS "transport_type TEXT,transit_size NUMERIC,transit_time NUMERIC,bandwidth NUMERIC"
#define TIME_COLUMNS \
    OP_COLUMNS "start_timestamp NUMERIC,elapse_time NUMERIC,transit_time NUMERIC,wait_time NUMERIC," \
               "synchronization_time NUMERIC,idle_time NUMERIC"
#define BANDWIDTH_COLUMNS \
    OP_COLUMNS TRANSIT_COLUMNS \
        ",large_packet_ratio NUMERIC,package_size NUMERIC,count NUMERIC,total_duration NUMERIC"
#define MATRIX_COLUMNS OP_COLUMNS "src_rank TEXT,dst_rank TEXT," TRANSIT_COLUMNS
#define STEP_COLUMNS ",step TEXT,type TEXT"

void add_time_tables(struct catalog *catalog, const struct analysis *analysis)
{
    const struct listing *list =
        arena_copy(&catalog->arena, &(struct listing){.analysis = analysis}, sizeof *list);
    add_rows(add_database_table(catalog, "CommAnalyzerTime", TIME_COLUMNS), time_rows, analysis->ops.count,
             NULL, list);
    add_rows(add_database_table(catalog, "CommAnalyzerBandwidth", BANDWIDTH_COLUMNS), bandwidth_rows,
             analysis->ops.count, NULL, list);
}

void add_matrix_table(struct catalog *catalog, const struct analysis *analysis)
{
    add_rows(add_database_table(catalog, "CommAnalyzerMatrix", MATRIX_COLUMNS), matrix_rows,
             analysis->ops.count, NULL, analysis);
}

void add_step_transit_tables(struct catalog *catalog, const struct transit_steps *steps)
{
    struct table *bandwidths =
        add_database_table(catalog, "CommAnalyzerBandwidth", BANDWIDTH_COLUMNS STEP_COLUMNS);
    struct table *matrix =
        add_database_table(catalog, "CommAnalyzerMatrix", MATRIX_COLUMNS STEP_COLUMNS ",op_name TEXT");
    struct table *times = add_database_table(catalog, "CommAnalyzerTime", TIME_COLUMNS STEP_COLUMNS);
    vec_each (step, &steps->steps)
        for (int kind = 0; kind < TRANSIT_CLASSES; kind++) {
            const struct transit_class *class = &step->classes[kind];
            const struct listing *list = arena_copy(
                &catalog->arena, &(struct listing){NULL, class, step->title, transit_class_names[kind]},
                sizeof *list);
            add_rows(bandwidths, bandwidth_rows, class->ops.count, NULL, list);
            add_rows(matrix, ranked_rows, class->links.count, NULL, list);
            add_rows(times, time_rows, class->ops.count, NULL, list);
        }
}
