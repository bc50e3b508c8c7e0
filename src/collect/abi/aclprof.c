/* What aclprofInit, aclprofStart and their like come to. The results, and the order of the checks that give
 * them, are those of the vendor's collector. A call that fails says why on stderr. */
#include "collect/abi/aclprof.h"

#include "collect/collection.h"
#include "collect/driver.h"
#include "collect/in_code.h"
#include "collect/marks/marks.h"
#include "collect/output.h"
#include "collect/ways.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { CONFIG_TEXT_LIMIT = 256 };

static enum { OFF, INITIALIZED, WARMED_UP, STARTED } state;
static struct settings configured; /* What aclprofSetConfig has set. */
static char directory[PATH_MAX];
static uint64_t started_switches;
static bool takes_all_devices;

/* A child's starts and stops are its own. */
static void after_fork(void)
{
    state = state == OFF ? OFF : INITIALIZED;
}

__attribute__((constructor)) static void set_up(void)
{
    settings_init(&configured, true);
    pthread_atfork(NULL, NULL, after_fork);
}

bool aclprof_is_in_charge(void)
{
    return state != OFF;
}

void aclprof_forget(void)
{
    state = OFF;
    settings_init(&configured, true);
    *directory = '\0';
}

/* Ends a call that began with collection_lock(). A program may call at every step, so a reason is not
 * repeated. */
static int32_t answer(const char *function, int32_t result, const struct refusal *refusal)
{
    static struct refusal last;
    if (result && strcmp(last.text, refusal->text) != 0) {
        fprintf(stderr, "msprof: %s returns %d: %s\n", function, result, refusal->text);
        last = *refusal;
    }
    collection_unlock();
    return result;
}

static int32_t refuse(int32_t result, struct refusal *refusal, const char *reason)
{
    settings_refuse(refusal, "%s", reason);
    return result;
}

static int32_t check_free(struct refusal *refusal)
{
    if (state != OFF || !ways_in_charge())
        return 0;
    settings_refuse(refusal, "%s is already profiling this process, which switches the in-code profiler off",
                    ways_in_charge());
    return CONTROL_ALREADY_RUNS;
}

static bool set_directory(const char *path, struct refusal *refusal)
{
    char made[PATH_MAX];
    if (!output_check(path, refusal) || !output_make(path, made, refusal))
        return false;
    memcpy(directory, made, sizeof made);
    return true;
}

static int32_t initialize(const char *path, size_t length, struct refusal *refusal)
{
    if (!path || !length || length >= PATH_MAX || strnlen(path, length + 1) != length)
        return refuse(CONTROL_BAD_ARGUMENT, refusal, "give a path and its strlen(), from 1 to 4095");
    if (check_free(refusal))
        return CONTROL_ALREADY_RUNS;
    if (state != OFF)
        return refuse(CONTROL_REPEATED_INIT, refusal, "call aclprofFinalize first");
    if (!set_directory(path, refusal))
        return CONTROL_BAD_PATH;
    settings_new_run_tag(configured.run_tag);
    state = INITIALIZED;
    return 0;
}

static int32_t configure(uint32_t type, const char *value, size_t length, struct refusal *refusal)
{
    if (!type || type >= CONFIG_TYPES || !value || length > CONFIG_TEXT_LIMIT ||
        strnlen(value, length + 1) != length)
        return refuse(CONTROL_BAD_ARGUMENT, refusal,
                      "give an aclprofConfigType, a text and its strlen(), up to 256");
    bool is_valid = type == CONFIG_PATH ? !length || set_directory(value, refusal)
                                        : in_code_set(&configured, type, value, refusal);
    return is_valid ? 0 : CONTROL_BAD_CONFIG;
}

/* Nothing runs yet, so that the capture begins exactly at the start. */
static int32_t warm_up(const struct control_config *config, struct refusal *refusal)
{
    struct settings settings = configured;
    int32_t result = in_code_check(config, refusal);
    result = result ? result : check_free(refusal);
    if (result)
        return result;
    if (state == OFF)
        return refuse(CONTROL_NOT_INITIALIZED, refusal, "call aclprofInit first");
    if (state != INITIALIZED)
        return refuse(CONTROL_CONFLICT, refusal, "call it once, before aclprofStart");
    result = in_code_apply(&settings, config, refusal);
    state = result ? state : WARMED_UP;
    return result;
}

static int32_t check_same(const struct control_config *config, struct refusal *refusal)
{
    return config->switches == started_switches
               ? 0
               : refuse(CONTROL_BAD_CONFIG, refusal, "its data types differ from those that were started");
}

