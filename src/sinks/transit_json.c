/* The JSON is streamed: a tree of a hundred thousand operators would take more memory than their capture. */
#include "sinks/transit_json.h"

#include "base/file.h"
#include "sinks/text_format.h"
#include "views/transit.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static void append(bytes *text, const char *string)
{
    vec_append(text, string, strlen(string));
}

static void begin_member(bytes *text, const char *key)
{
    append(text, *vec_last(text) == '{' ? "\"" : ", \"");
    vec_reserve(text, text_room(strlen(key)) + NUMBER_ROOM);
    text->count = stpcpy(put_json_text(text->items + text->count, text_of(key)), "\": ") - text->items;
}

void transit_json_object(bytes *text, const char *key)
{
    begin_member(text, key);
    append(text, "{");
}

static void append_real(bytes *text, double value, int decimals)
{
    vec_reserve(text, NUMBER_ROOM);
    text->count = put_rounded(text->items + text->count, value, decimals) - text->items;
}

/* Bytes as MB, or nanoseconds as ms. */
static void add_millionths(bytes *text, const char *key, double value)
{
    begin_member(text, key);
    append_real(text, value / 1e6, 6);
}

static void add_ratio(bytes *text, const char *key, double part, double whole)
{
    begin_member(text, key);
    append_real(text, quotient(part, whole), 4);
}

static void add_transit(bytes *text, uint64_t size, int64_t duration)
{
    add_millionths(text, "Transit Size(MB)", (double)size);
    add_millionths(text, "Transit Time(ms)", (double)duration);
    add_ratio(text, "Bandwidth(GB/s)", (double)size, (double)duration);
}

static void add_packet(bytes *text, const struct transit *packet)
{
    char number[NUMBER_ROOM];
    if (packet->key && packet->key < 100) /* As Python writes the key. */
        snprintf(number, sizeof number, "%g", (double)packet->key / 1e6);
    else
        *put_rounded(number, (double)packet->key / 1e6, 6) = '\0';
    begin_member(text, number);
    *put_unsigned(stpcpy(number, "["), packet->count) = '\0';
    append(text, number);
    append(text, ", ");
    append_real(text, (double)packet->duration / 1e6, 6);
    append(text, "]");
}

/* A step's total has no start, no bandwidths and no share of large packets. A group's has bandwidths. */
enum extent { ONE_OP, WHOLE_CAPTURE, WHOLE_STEP, WHOLE_GROUP };

static void add_medium(bytes *text, const struct op_analysis *op, enum medium medium, enum extent extent)
{
    struct traffic traffic = traffic_on(op, medium);
    transit_json_object(text, medium_name(medium));
    if (extent == WHOLE_STEP) {
        add_millionths(text, "Transit Time(ms)", (double)traffic.duration);
        add_millionths(text, "Transit Size(MB)", (double)traffic.size);
    } else {
        add_transit(text, traffic.size, traffic.duration);
    }
    if (extent < WHOLE_STEP)
        add_ratio(text, "Large Packet Ratio", traffic.large_share, 1);
    transit_json_object(text, "Size Distribution");
    vec_each (packet, &op->packets)
        if (packet->medium == medium && !(extent == WHOLE_CAPTURE && medium == MEDIUM_SDMA))
            add_packet(text, packet);
    append(text, "}}");
}

static void add_times(bytes *text, const struct op_analysis *op, enum extent extent)
{
    const struct op_times *t = &op->times;
    transit_json_object(text, "Communication Time Info");
    if (extent < WHOLE_STEP) {
        begin_member(text, "Start Timestamp(us)");
        text->count = put_thousandths(text->items + text->count, t->start) - text->items;
    }
    add_millionths(text, "Elapse Time(ms)", (double)t->elapsed);
    add_millionths(text, "Transit Time(ms)", (double)t->transit);
    add_millionths(text, "Wait Time(ms)", (double)t->waiting);
    add_millionths(text, "Synchronization Time(ms)", (double)t->synchronizing);
    add_millionths(text, "Idle Time(ms)", (double)idle_time(t));
    add_ratio(text, "Wait Time Ratio", (double)t->waiting, (double)(t->waiting + t->transit));
    add_ratio(text, "Synchronization Time Ratio", (double)t->synchronizing,
              (double)(t->synchronizing + t->transit));
    append(text, "}");
    transit_json_object(text, "Communication Bandwidth Info");
    for (enum medium medium = 0; medium < MEDIA; medium++)
        add_medium(text, op, medium, extent);
    append(text, "}");
}

static void add_text(bytes *text, const char *key, const char *value)
{
    begin_member(text, key);
    if (!value) {
        append(text, "null");
        return;
    }
    append(text, "\"");
    vec_reserve(text, text_room(strlen(value)));
    text->count = put_json_text(text->items + text->count, text_of(value)) - text->items;
    append(text, "\"");
}

