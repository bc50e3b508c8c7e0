#include "collect/ways.h"

#include "collect/files.h"
#include "collect/options.h"
#include "collect/output.h"
#include "format/control_abi.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#define VENDOR_VARIABLE "PROFILER_SAMPLECONFIG"
#define OPTIONS_VARIABLE "PROFILING_OPTIONS"

typedef bool options_reader(struct options *options, const char *text, size_t size, struct refusal *refusal);

static const char *asker; /* Set once settings have been read, usable or not. */
static struct options asked;
static char directory[PATH_MAX];

static const char *variable(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

static bool is_profiling_mode(void)
{
    const char *mode = variable("PROFILING_MODE");
    return mode && strcasecmp(mode, "true") == 0;
}

bool ways_launcher(void)
{
    return variable(OUTPUT_VARIABLE) || variable(VENDOR_VARIABLE);
}

const char *ways_in_charge(void)
{
    if (ways_launcher())
        return "msprof";
    if (asker)
        return asked.is_on ? asker : NULL;
    return is_profiling_mode() ? "PROFILING_MODE" : NULL;
}

/* As the vendor's: below ASCEND_WORK_PATH, or beside the program. An interpreter's directory is not the
 * user's. */
static bool use_usual_output(struct refusal *refusal)
{
    char path[PATH_MAX];
    const char *work = variable("ASCEND_WORK_PATH");
    if (work && format_path(path, "%s/profiling_data", work) && output_make(path, directory, refusal))
        return true;
    char *name = realpath("/proc/self/exe", path) ? strrchr(path, '/') : NULL;
    if (name && !output_is_interpreter(name + 1)) {
        name[1] = '\0';
        if (output_make(path, directory, refusal))
            return true;
    }
    return output_make(".", directory, refusal);
}

/* The directory is settled at once, since the application may change its own. */
static bool choose_output(const char *name, struct refusal *refusal)
{
    if (!*asked.output)
        return use_usual_output(refusal);
    if (output_make(asked.output, directory, refusal))
        return true;
    struct refusal cause = *refusal;
    if (!use_usual_output(refusal))
        return false;
    fprintf(stderr, "msprof: %s: %s. Captures go to %s instead.\n", name, cause.text, directory);
    return true;
}

static bool read_options(const char *name, options_reader *read, const char *text, size_t size)
{
    struct refusal refusal;
    if (!read(&asked, text, size, &refusal) || !output_check(asked.output, &refusal)) {
        fprintf(stderr, "msprof: nothing is profiled: %s: %s\n", name, refusal.text);
        asked.is_on = false;
        return false;
    }
    if (asked.is_on && !choose_output(name, &refusal)) {
        fprintf(stderr, "msprof: the application runs unprofiled: %s\n", refusal.text);
        asked.is_on = false;
    }
    settings_new_run_tag(asked.settings.run_tag);
    return true;
}

bool ways_offer(uint32_t source, const void *data, size_t size)
{
    const struct graph_engine_options *engine = data;
    bool is_json = source == INIT_ACL_JSON;
    if (ways_launcher() || asked.is_on || (!is_json && source != INIT_GE_OPTIONS))
        return true;
    if (!data || (!is_json && size != sizeof *engine))
        return false;
    const char *name = is_json ? "acl.json" : OPTIONS_VARIABLE;
    bool is_sound =
        is_json ? read_options(name, options_from_acl_json, data, size)
                : read_options(name, options_from_graph_engine, engine->options, sizeof engine->options);
    asker = asked.is_on ? name : asker;
    return is_sound;
}

void ways_forget(void)
{
    asker = NULL;
    asked.is_on = false;
}

static void read_environment(void)
{
    const char *text = variable(VENDOR_VARIABLE);
    if (text) {
        asker = VENDOR_VARIABLE;
        read_options(asker, options_from_launcher, text, strlen(text));
    } else if (is_profiling_mode()) {
        asker = OPTIONS_VARIABLE;
        text = variable(asker) ? variable(asker) : "{\"aic_metrics\": \"\"}";
        read_options(asker, options_from_graph_engine, text, strlen(text));
    }
}

bool ways_settings(struct settings *settings)
{
    if (variable(OUTPUT_VARIABLE))
        return settings_from_environment(settings);
    if (!asker)
        read_environment();
    if (!asked.is_on)
        return false;
    *settings = asked.settings;
    settings->output = strdup(directory);
    return settings->output != NULL;
}

void ways_list_capture(const char *capture)
{
    char path[PATH_MAX];
    if (!asked.is_on || !*asked.launcher)
        return;
    int fd = format_path(path, "%s/%s_profiling_output_record", directory, asked.launcher)
                 ? open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, CAPTURE_FILE_MODE)
                 : -1;
    if (fd < 0 || dprintf(fd, "%s\n", strrchr(capture, '/') + 1) < 0)
        fprintf(stderr, "msprof: cannot write %s: %m. Export %s with --export=on.\n", path, capture);
    if (fd >= 0)
        close(fd);
}
