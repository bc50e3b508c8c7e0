#include "launch/launch.h"

#include "base/vec.h"
#include "collect/files.h"
#include "collect/storage.h"
#include "launch/remains.h"

#include <dirent.h>
#include <stdlib.h>
#include <time.h>

enum { LOOK_INTERVAL_NS = 10 * 1000 * 1000, LOOK_LIMIT = 300 };

/* A wrapper such as `timeout` may end before the child that it has just killed. `looks` is shared by all
 * captures of the run. */
static enum ring_owner reap_patiently(const char *capture, int *looks)
{
    enum ring_owner owner = remains_reap(capture);
    for (; owner == RING_OWNER_RUNNING && *looks > 0; --*looks) {
        nanosleep(&(struct timespec){.tv_nsec = LOOK_INTERVAL_NS}, NULL);
        owner = remains_reap(capture);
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
    VEC(char *) ended = {0};
    int looks = LOOK_LIMIT;
    for (int i = 0; i < count; i++) {
        char capture[PATH_MAX];
        if (is_of_run(entries[i]->d_name, launch->run_tag) &&
            format_path(capture, "%s/%s", launch->output, entries[i]->d_name)) {
            found++;
            if (reap_patiently(capture, &looks) == RING_OWNER_RUNNING)
                fprintf(stderr,
                        "msprof: a child of the application still runs. When it ends, run\n"
                        "  msprof --export=on --output=\"%s\"\n",
                        capture);
            else
                vec_push(&ended, formatted("%s", capture));
        }
        free(entries[i]);
    }
    if (launch->storage_limit_mb && ended.count == found)
        storage_settle(launch->output, launch->run_tag, launch->storage_limit_mb);
    vec_each (capture, &ended) {
        visit(*capture, context);
        free(*capture);
    }
    vec_free(&ended);
    free(entries);
    remains_sweep();
    return found;
}
