#include "launch/launch.h"

#include "collect/files.h"
#include "collect/ledger.h"
#include "collect/ring_file.h"

#include <dirent.h>
#include <jansson.h>
#include <stdlib.h>
#include <time.h>

enum { LOOK_INTERVAL_NS = 10 * 1000 * 1000, LOOK_LIMIT = 300 };

static void add_drops(json_t *ledger, const uint64_t counts[RECORD_KINDS], const char *cause)
{
    for (int kind = 0; kind < RECORD_KINDS; kind++)
        if (counts[kind])
            json_array_append_new(json_object_get(ledger, "dropped"),
                                  json_pack("{sssssI}", "stream", record_kind_names[kind], "cause", cause,
                                            "records", (json_int_t)counts[kind]));
}

/* The collector died with its process, so its ledger is completed here. */
static void record_death(const char *capture, const struct ring_leftovers *leftovers)
{
    char path[PATH_MAX];
    json_t *ledger = format_path(path, "%s/" LEDGER_FILE, capture) ? json_load_file(path, 0, NULL) : NULL;
    add_drops(ledger, leftovers->dropped, RING_FULL_CAUSE);
    add_drops(ledger, leftovers->unsaved, "the process ended before they were written");
    json_array_append_new(
        json_object_get(ledger, "notes"),
        json_string("The process ended abruptly, so what the device and its driver still held is "
                    "lost, and the last tasks may lack times or metrics."));
    struct draft draft;
    bool saved = ledger && draft_open(&draft);
    if (saved) {
        json_dumpf(ledger, draft.out, JSON_COMPACT);
        saved = draft_publish(&draft, path);
    }
    if (!saved)
        fprintf(stderr, "msprof: the last records of %s are lost, and %s cannot be updated to say so\n",
                capture, LEDGER_FILE);
    json_decref(ledger);
}

/* A wrapper such as `timeout` may end before the child that it has just killed. `looks` is shared by all
 * captures of the run. */
static enum ring_owner reap_patiently(const char *capture, struct ring_leftovers *leftovers, int *looks)
{
    enum ring_owner owner = ring_file_reap(capture, leftovers);
    for (; owner == RING_OWNER_RUNNING && *looks > 0; --*looks) {
        nanosleep(&(struct timespec){.tv_nsec = LOOK_INTERVAL_NS}, NULL);
        owner = ring_file_reap(capture, leftovers);
    }
    return owner;
}

static bool is_of_run(const char *name, const char *run_tag)
{
    size_t length = strlen(name);
    return strncmp(name, "PROF_", 5) == 0 && length > RUN_TAG_LENGTH &&
           strcmp(name + length - RUN_TAG_LENGTH, run_tag) == 0;
}

size_t launch_each_capture(const struct launcher *launch, void (*visit)(const char *capture, void *context),
                           void *context)
{
    struct dirent **entries = NULL;
    int count = scandir(launch->output, &entries, NULL, alphasort);
    if (count < 0)
        fprintf(stderr, "msprof: cannot look for captures in %s: %m\n", launch->output);
    size_t found = 0;
    int looks = LOOK_LIMIT;
    for (int i = 0; i < count; i++) {
        char capture[PATH_MAX];
        if (is_of_run(entries[i]->d_name, launch->run_tag) &&
            format_path(capture, "%s/%s", launch->output, entries[i]->d_name)) {
            found++;
            struct ring_leftovers leftovers;
            enum ring_owner owner = reap_patiently(capture, &leftovers, &looks);
            if (owner == RING_OWNER_DIED)
                record_death(capture, &leftovers);
            if (owner == RING_OWNER_RUNNING)
                fprintf(stderr,
                        "msprof: a child of the application still runs. When it ends, run\n"
                        "  msprof --export=on --output=\"%s\"\n",
                        capture);
            else
                visit(capture, context);
        }
        free(entries[i]);
    }
    free(entries);
    return found;
}
