#include "launch/vendor.h"

#include "base/file.h"
#include "base/text.h"
#include "collect/driver.h"
#include "collect/files.h"
#include "launch/cann.h"
#include "launch/launch.h"

#include <dirent.h>
#include <jansson.h>
#include <signal.h>
#include <unistd.h>

/* Set for the vendor's msprof, in case that is a script which runs ours. */
#define HANDED_OVER_VARIABLE "CAIRN_VENDOR_MSPROF"

typedef capture_list words;

void vendor_free_list(words *list)
{
    vec_each (word, list)
        free(*word);
    vec_free(list);
}

static bool is_simulated(void)
{
    return driver_get() && driver_get()->simulated_chip;
}

bool vendor_choose(struct vendor_run *run, const char *collector)
{
    bool is_asked = collector && strcmp(collector, "vendor") == 0;
    *run->program = '\0';
    const char *handed_to = getenv(HANDED_OVER_VARIABLE);
    if (handed_to) {
        fprintf(stderr,
                "msprof: %s was taken for the vendor's msprof, but leads back to Cairn's. Source CANN's "
                "set_env.sh.\n",
                handed_to);
        return false;
    }
    /* Sampling the host alone involves nothing of CANN's. */
    if (!is_asked && (collector || !(run->settings->has_application || run->settings->devices)))
        return true;
    struct cann cann;
    cann_find(&cann);
    if (!is_asked && cann_is_known(&cann))
        return true;

    char reason[PATH_MAX + 256] = "--collector=vendor was given";
    if (!is_asked && *cann.version)
        snprintf(reason, sizeof reason, "Cairn's collector is for CANN " CANN_KNOWN_VERSIONS ", and %s is %s",
                 cann.home, cann.version);
    else if (!is_asked)
        snprintf(reason, sizeof reason, "CANN's version is unknown");
    if (cann_find_msprof(&cann, run->program)) {
        fprintf(stderr, "msprof: %s, so the vendor's %s collects. Cairn then exports.\n", reason,
                run->program);
        return true;
    }
    *run->program = '\0';
    if (is_asked || *cann.version) {
        fprintf(stderr,
                "msprof: %s, but the vendor's msprof is neither in $ASCEND_HOME_PATH/tools/profiler/bin, on "
                "PATH nor in /var.\nInstall CANN's toolkit and source its set_env.sh, or try ours with "
                "--collector=cairn.\n",
                reason);
        return false;
    }
    if (driver_devices() && !is_simulated())
        fprintf(stderr,
                "msprof: %s, and the vendor's msprof was not found. Cairn's collector, which is for "
                "CANN " CANN_KNOWN_VERSIONS ", is used.\n",
                reason);
    return true;
}

/* In their usual spelling, since the vendor knows no other letter case. */
static void add_switches(words *command, const struct settings *settings)
{
    struct settings spelt = *settings, fitted = *settings;
    struct refusal left_to_the_vendor;
    if (driver_chip(0) && settings_fit(&fitted, driver_chip(0), &left_to_the_vendor))
        memcpy(spelt.metrics, fitted.metrics, sizeof spelt.metrics);
    struct draft draft;
    if (!draft_open(&draft))
        fatal("out of memory");
    settings_print_switches(draft.out, &spelt);
    fclose(draft.out);
    for (struct text rest = text_of(draft.text); rest.size;) {
        struct text word = text_cut(&rest, ' ');
        char *flag = formatted("--%.*s", (int)word.size, word.data);
        for (char *space = flag; (space = strchr(space, INNER_SPACE));)
            *space = ' ';
        vec_push(command, flag);
    }
    free(draft.text);
}

/* It has no switch against its own export, but runs that through an interpreter of the caller's choice. On
 * a board it exports nothing, and refuses the option. */
static void add_idle_interpreter(words *command)
{
    const char *idle = access("/bin/true", X_OK) == 0 ? "/bin/true" : "/usr/bin/true";
    if (!driver_is_board())
        vec_push(command, formatted("--python-path=%s", idle));
}

/* --application is what every release takes, but the vendor splits it at each space and knows no quotes. */
static void add_application(words *command, const struct vendor_run *run)
{
    if (run->application_line && !strpbrk(run->application_line, "\"'\\\t\n"))
        vec_push(command, formatted("--application=%s", run->application_line));
    else
        for (char *const *word = run->application; *word; word++)
            vec_push(command, formatted("%s", *word));
}

static int is_capture(const struct dirent *entry)
{
    return text_starts(text_of(entry->d_name), "PROF_");
}

words vendor_list_captures(const char *output)
{
    words found = {0};
    struct dirent **entries = NULL;
    int count = scandir(output, &entries, is_capture, alphasort);
    for (int i = 0; i < count; i++) {
        vec_push(&found, formatted("%s/%s", output, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return found;
}

/* The process of the msprof that started the capture, or 0. */
static pid_t launcher_of(const char *capture)
{
    char path[PATH_MAX];
    json_t *settings =
        format_path(path, "%s/host/sample.json", capture) ? json_load_file(path, 0, NULL) : NULL;
    json_int_t id = json_integer_value(json_object_get(settings, "msprofBinPid"));
    json_decref(settings);
    return id > 0 && id <= INT_MAX ? (pid_t)id : 0;
}

static int compare_words(const void *a, const void *b)
{
    return strcoll(*(char *const *)a, *(char *const *)b);
}

/* Other runs may share the directory. Where no new capture names our child, that was a script around the
 * real program, and those of any msprof that has ended are taken. */
size_t vendor_visit_new(const char *output, const words *old, pid_t child,
                        void (*visit)(const char *capture, void *context), void *context)
{
    words all = vendor_list_captures(output);
    size_t found = 0;
    for (int is_lenient = 0; is_lenient < 2 && !found; is_lenient++)
        vec_each (capture, &all) {
            if (old->count && bsearch(capture, old->items, old->count, sizeof *capture, compare_words))
                continue;
            pid_t launcher = launcher_of(*capture);
            if (is_lenient ? !launcher || kill(launcher, 0) != 0 : launcher == child) {
                visit(*capture, context);
                found++;
            }
        }
    vendor_free_list(&all);
    return found;
}

int vendor_collect(const struct vendor_run *run, void (*visit)(const char *capture, void *context),
                   void *context)
{
    char output[PATH_MAX];
    if (!launch_make_output(run->output, output))
        return EXIT_FAILURE;
    words command = {0}, old = vendor_list_captures(output);
    vec_push(&command, formatted("%s", run->program));
    vec_push(&command, formatted("--output=%s", output));
    add_switches(&command, run->settings);
    for (char *const *word = run->own_flags; *word; word++)
        vec_push(&command, formatted("%s", *word));
    add_idle_interpreter(&command);
    add_application(&command, run);
    vec_push(&command, NULL);

    int status = EXIT_FAILURE;
    setenv(HANDED_OVER_VARIABLE, run->program, 1);
    launch_pass_on_as_interrupt(); /* Any other signal would kill it, and leave the application running. */
    if (launch_run(command.items, &status) &&
        !vendor_visit_new(output, &old, launch_last_child(), visit, context))
        fprintf(stderr, "msprof: the vendor's msprof left no capture in %s\n", output);
    vendor_free_list(&command);
    vendor_free_list(&old);
    return status;
}
