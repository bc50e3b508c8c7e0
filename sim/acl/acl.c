/* ACL's start and end, and its calls that read files. */
#include "acl/calls.h"
#include "base/text.h"
#include "base/vec.h"
#include "runtime/rt.h"

#include <acl/acl.h>
#include <jansson.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CALL_NAME(name) {CALL_##name, #name},
static const struct type_name names[] = {ACL_CALLS(CALL_NAME){0}};

const struct module this_module = {
    .id = MODULE_ACL,
    .level = LEVEL_ACL,
    .api_switch = SWITCH_ACL_API,
    .names = names,
};

static atomic_bool initialized;
static atomic_bool finalized;

/* With a null behind it. Its items are null if the file, which may be a pipe, cannot be read. */
static bytes read_whole(const char *path)
{
    enum { FILE_LIMIT = 256 << 20 };
    bytes content = {0};
    FILE *file = path ? fopen(path, "re") : NULL;
    if (!file)
        return content;
    do {
        vec_reserve(&content, BUFSIZ + 1);
        content.count += fread(content.items + content.count, 1, BUFSIZ, file);
        content.items[content.count] = '\0';
    } while (!feof(file) && !ferror(file) && content.count < FILE_LIMIT);
    if (!feof(file))
        vec_free(&content);
    (void)fclose(file);
    return content;
}

/* Only "profiler" and the scene and path of "dump" have a meaning here. `*profiler` can stay null. */
static aclError read_config(const char *path, char **profiler)
{
    char *text = read_whole(path).items;
    if (!text)
        return ACL_ERROR_INVALID_FILE;
    struct text body = text_without_bom(text_of(text));
    json_error_t error = {0};
    json_t *config = body.size ? json_loadb(body.data, body.size, 0, &error) : json_object();
    free(text);
    if (!config) {
        fprintf(stderr, "aclInit: %s, line %d: %s\n", path, error.line, error.text);
        return ACL_ERROR_PARSE_FILE;
    }
    *profiler = json_dumps(json_object_get(config, "profiler"), JSON_ENCODE_ANY);
    const json_t *dump = json_object_get(config, "dump");
    cairn_sim_configure_dump(json_string_value(json_object_get(dump, "dump_scene")),
                             json_string_value(json_object_get(dump, "dump_path")));
    json_decref(config);
    return ACL_SUCCESS;
}

aclError aclInit(const char *config_path)
{
    char *profiler = NULL;
    aclError result = config_path && *config_path ? read_config(config_path, &profiler) : ACL_SUCCESS;
    if (result == ACL_SUCCESS && atomic_exchange(&initialized, true))
        result = ACL_ERROR_REPEAT_INITIALIZE;
    if (result == ACL_SUCCESS) {
        finalized = false;
        initialized = MsprofInit(profiler ? INIT_ACL_JSON : INIT_NOTHING, profiler,
                                 profiler ? (uint32_t)strlen(profiler) : 0) == PROFILER_OK;
        result = initialized ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
    }
    free(profiler);
    return result;
}

aclError aclFinalize(void)
{
    if (atomic_exchange(&finalized, true))
        return ACL_ERROR_REPEAT_FINALIZE;
    MsprofFinalize();
    initialized = false;
    return ACL_SUCCESS;
}

aclError aclrtBinaryLoadFromFile(const char *path, aclrtBinaryLoadOptions *options, aclrtBinHandle *binary)
{
    (void)options;
    API_SPAN(CALL_aclrtBinaryLoadFromFile);
    bytes content = read_whole(path);
    if (!content.items)
        return ACL_ERROR_INVALID_FILE;
    aclError result = cairn_sim_binary_load(content.items, content.count, binary);
    vec_free(&content);
    return result;
}

const char *aclGetRecentErrMsg(void)
{
    return cairn_sim_recent_errors();
}

const char *aclrtGetSocName(void)
{
    return cairn_sim_card()->soc;
}

size_t aclDataTypeSize(aclDataType type)
{
    static const uint8_t sizes[] = {
        [ACL_FLOAT] = 4,  [ACL_FLOAT16] = 2, [ACL_INT8] = 1,   [ACL_INT32] = 4, [ACL_UINT8] = 1,
        [ACL_INT16] = 2,  [ACL_UINT16] = 2,  [ACL_UINT32] = 4, [ACL_INT64] = 8, [ACL_UINT64] = 8,
        [ACL_DOUBLE] = 8, [ACL_BOOL] = 1,    [ACL_BF16] = 2,
    };
    return (size_t)type < sizeof sizes ? sizes[type] : 0;
}
