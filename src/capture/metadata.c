/* The small files beside data/: what was collected, on what, and how the clocks relate. */
#include "base/file.h"
#include "base/number.h"
#include "base/utf8.h"
#include "capture/internal.h"
#include "capture/json_input.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <unistd.h>

enum { METADATA_LIMIT = 16 << 20 };

/* Clock readings stay below this, so that sums of them fit. */
#define CLOCK_LIMIT ((int64_t)1 << 61)

const char *meta_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

int64_t meta_integer(const json_t *object, const char *key, int64_t otherwise)
{
    const json_t *member = json_object_get(object, key);
    if (json_is_number(member))
        return fabs(json_number_value(member)) < 0x1p63 ? (int64_t)json_number_value(member) : otherwise;
    const char *text = meta_text(object, key);
    char *end = NULL;
    int64_t value = strtoll(text, &end, 10);
    return end != text && !*end ? value : otherwise;
}

double meta_real(const json_t *object, const char *key, double otherwise)
{
    const json_t *member = json_object_get(object, key);
    if (json_is_number(member))
        return json_number_value(member);
    const char *text = meta_text(object, key);
    char *end = NULL;
    double value = strtod(text, &end);
    return end != text && !*end ? value : otherwise;
}

const json_t *side_device_info(const struct side *side)
{
    return json_array_get(json_object_get(side->info, "DeviceInfo"), 0);
}

/* The start logs are "key: value" lines, under a heading. */
static json_t *parse_log(struct text text)
{
    json_t *object = json_object();
    enum { MOST_KEYS = 1000 }; /* Real ones have five. */
    for (size_t lines = 0; text.size && lines < MOST_KEYS; lines++) {
        struct text value = text_line(&text), key = text_cut(&value, ':');
        char *name = formatted("%.*s", (int)key.size, key.data);
        while (value.size && isblank((unsigned char)value.data[value.size - 1]))
            value.size--;
        if (value.size && !json_object_get(object, name))
            json_object_set_new(object, name, json_stringn(value.data, value.size));
        free(name);
    }
    return object;
}

struct metadata_file {
    const char *name;
    bool numbered;      /* A device's ends in its number. */
    bool shared;        /* A device may use another side's. The host always may. */
    const char *needed; /* A member without which it is of no use. */
};

static const struct metadata_file info_file = {"info.json", true, false, "platform_version"},
                                  sample_file = {"sample.json", false, true, NULL},
                                  start_file = {"start_info", true, true, "collectionTimeBegin"},
                                  end_file = {"end_info", true, true, "collectionTimeEnd"},
                                  host_clock_file = {"host_start.log", true, false, "clock_monotonic_raw"},
                                  device_clock_file = {"dev_start.log", true, false, "cntvct"},
                                  aged_file = {"cairn_aged.json", false, false, "until_ns"},
                                  own_file = {"cairn_info.json", false, false, NULL};

static const char *file_name(struct capture *capture, const struct side *side,
                             const struct metadata_file *file)
{
    if (file->numbered && side->device != HOST_SIDE)
        return arena_text(&capture->arena, "%s/%s.%d", side->name, file->name, side->device);
    return arena_text(&capture->arena, "%s/%s", side->name, file->name);
}

/* Null, with the cause in `*cause`, if the file is of no use. */
static json_t *load(struct capture *capture, const struct side *side, const struct metadata_file *file,
                    const char **cause)
{
    const char *name = file_name(capture, side, file);
    const char *path = arena_text(&capture->arena, "%s/%s", capture->path, name);
    bytes content = {0};
    int error = read_file(path, METADATA_LIMIT, &content);
    bytes valid = {0}; /* Paths in sample.json are in the user's own encoding. */
    vec_reserve(&valid, 0);
    append_utf8(&valid, text_without_bom((struct text){content.items, content.count}));
    struct text text = {valid.items, valid.count};
    /* Switch masks are bare numbers above 2^63. Clock readings, which need every digit, are strings. */
    json_error_t syntax = {0};
    json_t *object = NULL;
    bool is_log = text_ends(text_of(file->name), ".log");
    /* A log that is cut within a number still parses, and would shift every time. */
    bool is_cut = !error && is_log && !text_ends(text, "\n") &&
                  content.count + strlen("\n") <
                      declared_size(capture->path, arena_text(&capture->arena, "%s.done", name));
    if (!error)
        object = is_log ? parse_log(text) : json_load_bounded(text, JSON_DECODE_INT_AS_REAL, &syntax);
    vec_free(&content);
    vec_free(&valid);
    if (error == -ENOENT)
        *cause = "is missing";
    else if (error)
        *cause = arena_text(&capture->arena, "cannot be read: %s", strerror(-error));
    else if (is_cut)
        *cause = "is cut short";
    else if (!json_is_object(object))
        *cause = arena_text(&capture->arena, "is not a JSON object: %s", syntax.text);
    else if (file->needed && meta_integer(object, file->needed, -1) < 0)
        *cause = arena_text(&capture->arena, "has no %s", file->needed);
    else
        return object;
    json_decref(object);
    return NULL;
}

