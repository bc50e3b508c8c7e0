#include "fault/kernel_files.h"

#include "base/file.h"
#include "capture/json_input.h"

#include <jansson.h>
#include <strings.h>

enum { JSON_LIMIT = 16 << 20 };

static struct text without(struct text text, const char *suffix)
{
    size_t size = strlen(suffix);
    if (text.size > size && strncasecmp(text.data + text.size - size, suffix, size) == 0)
        text.size -= size;
    return text;
}

struct text without_mix_suffix(const char *name)
{
    return without(without(text_of(name), "_mix_aic"), "_mix_aiv");
}

static struct text plain_name(struct text name)
{
    return without(without(without(name, "_mix_aic"), "_mix_aiv"), "__kernel0");
}

/* Whether `name` is the kernel's, or with `any_key`, that of a binary that holds it: a tiling key follows. */
static bool names(const struct faulting_kernel *kernel, struct text name, bool any_key)
{
    const char *own_names[] = {kernel->binary, kernel->name};
    name = plain_name(name);
    for (size_t i = 0; i < COUNT_OF(own_names); i++) {
        struct text own = plain_name(text_of(own_names[i] ? own_names[i] : ""));
        if (!name.size || own.size < name.size || memcmp(own.data, name.data, name.size) != 0)
            continue;
        const char *rest = own.data + name.size;
        size_t left = own.size - name.size;
        if (!left || (any_key && left > 1 && *rest == '_' && strspn(rest + 1, "0123456789") == left - 1))
            return true;
    }
    return false;
}

static enum kernel_file kind_by_suffix(const char *path, struct text *stem)
{
    static const char *const suffixes[] = {
        [KERNEL_JSON] = ".json", [KERNEL_OBJECT] = ".o", [KERNEL_LOADED_OBJECT] = "_host.o"};
    struct text name = text_of(basename(path));
    for (enum kernel_file kind = KERNEL_LOADED_OBJECT; kind != NOT_THE_KERNELS; kind--)
        if ((*stem = without(name, suffixes[kind])).size < name.size)
            return kind;
    return NOT_THE_KERNELS;
}

bool may_be_kernel_file(const struct faulting_kernel *kernel, const char *path)
{
    struct text stem;
    if (!kind_by_suffix(path, &stem))
        return false;
    vec_each (saved, &kernel->files)
        if (strcmp(basename(*saved), basename(path)) == 0)
            return true;
    return names(kernel, stem, true);
}

json_t *kernel_json_load(const char *path)
{
    bytes content = {0};
    json_t *root = NULL;
    if (read_file(path, JSON_LIMIT, &content) == 0) {
        struct text text = text_without_bom(text_of(content.items));
        /* Tiling keys take all 64 bits, which Jansson's integers lack. */
        root = json_load_bounded(text, JSON_DECODE_INT_AS_REAL, NULL);
    }
    vec_free(&content);
    if (json_is_object(root))
        return root;
    json_decref(root);
    return NULL;
}

static bool key_names(const struct faulting_kernel *kernel, const json_t *object, const char *key,
                      bool any_key)
{
    const char *name = json_string_value(json_object_get(object, key));
    return name && names(kernel, text_of(name), any_key);
}

static bool json_names(const struct faulting_kernel *kernel, const char *path)
{
    json_t *root = kernel_json_load(path), *list = json_object_get(root, "kernelList");
    bool found =
        key_names(kernel, root, "binFileName", !list) || key_names(kernel, root, "kernelName", !list);
    for (size_t i = 0; i < json_array_size(list) && !found; i++)
        found = key_names(kernel, json_array_get(list, i), "kernelName", false);
    json_decref(root);
    return found;
}

enum kernel_file kernel_file_kind(const struct faulting_kernel *kernel, const char *path)
{
    struct text stem;
    enum kernel_file kind = kind_by_suffix(path, &stem);
    if (kind == KERNEL_JSON)
        return json_names(kernel, path) ? kind : NOT_THE_KERNELS;
    if (!kind || may_be_kernel_file(kernel, path))
        return kind;
    char *json = formatted("%.*s.json", (int)(stem.data + stem.size - path), path);
    bool found = json_names(kernel, json);
    free(json);
    return found ? kind : NOT_THE_KERNELS;
}
