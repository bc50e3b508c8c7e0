/* The JSON is streamed: a tree of a hundred thousand operators would take more memory than their capture. */
#include "sinks/analysis.h"

#include "base/file.h"
#include "base/staging.h"
#include "sinks/database.h"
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

static void begin_object(bytes *text, const char *key)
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

static void add_times(bytes *text, const struct op_analysis *op, bool is_total)
{
    const struct op_times *t = &op->times;
    begin_object(text, "Communication Time Info");
    begin_member(text, "Start Timestamp(us)");
    text->count = put_thousandths(text->items + text->count, t->start) - text->items;
    add_millionths(text, "Elapse Time(ms)", (double)t->elapsed);
    add_millionths(text, "Transit Time(ms)", (double)t->transit);
    add_millionths(text, "Wait Time(ms)", (double)t->waiting);
    add_millionths(text, "Synchronization Time(ms)", (double)t->synchronizing);
    add_millionths(text, "Idle Time(ms)", (double)idle_time(t));
    add_ratio(text, "Wait Time Ratio", (double)t->waiting, (double)(t->waiting + t->transit));
    add_ratio(text, "Synchronization Time Ratio", (double)t->synchronizing,
              (double)(t->synchronizing + t->transit));
    append(text, "}");
    begin_object(text, "Communication Bandwidth Info");
    for (enum medium medium = 0; medium < MEDIA; medium++) {
        struct traffic traffic = traffic_on(op, medium);
        begin_object(text, medium_name(medium));
        add_transit(text, traffic.size, traffic.duration);
        add_ratio(text, "Large Packet Ratio", traffic.large_share, 1);
        begin_object(text, "Size Distribution");
        vec_each (packet, &op->packets)
            if (packet->medium == medium && !(is_total && medium == MEDIUM_SDMA))
                add_packet(text, packet);
        append(text, "}}");
    }
    append(text, "}");
}

static void add_links(bytes *text, const struct op_analysis *op)
{
    vec_each (link, &op->links) {
        char ranks[2 * NUMBER_ROOM];
        *put_unsigned(stpcpy(put_unsigned(ranks, link->key >> 32), "-"), (uint32_t)link->key) = '\0';
        begin_object(text, ranks);
        begin_member(text, "Transport Type");
        const char *medium = medium_name(link->medium);
        append(text, medium ? "\"" : "null");
        append(text, medium ? medium : "");
        append(text, medium ? "\"" : "");
        add_transit(text, link->size, link->duration);
        append(text, "}");
    }
}

static void add_op(bytes *text, const char *key, const struct op_analysis *op, bool is_matrix, bool is_total)
{
    begin_object(text, key);
    if (is_matrix)
        add_links(text, op);
    else
        add_times(text, op, is_total);
    append(text, "}");
}

static int write_json(const struct profile *profile, const struct analysis *analysis, bool is_matrix, int fd)
{
    enum { CHUNK = 1 << 18 };
    bytes text = {0}, key = {0};
    int error = 0;
    append(&text, "{");
    vec_each (op, &analysis->ops) {
        char group[NUMBER_ROOM];
        key.count = 0;
        append(&key, name_string(profile, op->title));
        append(&key, "@");
        append(&key, group_key_text(&op->group, group));
        vec_push(&key, '\0');
        if (is_matrix || op->has_times)
            add_op(&text, key.items, op, is_matrix, false);
        if (text.count > CHUNK) { /* The last byte stays, for the next member to look at. */
            error = error ? error : write_whole(fd, text.items, text.count - 1);
            text.items[0] = *vec_last(&text);
            text.count = 1;
        }
    }
    add_op(&text, "Total HCCL Operators", &analysis->total, is_matrix, true);
    append(&text, "}\n");
    error = error ? error : write_whole(fd, text.items, text.count);
    vec_free(&text);
    vec_free(&key);
    return error;
}

struct writing {
    const struct profile *profile;
    struct staging staging;
    file_names *written;
    char *failure;
};

static void fail(struct writing *w, int error)
{
    if (error && !w->failure)
        w->failure = formatted("%s", strerror(-error));
}

static void keep(struct writing *w, char *scratch, char *title)
{
    staging_keep(&w->staging, scratch, "%s", title);
    vec_push(w->written, title);
    free(scratch);
}

static void stage_json(struct writing *w, const struct analysis *analysis, bool is_matrix, char *title)
{
    char *scratch = staging_scratch(&w->staging);
    int fd = open(scratch, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0640);
    fail(w, fd < 0 ? -errno : write_json(w->profile, analysis, is_matrix, fd));
    fail(w, fd >= 0 && close(fd) ? -errno : 0);
    keep(w, scratch, title);
}

/* communication.json has room for one device's times of an operator. */
static void stage_devices(struct writing *w)
{
    size_t communicating = 0;
    vec_each (device, &w->profile->devices)
        communicating += device->communication->tasks.count > 0;
    vec_each (device, &w->profile->devices)
        if (communicating > 1 && device->communication->tasks.count) {
            struct analysis own = analyze_communication(w->profile, device);
            stage_json(w, &own, false, formatted("analyze/communication_device_%d.json", device->id));
            analysis_free(&own);
        }
}

static void stage_database(struct writing *w, const struct analysis *analysis, struct analysis_choice choice,
                           const char *root)
{
    struct catalog catalog = {.profile = w->profile, .without_string_ids = true};
    /* An earlier run's tables for the other rule must outlast this one. */
    char *earlier = formatted("%s/analyze/communication_analyzer.db", root);
    bool both = access(earlier, F_OK) == 0;
    free(earlier);
    if (choice.times || both)
        add_time_tables(&catalog, analysis);
    if (choice.matrix || both)
        add_matrix_table(&catalog, analysis);
    char *scratch = staging_scratch(&w->staging);
    uint64_t rows = 0;
    if (!w->failure)
        w->failure = write_database(&catalog, scratch, &rows);
    keep(w, scratch, formatted("analyze/communication_analyzer.db"));
    catalog_free(&catalog);
}

char *write_analysis(const struct profile *profile, const struct analysis *analysis,
                     struct analysis_choice choice, const char *root, file_names *written)
{
    struct writing w = {profile, .written = written};
    fail(&w, staging_open(&w.staging, root, "analyze"));
    if (!w.failure) {
        stage_database(&w, analysis, choice, root);
        if (choice.json && choice.matrix)
            stage_json(&w, analysis, true, formatted("analyze/communication_matrix.json"));
        if (choice.json && choice.times) {
            stage_json(&w, analysis, false, formatted("analyze/communication.json"));
            stage_devices(&w);
        }
    }
    if (!w.failure)
        fail(&w, staging_publish(&w.staging));
    staging_close(&w.staging);
    return w.failure;
}
