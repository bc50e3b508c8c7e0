#include "launch/launch.h"

#include "collect/driver.h"
#include "collect/files.h"
#include "collect/host/calls.h"
#include "collect/output.h"
#include "format/agent_abi.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COLLECTOR "libcairn_collector.so"
#define COLLECTOR_ALIAS "libprofapi.so"

/* Below the directory that holds bin/msprof: where an installation has them, and where a build does. */
static const char *const collector_places[] = {"lib/cairn/collect", NULL};
static const char *const simulator_places[] = {"lib/cairn/sim/lib64", "sim/lib64", NULL};

static bool find_own(char directory[PATH_MAX], const char *const *places, const char *library)
{
    char prefix[PATH_MAX];
    if (!realpath("/proc/self/exe", prefix)) {
        fprintf(stderr, "msprof: cannot find where msprof is installed: /proc/self/exe: %m\n");
        return false;
    }
    *strrchr(prefix, '/') = '\0';
    /* On an Ascend RC board the program is /var/msprof, and its libraries are in /var/lib. */
    if (strcmp(basename(prefix), "bin") == 0)
        *strrchr(prefix, '/') = '\0';
    if (strpbrk(prefix, ":;")) {
        fprintf(stderr, "msprof: libraries cannot be loaded from a path with ':' or ';' in it; move %s\n",
                prefix);
        return false;
    }
    for (const char *const *place = places; *place; place++) {
        char path[PATH_MAX];
        if (format_path(directory, "%s/%s", prefix, *place) &&
            format_path(path, "%s/%s", directory, library) && access(path, R_OK) == 0)
            return true;
    }
    fprintf(stderr, "msprof: %s/%s/%s is missing; build or install Cairn in full\n", prefix, *places,
            library);
    return false;
}

static bool set_variable(const char *name, const char *value)
{
    if (value && setenv(name, value, 1) == 0)
        return true;
    fprintf(stderr, "msprof: cannot set %s: %m\n", name);
    return false;
}

static bool prepend(const char *name, const char *value)
{
    const char *old = getenv(name);
    char *joined = NULL;
    if (asprintf(&joined, "%s%s%s", value, old && *old ? ":" : "", old ? old : "") < 0)
        joined = NULL;
    bool set = set_variable(name, joined);
    free(joined);
    return set;
}

static bool has_card(void)
{
    if (driver_devices())
        return true;
    fprintf(stderr,
            "msprof: no Ascend card found (%s).\n"
            "To run on a simulated device, add --simulate.\n",
            driver_get() ? "the driver lists no device" : driver_fault());
    return false;
}

/* This process's search path was fixed at its start, but a loaded library is what its name stands for. */
static bool load_from(const char *directory, const char *library)
{
    char path[PATH_MAX];
    if (!format_path(path, "%s/%s", directory, library) || !dlopen(path, RTLD_LAZY | RTLD_LOCAL)) {
        fprintf(stderr, "msprof: cannot load the simulator's %s from %s; build or install Cairn in full\n",
                library, directory);
        return false;
    }
    return true;
}

static bool use_simulator(const char *chip)
{
    char directory[PATH_MAX];
    return find_own(directory, simulator_places, DRIVER_LIBRARY) && set_variable("CAIRN_SIM_CHIP", chip) &&
           prepend("LD_LIBRARY_PATH", directory) && load_from(directory, DRIVER_LIBRARY) &&
           load_from(directory, AGENT_LIBRARY);
}

bool launch_find_card(const struct settings *settings, const char *simulate)
{
    return (!simulate || use_simulator(simulate)) &&
           (!(settings->has_application || settings->devices) || has_card());
}

bool launch_can_collect(const struct settings *settings, struct refusal *refusal)
{
    uint64_t present = driver_devices(), absent = settings->devices & ~present;
    if (absent && settings->devices != ALL_DEVICES)
        return settings_refuse(refusal, "--sys-devices names device %d, but the devices are 0 to %d",
                               __builtin_ctzll(absent), __builtin_popcountll(present) - 1);
    pid_t watched = (pid_t)settings->values[HOST_SYS_PID];
    if (watched && kill(watched, 0) != 0 && errno == ESRCH)
        return settings_refuse(refusal, "--host-sys-pid=%d is not valid; there is no such process", watched);
    if (settings->values[HOST_SYS] & HOST_OSRT && !calls_can_trace(settings_watched(settings), refusal))
        return false;
    struct settings fitted = *settings;
    return settings_fit(&fitted, driver_chip(0), refusal);
}

static bool preload_collector(void)
{
    char directory[PATH_MAX];
    if (!find_own(directory, collector_places, COLLECTOR_ALIAS))
        return false;
    /* AddressSanitizer refuses to start behind any preload. Ours replaces nothing that it intercepts. */
    if (!prepend("ASAN_OPTIONS", "verify_asan_link_order=0"))
        return false;
    /* LD_PRELOAD splits at spaces; the search path does not. */
    if (strchr(directory, ' '))
        return prepend("LD_LIBRARY_PATH", directory) && prepend("LD_PRELOAD", COLLECTOR ":" COLLECTOR_ALIAS);
    char both[2 * PATH_MAX + sizeof COLLECTOR + sizeof COLLECTOR_ALIAS + 1];
    snprintf(both, sizeof both, "%s/" COLLECTOR ":%s/" COLLECTOR_ALIAS, directory, directory);
    return prepend("LD_PRELOAD", both);
}

/* ACL and torch_npu take this variable as the sign that msprof is in charge. */
static bool announce(const struct launcher *launch)
{
    struct draft draft;
    if (draft_open(&draft)) {
        fputc('{', draft.out);
        print_json_member(draft.out, "result_dir", launch->output);
        fprintf(draft.out, "\"msprofBinPid\":%d}", getpid());
        fclose(draft.out);
    }
    bool set = set_variable("PROFILER_SAMPLECONFIG", draft.text);
    free(draft.text);
    return set;
}

static bool hand_over(const struct settings *settings)
{
    struct draft draft;
    if (draft_open(&draft)) {
        settings_print_switches(draft.out, settings);
        fclose(draft.out);
    }
    bool set = set_variable(SWITCHES_VARIABLE, draft.text);
    free(draft.text);
    return set;
}

bool launch_make_output(const char *output, char absolute[PATH_MAX])
{
    struct refusal refusal;
    if (output_make(output, absolute, &refusal))
        return true;
    fprintf(stderr, "msprof: %s. Choose another place with --output.\n", refusal.text);
    return false;
}

bool launch_prepare(struct launcher *launch, const char *output, const struct settings *settings)
{
    launch->storage_limit_mb = settings->values[STORAGE_LIMIT];
    if (settings->has_application && !preload_collector())
        return false;
    if (!launch_make_output(output, launch->output))
        return false;
    settings_new_run_tag(launch->run_tag);
    return set_variable(OUTPUT_VARIABLE, launch->output) && set_variable(RUN_VARIABLE, launch->run_tag) &&
           hand_over(settings) && announce(launch);
}