struct loading {
    struct capture *capture;
    struct side *side;
    struct findings *findings;
    bool quiet; /* A side that was never there has lost nothing. */
};

/* The side's own file, else the same file of another side where that says the same. */
static json_t *load_or_borrow(const struct loading *l, const struct metadata_file *file, const char *effect)
{
    const char *cause = NULL, *ignored = NULL;
    json_t *object = load(l->capture, l->side, file, &cause);
    if (object)
        return object;
    if (file->shared)
        object = load(l->capture, &l->capture->host, file, &ignored);
    vec_each (other, &l->capture->devices)
        if (!object && (file->shared || l->side->device == HOST_SIDE))
            object = load(l->capture, other, file, &ignored);
    const char *name = file_name(l->capture, l->side, file);
    if (!l->quiet)
        add_loss(l->findings, name, UNKNOWN_COUNT,
                 object ? "another directory's copy is used instead" : effect, "%s", cause);
    return object;
}

static bool read_clock(const json_t *object, const char *key, int64_t limit, int64_t *value)
{
    *value = meta_integer(object, key, 0);
    return *value >= 0 && *value < limit;
}

static const char *set_clocks(struct side *side, const json_t *start, const json_t *host_log,
                              const json_t *device_log)
{
    int64_t begin_us = 0, begin_monotonic = 0, anchor = 0, lag = 0, device_monotonic = 0;
    const json_t *cpu = json_array_get(json_object_get(side->info, "CPU"), 0);
    double host_mhz = meta_real(cpu, "Frequency", 1000);
    if (!clock_set_rate(&side->host_clock, host_mhz))
        return "info.json has an impossible CPU frequency";
    if (!read_clock(start, "collectionTimeBegin", 2 * CLOCK_LIMIT / 1000, &begin_us) ||
        !read_clock(start, "clockMonotonicRaw", CLOCK_LIMIT / 2, &begin_monotonic) ||
        !read_clock(host_log, "clock_monotonic_raw", CLOCK_LIMIT / 2, &anchor) ||
        !read_clock(host_log, "cntvct_diff", (int64_t)side->host_clock.reach, &lag) ||
        !read_clock(device_log, "clock_monotonic_raw", CLOCK_LIMIT / 2, &device_monotonic))
        return "its start_info or start logs hold an impossible time";
    if (meta_integer(start, "clockMonotonicRaw", -1) < 0)
        return "start_info has no clockMonotonicRaw";
    if (host_mhz != 1000 && meta_integer(host_log, "cntvct", -1) < 0)
        return "host_start.log has no cntvct";
    side->begin = begin_us * 1000;
    int64_t offset = side->begin - begin_monotonic;
    side->host_clock.anchor_ns = anchor + clock_span(&side->host_clock, lag) + offset;
    /* Without a counter, the host's records hold the monotonic clock itself. */
    side->host_clock.anchor_count =
        host_mhz == 1000 ? side->host_clock.anchor_ns - offset : meta_integer(host_log, "cntvct", 0);
    side->clock = side->host_clock;
    side->monotonic_origin = side->epoch_offset = offset;
    if (side->device == HOST_SIDE)
        return NULL;
    side->monotonic_origin = side->clock.anchor_ns - device_monotonic;
    side->clock.anchor_count = meta_integer(device_log, "cntvct", 0);
    if (!clock_set_rate(&side->clock, meta_real(side_device_info(side), "hwts_frequency", 0)))
        return "info.json has no usable hwts_frequency";
    return NULL;
}

