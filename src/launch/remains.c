#include "launch/remains.h"

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"
#include "collect/clock.h"
#include "collect/files.h"
#include "collect/host_streams.h"
#include "collect/metadata.h"
#include "collect/names_file.h"
#include "format/profiler_abi.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <sys/stat.h>
#include <unistd.h>

#define SLICE ".slice_"

/* How long rings wait for an export; and for a capture that is not where it was made to come back. */
enum { FINISH_AFTER_SECONDS = 3600, REMOVE_AFTER_SECONDS = 7 * 24 * 3600 };

struct slice_file {
    char path[PATH_MAX], done[PATH_MAX];
    struct text stream;
    uint64_t number;
};

typedef bool slice_step(const struct slice_file *slice, const struct host_state *state);

static bool each_slice(const char *data, slice_step *step, const struct host_state *state)
{
    struct dirent **entries = NULL;
    int count = scandir(data, &entries, NULL, NULL);
    bool succeeded = count >= 0 || errno == ENOENT;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name, *mark = strstr(name, SLICE);
        struct slice_file slice = {.stream = {name, mark ? (size_t)(mark - name) : 0}};
        if (succeeded && mark && parse_unsigned(text_of(mark + strlen(SLICE)), &slice.number))
            succeeded = format_path(slice.path, "%s/%s", data, name) &&
                        format_path(slice.done, "%s.done", slice.path) && step(&slice, state);
        free(entries[i]);
    }
    free(entries);
    return succeeded;
}

static bool cut_file(const char *path, uint64_t size)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return false;
    if (!S_ISLNK(status.st_mode))
        return (uint64_t)status.st_size <= size || truncate(path, (off_t)size) == 0;
    bytes content = {0};
    struct draft draft;
    errno = -read_file(path, SIZE_MAX / 2, &content);
    bool is_cut = !errno && draft_open(&draft);
    if (is_cut) {
        fwrite(content.items, 1, MIN(content.count, size), draft.out);
        is_cut = draft_publish(&draft, path);
    }
    vec_free(&content);
    return is_cut;
}

/* What was written after the checkpoint is still in the rings, and will be written again. */
static bool cut_back(const struct slice_file *slice, const struct host_state *state)
{
    const struct host_position *position = host_state_find(state, slice->stream.data, slice->stream.size);
    if (!position || slice->number < position->slice)
        return true;
    if (slice->number == position->slice && position->size)
        return cut_file(slice->path, position->size) && mark_done(slice->path, position->size, true);
    return (unlink(slice->done) == 0 || errno == ENOENT) && unlink(slice->path) == 0;
}

static bool close_slice(const struct slice_file *slice, const struct host_state *state)
{
    (void)state;
    struct stat status;
    if (access(slice->done, F_OK) == 0 || stat(slice->path, &status) != 0)
        return true;
    return status.st_size ? mark_done(slice->path, (size_t)status.st_size, true) : unlink(slice->path) == 0;
}

static bool close_parts(const char *capture, uint64_t alive_ns)
{
    uint64_t now = clock_ns(CLOCK_REALTIME), latest = alive_ns + NS_PER_SECOND;
    for (uint32_t id = 0; id <= DEVICE_LIMIT; id++) {
        char data[PATH_MAX];
        if (!(id == DEVICE_LIMIT ? format_path(data, "%s/host/data", capture)
                                 : format_path(data, "%s/device_%u/data", capture, id)))
            return false;
        if (access(data, F_OK) == 0 &&
            !(each_slice(data, close_slice, NULL) &&
              metadata_ended(&(struct capture_part){.capture = capture, .device = id},
                             now > latest ? now - latest : 0)))
            return false;
    }
    return true;
}

static bool write_host_records(const struct ring_remains *remains, const char *capture, struct ledger *ledger)
{
    const struct ring_pool *pool = remains->pool;
    const struct host_state *state = ring_saved_state(pool);
    char data[PATH_MAX];
    if (!format_path(data, "%s/host/data", capture) || !each_slice(data, cut_back, state))
        return false;
    if (!names_file_load(remains->names_path) || pool->names_are_broken)
        ledger_note(ledger, "the last names were not saved, so the last records may lack theirs");
    struct host_streams *streams = host_streams_resume(data, ledger, state);
    if (!streams)
        return false;
    if (!ring_read_leftovers(pool, host_streams_add_leftover, streams))
        ledger_note(ledger, "%s was damaged, so some of the last host records are lost", remains->path);
    host_streams_flush(streams);
    host_streams_close(streams);
    for (int kind = 0; kind < RECORD_KINDS; kind++)
        ledger_drop(ledger, record_kind_names[kind], RING_FULL_CAUSE, pool->dropped[kind]);
    ledger_note(ledger, "the process ended abruptly, and its last host records were recovered");
    return true;
}

