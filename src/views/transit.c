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

static void time_rows(const struct range *range, struct row *row)
{
    char group[NUMBER_ROOM];
    range_each (op, range, &((const struct analysis *)range->data)->ops) {
        const struct op_times *t = &op->times;
        if (op->has_times)
            row_emit(row, cell_name(op->title), cell_text(group_key_text(&op->group, group)),
                     cell_real((double)((long double)t->start / 1000)), millionths((double)t->elapsed),
                     millionths((double)t->transit), millionths((double)t->waiting),
                     millionths((double)t->synchronizing), millionths((double)idle_time(t)));
    }
}

static void packet_row(const struct op_analysis *op, enum medium medium, const struct traffic *traffic,
                       const struct transit *packet, struct row *row)
{
    char group[NUMBER_ROOM];
    row_emit(row, cell_name(op->title), cell_text(group_key_text(&op->group, group)),
             cell_text(medium_name(medium)), millionths((double)traffic->size),
             millionths((double)traffic->duration), gb_per_s(traffic->size, traffic->duration),
             cell_real(rounded(traffic->large_share, 4)), millionths((double)packet->key),
             cell_unsigned(packet->count), millionths((double)packet->duration));
}

static void bandwidth_rows(const struct range *range, struct row *row)
{
    range_each (op, range, &((const struct analysis *)range->data)->ops)
        for (enum medium medium = 0; medium < MEDIA; medium++) {
            struct traffic traffic = traffic_on(op, medium);
            if (!traffic.size && !traffic.duration)
                continue;
            bool has_packets = false;
            vec_each (packet, &op->packets)
                if (packet->medium == medium) {
                    packet_row(op, medium, &traffic, packet, row);
                    has_packets = true;
                }
            if (!has_packets)
                packet_row(op, medium, &traffic, &(struct transit){0}, row);
        }
}

static void matrix_rows(const struct range *range, struct row *row)
{
    char group[NUMBER_ROOM];
    range_each (op, range, &((const struct analysis *)range->data)->ops)
        vec_each (link, &op->links)
            row_emit(row, cell_name(op->title), cell_text(group_key_text(&op->group, group)),
                     cell_unsigned(link->key >> 32), cell_unsigned((uint32_t)link->key),
                     medium_name(link->medium) ? cell_text(medium_name(link->medium)) : cell_none(),
                     millionths((double)link->size), millionths((double)link->duration),
                     gb_per_s(link->size, link->duration));
}

#define OP_COLUMNS "hccl_op_name TEXT,group_name TEXT,"
#define TRANSIT_COLUMNS "transport_type TEXT,transit_size NUMERIC,transit_time NUMERIC,bandwidth NUMERIC"

void add_time_tables(struct catalog *catalog, const struct analysis *analysis)
{
    add_rows(add_database_table(catalog, "CommAnalyzerTime",
                                OP_COLUMNS
                                "start_timestamp NUMERIC,elapse_time NUMERIC,transit_time NUMERIC,"
                                "wait_time NUMERIC,synchronization_time NUMERIC,idle_time NUMERIC"),
             time_rows, analysis->ops.count, NULL, analysis);
    add_rows(add_database_table(catalog, "CommAnalyzerBandwidth",
                                OP_COLUMNS TRANSIT_COLUMNS ",large_packet_ratio NUMERIC,package_size NUMERIC,"
                                                           "count NUMERIC,total_duration NUMERIC"),
             bandwidth_rows, analysis->ops.count, NULL, analysis);
}

void add_matrix_table(struct catalog *catalog, const struct analysis *analysis)
{
    add_rows(add_database_table(catalog, "CommAnalyzerMatrix",
                                OP_COLUMNS "src_rank TEXT,dst_rank TEXT," TRANSIT_COLUMNS),
             matrix_rows, analysis->ops.count, NULL, analysis);
}