static void read_side(struct capture *capture, struct side *side, struct findings *findings)
{
    struct loading l = {capture, side, findings, .quiet = access(side->path, F_OK) != 0};
    const char *fatal_effect = "the records of its directory cannot be read";
    side->info = load_or_borrow(&l, &info_file, fatal_effect);
    side->sample = load_or_borrow(&l, &sample_file, "counters cannot be named, so there are no metrics");
    json_t *start = load_or_borrow(&l, &start_file, fatal_effect);
    json_t *host_log = load_or_borrow(&l, &host_clock_file, fatal_effect);
    json_t *device_log =
        side->device == HOST_SIDE ? json_object() : load_or_borrow(&l, &device_clock_file, fatal_effect);
    json_t *end =
        load_or_borrow(&l, &end_file, "collection did not stop in order, so its last records may be missing");

    int64_t platform = meta_integer(side->info, "platform_version", -1);
    side->chip = platform <= INT32_MAX ? chip_find((int)platform) : NULL;
    if (!side->info || !start || !host_log || !device_log)
        side->fault = "its metadata is missing or damaged";
    else
        side->fault = set_clocks(side, start, host_log, device_log);
    if (!side->fault && !side->chip && side->device != HOST_SIDE)
        side->fault =
            arena_text(&capture->arena, "its chip, platform_version %lld, is unknown to this release",
                       (long long)platform);
    if (side->fault && side_bytes(side, NULL))
        add_loss(findings, side->name, UNKNOWN_COUNT, "none of its records are exported",
                 "cannot be used: %s; it holds %llu bytes", side->fault,
                 (unsigned long long)side_bytes(side, NULL));
    int64_t end_us = 0;
    if (read_clock(end, "collectionTimeEnd", 2 * CLOCK_LIMIT / 1000, &end_us))
        side->end = end_us * 1000;
    json_decref(start);
    json_decref(host_log);
    json_decref(device_log);
    json_decref(end);
}

/* What our collector adds: see docs/collector.md. */
static void read_own_file(struct capture *capture, struct findings *findings)
{
    const char *cause = NULL;
    json_t *own = load(capture, &capture->host, &own_file, &cause), *entry = NULL;
    if (!own && strcmp(cause, "is missing") != 0)
        add_loss(findings, file_name(capture, &capture->host, &own_file), UNKNOWN_COUNT,
                 "records that the collector dropped are not reported", "%s", cause);
    capture->simulated = json_is_true(json_object_get(own, "simulated"));
    if (json_is_true(json_object_get(own, "ended_abruptly")))
        vec_each (side, &capture->devices)
            add_loss(findings, side->name, UNKNOWN_COUNT, "the last tasks may lack times or metrics",
                     "lacks what the device still held when the process ended");
    size_t i = 0;
    json_array_foreach (json_object_get(own, "dropped"), i, entry)
        add_loss(findings, arena_text(&capture->arena, "*/data/*%s*", meta_text(entry, "stream")),
                 meta_integer(entry, "records", -1), "they are not in the capture",
                 "lacks records that the collector dropped: %s", meta_text(entry, "cause"));
    json_array_foreach (json_object_get(own, "notes"), i, entry)
        if (json_is_string(entry))
            add_note(findings, "%s", json_string_value(entry));
    json_decref(own);
}

/* Without a usable file, the readers report the slices as missing. */
static void read_ageing(struct capture *capture, struct findings *findings)
{
    const char *cause = NULL;
    json_t *aged = load(capture, &capture->host, &aged_file, &cause);
    int64_t until = 0;
    if (aged && read_clock(aged, "until_ns", 2 * CLOCK_LIMIT, &until) && until > capture->host.begin) {
        capture->host.aged_until = until;
        vec_each (side, &capture->devices)
            side->aged_until = until;
        add_note(
            findings,
            "Ageing deleted the first %.3f s of this capture (%.0f MB in %.0f slices) %s. Tasks launched "
            "before then are in no report. To keep more, give it more room (--storage-limit, --output).",
            (double)(until - capture->host.begin) / 1e9, meta_real(aged, "bytes", 0) / (1 << 20),
            meta_real(aged, "slices", 0),
            json_is_true(json_object_get(aged, "disk_was_full")) ? "because the disk was nearly full"
                                                                 : "to stay within the storage limit");
    }
    json_decref(aged);
}

void read_metadata(struct capture *capture, struct findings *findings)
{
    read_side(capture, &capture->host, findings);
    vec_each (side, &capture->devices)
        read_side(capture, side, findings);
    read_own_file(capture, findings);
    read_ageing(capture, findings);
}

bool side_lacks_task_times(const struct side *side)
{
    return strcmp(meta_text(side->sample, "taskTime"), "off") == 0;
}