static bool has_note(const json_t *ledger, const json_t *note)
{
    size_t i = 0;
    const json_t *other = NULL;
    json_array_foreach (json_object_get(ledger, "notes"), i, other)
        if (json_equal(other, note))
            return true;
    return false;
}

static bool merge_ledger(json_t *saved, const struct ledger *ledger, const char *path)
{
    struct draft draft;
    if (!draft_open(&draft))
        return false;
    ledger_print(draft.out, ledger);
    json_t *new = fclose(draft.out) == 0 ? json_loads(draft.text, 0, NULL) : NULL;
    free(draft.text);

    /* The rings' own counts are totals, of which the file has a part. */
    json_t *drops = json_object_get(saved, "dropped"), *full = json_string(RING_FULL_CAUSE), *note = NULL;
    for (size_t i = json_array_size(drops); i--;)
        if (json_equal(json_object_get(json_array_get(drops, i), "cause"), full))
            json_array_remove(drops, i);
    json_array_extend(drops, json_object_get(new, "dropped"));
    size_t i = 0;
    json_array_foreach (json_object_get(new, "notes"), i, note)
        if (!has_note(saved, note))
            json_array_append(json_object_get(saved, "notes"), note);
    json_object_set_new(saved, "ended_abruptly", json_true());
    bool merged = new &&draft_open(&draft);
    if (merged) {
        json_dumpf(saved, draft.out, JSON_COMPACT);
        merged = draft_publish(&draft, path);
    }
    json_decref(full);
    json_decref(new);
    return merged;
}

bool remains_finish(const struct ring_remains *remains, const char *capture)
{
    char path[PATH_MAX];
    if (!format_path(path, "%s/" LEDGER_FILE, capture))
        return false;
    json_t *saved = json_load_file(path, 0, NULL);
    /* The ledger is written last, so it tells whether all this has been done. */
    bool finished = json_is_true(json_object_get(saved, "ended_abruptly"));
    const struct host_state *state = ring_saved_state(remains->pool);
    json_t *newer = json_loadb(state->ledger, strnlen(state->ledger, sizeof state->ledger), 0, NULL);
    if (newer || !saved) {
        json_decref(saved);
        saved = newer ? newer : json_pack("{sis[]s[]}", "version", 1, "dropped", "notes");
    }
    struct ledger *ledger = ledger_new(capture, false);
    finished =
        finished || (ledger && write_host_records(remains, capture, ledger) &&
                     close_parts(capture, remains->pool->alive_ns) && merge_ledger(saved, ledger, path));
    int cause = errno;
    ledger_free(ledger);
    json_decref(saved);
    errno = cause;
    return finished;
}

enum ring_owner remains_reap(const char *capture)
{
    struct ring_remains remains;
    enum ring_owner owner = ring_remains_find(&remains, capture, geteuid(), true);
    if (owner != RING_OWNER_DIED)
        return owner;
    bool finished = remains.pool && remains_finish(&remains, capture);
    if (remains.pool && !finished)
        fprintf(stderr, "msprof: cannot add the last records to %s: %m. An export reads them from %s\n",
                capture, remains.path);
    /* A process that died while making its rings had put nothing in them. */
    ring_remains_close(&remains, finished || remains.is_blank);
    return owner;
}

static void sweep(const char *path)
{
    struct ring_remains remains;
    if (ring_remains_open(&remains, path, geteuid(), true) != RING_OWNER_DIED)
        return;
    int64_t age = time(NULL) - remains.last_alive;
    char capture[PATH_MAX], ledger[PATH_MAX];
    bool finished = age > FINISH_AFTER_SECONDS && remains.pool &&
                    format_path(capture, "%.*s", PATH_MAX, remains.pool->capture) &&
                    format_path(ledger, "%s/" LEDGER_FILE, capture) && access(ledger, F_OK) == 0 &&
                    remains_finish(&remains, capture);
    if (finished)
        printf("msprof: added the last records of a killed run to %s\n", capture);
    ring_remains_close(&remains, finished || age > REMOVE_AFTER_SECONDS);
}

void remains_sweep(void)
{
    ring_files_each(sweep);
}
