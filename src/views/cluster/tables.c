#include "views/cluster/tables.h"

#include "base/number.h"
#include "views/transit.h"

const char *step_title(int64_t step, char *room)
{
    char *end = stpcpy(room, "step");
    if (step != NO_STEP)
        *put_signed(end, step) = '\0';
    return room;
}

static void add_op_cells(struct row *row, const struct exchange *exchange, const struct exchange_op *op,
                         char *room)
{
    row_add(row, cell_text(step_title(op->at.step, room)));
    row_add(row, cell_integer(op->rank));
    row_add(row, cell_text(exchange_title(exchange, &op->at)));
    row_add(row, cell_text(exchange->groups.items[op->at.group].key));
}

static void time_rows(const struct range *range, struct row *row)
{
    const struct exchange *exchange = range->data;
    char step[2 * NUMBER_ROOM];
    range_each (op, range, &exchange->ops) {
        const struct op_times *t = &op->op->times;
        add_op_cells(row, exchange, op, step);
        add_op_time_cells(row, t);
        /* Only totals have these two. */
        const int64_t waits[] = {t->synchronizing, t->waiting};
        for (size_t i = 0; i < COUNT_OF(waits); i++)
            row_add(row,
                    cell_real(op->at.title != NONE
                                  ? 0
                                  : rounded(quotient((double)waits[i], (double)(waits[i] + t->transit)), 4)));
        row_end(row);
    }
}

static void bandwidth_rows(const struct range *range, struct row *row)
{
    const struct exchange *exchange = range->data;
    char step[2 * NUMBER_ROOM];
    range_each (op, range, &exchange->ops) {
        add_op_cells(row, exchange, op, step);
        emit_packet_rows(row, op->op, NULL, 0);
    }
}

static void matrix_rows(const struct range *range, struct row *row)
{
    const struct exchange *exchange = range->data;
    char step[2 * NUMBER_ROOM];
    range_each (link, range, &exchange->links) {
        row_add(row, cell_text(step_title(link->at.step, step)));
        row_add(row, cell_text(exchange_title(exchange, &link->at)));
        row_add(row, cell_text(exchange->groups.items[link->at.group].key));
        add_link_cells(row, &link->link);
        row_emit(row, cell_text(link->op_title));
    }
}

static void group_rows(const struct range *range, struct row *row)
{
    range_each (group, range, &((const struct exchange *)range->data)->groups) {
        char *members = rank_tuple(group->members.items, group->members.count, ",");
        row_emit(row, cell_text(transit_class_names[group->kind]), cell_text(members), cell_text(group->key),
                 cell_text(group->id), cell_text(group->purpose));
        free(members);
    }
}

static struct cell host_uid(const struct cluster_rank *rank)
{
    const struct rank_summary *summary = &rank->summary;
    return cell_text(summary->is.host_uid > NAME_EMPTY ? summary_string(summary, summary->is.host_uid) : "0");
}

static void host_rows(const struct range *range, struct row *row)
{
    const struct cluster *cluster = range->data;
    bool *is_listed = zeroed(cluster->hosts.count, sizeof *is_listed);
    vec_each (rank, &cluster->ranks) {
        if (!is_listed[rank->host_id])
            row_emit(row, host_uid(rank), cell_text(rank->host));
        is_listed[rank->host_id] = true;
    }
    free(is_listed);
}

static void rank_rows(const struct range *range, struct row *row)
{
    range_each (rank, range, &((const struct cluster *)range->data)->ranks)
        row_emit(row, cell_integer(rank->number), cell_index(rank->summary.is.device), host_uid(rank),
                 cell_text(summary_string(&rank->summary, rank->summary.is.directory)));
}

static void argument_rows(const struct range *range, struct row *row)
{
    row_emit(row, cell_text("distributed_args"), cell_text(range->data));
}

#define OP_COLUMNS "step TEXT,rank_id INTEGER,hccl_op_name TEXT,group_name TEXT,"
#define TRANSIT_COLUMNS "transit_size REAL,transit_time REAL,bandwidth REAL"

void add_cluster_tables(struct catalog *catalog, const struct cluster *cluster,
                        const struct exchange *exchange)
{
    const char *arguments = declared_arguments(cluster);
    const struct {
        const char *title, *columns;
        rows_fn *rows;
        size_t size;
        const void *data;
    } all[] = {
        {"CommunicationGroupMapping", "type TEXT,rank_set TEXT,group_name TEXT,group_id TEXT,pg_name TEXT",
         group_rows, exchange->groups.count, exchange},
        {"ClusterCommunicationTime",
         OP_COLUMNS
         "start_timestamp REAL,elapsed_time REAL,transit_time REAL,wait_time REAL,"
         "synchronization_time REAL,idle_time REAL,synchronization_time_ratio REAL,wait_time_ratio REAL",
         time_rows, exchange->ops.count, exchange},
        {"ClusterCommunicationBandwidth",
         OP_COLUMNS "band_type TEXT," TRANSIT_COLUMNS
                    ",large_packet_ratio REAL,package_size REAL,count INTEGER,total_duration REAL",
         bandwidth_rows, exchange->ops.count, exchange},
        {"ClusterCommunicationMatrix",
         "step TEXT,hccl_op_name TEXT,group_name TEXT,src_rank INTEGER,dst_rank INTEGER,"
         "transport_type TEXT," TRANSIT_COLUMNS ",op_name TEXT",
         matrix_rows, exchange->links.count, exchange},
        {"HostInfo", "hostUid TEXT,hostName TEXT", host_rows, 1, cluster},
        {"RankDeviceMap", "rankId INTEGER,deviceId INTEGER,hostUid TEXT,profilePath TEXT", rank_rows,
         cluster->ranks.count, cluster},
        {"ClusterBaseInfo", "key TEXT,value TEXT", argument_rows, arguments != NULL, arguments},
    };
    for (size_t i = 0; i < COUNT_OF(all); i++)
        add_rows(add_database_table(catalog, all[i].title, all[i].columns), all[i].rows, all[i].size, NULL,
                 all[i].data);
}