static int32_t start(const struct control_config *config, struct refusal *refusal)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", *directory ? directory : ".");
    int32_t result = in_code_check(config, refusal);
    if (!result && state == OFF)
        result = initialize(path, strlen(path), refusal);
    if (result || state == STARTED)
        return result ? result : check_same(config, refusal);

    struct settings settings = configured;
    result = in_code_apply(&settings, config, refusal);
    if (result)
        return result;
    if (!set_directory(path, refusal))
        return CONTROL_BAD_PATH;
    settings.output = strdup(directory);
    if (!settings.output)
        return refuse(CONTROL_FAILED, refusal, "out of memory");
    marks_forget();
    /* Callers end the program on an error, and a profiler that cannot start is no reason for that. */
    if (!collection_start(settings, takes_all_devices ? ALL_DEVICES : in_code_devices(config), refusal))
        fprintf(stderr, "msprof: the application runs unprofiled: %s\n", refusal->text);
    started_switches = config->switches;
    state = STARTED;
    return 0;
}

static int32_t stop(const struct control_config *config, struct refusal *refusal)
{
    if (state == OFF)
        return check_free(refusal);
    int32_t result = config ? in_code_check(config, refusal) : 0;
    if (!result && config && state == STARTED)
        result = check_same(config, refusal);
    if (!result) {
        collection_stop(NULL);
        state = INITIALIZED;
    }
    return result;
}

int32_t ProfAclInit(uint32_t caller, const char *path, uint32_t length)
{
    (void)caller;
    struct refusal refusal;
    collection_lock();
    return answer("aclprofInit", initialize(path, length, &refusal), &refusal);
}

int32_t ProfAclSetConfig(uint32_t type, const char *value, size_t length)
{
    struct refusal refusal;
    collection_lock();
    return answer("aclprofSetConfig", configure(type, value, length, &refusal), &refusal);
}

int32_t ProfAclWarmup(uint32_t caller, const struct control_config *config)
{
    (void)caller;
    struct refusal refusal;
    collection_lock();
    return answer("aclprofWarmup", warm_up(config, &refusal), &refusal);
}

int32_t ProfAclStart(uint32_t caller, const struct control_config *config)
{
    (void)caller;
    struct refusal refusal;
    collection_lock();
    struct control_config usual = in_code_usual(collection_open_devices());
    return answer("aclprofStart", start(config ? config : &usual, &refusal), &refusal);
}

int32_t ProfAclStop(uint32_t caller, const struct control_config *config)
{
    (void)caller;
    struct refusal refusal;
    collection_lock();
    return answer("aclprofStop", stop(config, &refusal), &refusal);
}

int32_t ProfAclFinalize(uint32_t caller)
{
    (void)caller;
    struct refusal refusal;
    collection_lock();
    int32_t result = stop(NULL, &refusal);
    aclprof_forget();
    return answer("aclprofFinalize", result, &refusal);
}

/* From now on a start also takes devices that its config does not name, as they are opened. */
int32_t ProfAclRegisterDeviceCallback(void)
{
    collection_lock();
    takes_all_devices = true;
    collection_unlock();
    return 0;
}

int32_t ProfAclDrvGetDevNum(void)
{
    return driver_get() ? __builtin_popcountll(driver_devices()) : PROFILER_FAILED;
}

int32_t profSetStepInfo(uint64_t step, uint16_t point, void *stream)
{
    return mark_put_point(step, point, stream) ? PROFILER_OK : PROFILER_FAILED;
}

/* The names and versions that torch_npu looks for. The last is listed only where the chip has the group. */
static struct control_feature features[] = {
    {NULL, "ATTR", NULL, "1", "2", "all", "all", "Operators' attributes are not supported."},
    {NULL, "AICORE_SHAPE", NULL, "1", "1", "all", "all", "Shapes at level 0 are not supported."},
    {NULL, "MemoryAccess", NULL, "1", "2", "all", "all", "The MemoryAccess metrics are not supported."},
};

int32_t ProfAclGetCompatibleFeatures(size_t *count, void **list)
{
    if (!count || !list)
        return CONTROL_BAD_ARGUMENT;
    *count = sizeof features / sizeof *features - 1;
    *list = features;
    return 0;
}

int32_t ProfAclGetCompatibleFeaturesV2(size_t *count, void **list)
{
    const struct chip *chip = driver_chip(0);
    int32_t result = ProfAclGetCompatibleFeatures(count, list);
    if (!result && chip && chip_group(chip, features[*count].name))
        ++*count;
    return result;
}