void transit_json_link(bytes *text, const struct transit *link, const char *op_title)
{
    char ranks[2 * NUMBER_ROOM];
    *put_unsigned(stpcpy(put_unsigned(ranks, link->key >> 32), "-"), (uint32_t)link->key) = '\0';
    transit_json_object(text, ranks);
    add_text(text, "Transport Type", medium_name(link->medium));
    add_transit(text, link->size, link->duration);
    if (op_title)
        add_text(text, "Op Name", op_title);
    append(text, "}");
}

static void add_op(bytes *text, const char *key, const struct op_analysis *op, bool is_matrix,
                   enum extent extent)
{
    transit_json_object(text, key);
    for (size_t i = 0; is_matrix && i < op->links.count; i++)
        transit_json_link(text, &op->links.items[i], NULL);
    if (!is_matrix)
        add_times(text, op, extent);
    append(text, "}");
}

void transit_json_times(bytes *text, const char *key, const struct op_analysis *op, bool is_total)
{
    add_op(text, key, op, false, is_total ? WHOLE_GROUP : ONE_OP);
}

struct document {
    const struct profile *profile;
    int fd, error;
    bytes text, key;
};

static const char *key_of(struct document *d, const char *title, const struct group *group)
{
    char room[NUMBER_ROOM];
    d->key.count = 0;
    append(&d->key, title);
    append(&d->key, "@");
    append(&d->key, group_key_text(group, room));
    vec_push(&d->key, '\0');
    return d->key.items;
}

/* The last byte stays, for the next member to look at. */
static void write_if_long(struct document *d)
{
    enum { CHUNK = 1 << 18 };
    if (d->text.count <= CHUNK)
        return;
    d->error = d->error ? d->error : write_whole(d->fd, d->text.items, d->text.count - 1);
    d->text.items[0] = *vec_last(&d->text);
    d->text.count = 1;
}

static void write_op(struct document *d, const struct op_analysis *op, bool is_matrix)
{
    add_op(&d->text, key_of(d, name_string(d->profile, op->title), &op->group), op, is_matrix, ONE_OP);
    write_if_long(d);
}

static struct document start(const struct profile *profile, const char *path)
{
    struct document d = {profile, .fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0640)};
    d.error = d.fd < 0 ? -errno : 0;
    append(&d.text, "{");
    return d;
}

static int finish(struct document *d)
{
    append(&d->text, "}\n");
    int error = d->error ? d->error : write_whole(d->fd, d->text.items, d->text.count);
    if (d->fd >= 0 && close(d->fd) && !error)
        error = -errno;
    vec_free(&d->text);
    vec_free(&d->key);
    return error;
}

int write_transit_json(const struct profile *profile, const struct analysis *analysis, bool is_matrix,
                       const char *path)
{
    struct document d = start(profile, path);
    vec_each (op, &analysis->ops)
        if (is_matrix || op->has_times)
            write_op(&d, op, is_matrix);
    add_op(&d.text, "Total HCCL Operators", &analysis->total, is_matrix, WHOLE_CAPTURE);
    return finish(&d);
}

static void write_class_times(struct document *d, const struct transit_class *class)
{
    vec_each (op, &class->ops)
        write_op(d, *op, false);
    if (class->ops.count)
        add_op(&d->text, "Total Op Info", &class->total, false, WHOLE_STEP);
}

static void write_class_links(struct document *d, const struct transit_class *class)
{
    vec_each (ranked, &class->links) {
        if (ranked == class->links.items || ranked[-1].title != ranked->title)
            transit_json_object(&d->text, key_of(d, ranked->title, ranked->group));
        transit_json_link(&d->text, &ranked->link,
                          ranked->op ? name_string(d->profile, ranked->op->title) : NULL);
        if (ranked == vec_last(&class->links) || ranked[1].title != ranked->title)
            append(&d->text, "}");
        write_if_long(d);
    }
}

int write_step_transit_json(const struct profile *profile, const struct transit_steps *steps, bool is_matrix,
                            const char *path)
{
    struct document d = start(profile, path);
    vec_each (step, &steps->steps) {
        if (is_matrix && !step->classes[TRANSIT_P2P].ops.count &&
            !step->classes[TRANSIT_COLLECTIVE].ops.count)
            continue;
        transit_json_object(&d.text, step->title);
        for (int kind = 0; kind < TRANSIT_CLASSES; kind++) {
            transit_json_object(&d.text, transit_class_names[kind]);
            (is_matrix ? write_class_links : write_class_times)(&d, &step->classes[kind]);
            append(&d.text, "}");
        }
        append(&d.text, "}");
    }
    return finish(&d);
}
