#include "fault/report/unpacking.h"

#include "base/file.h"
#include "capture/archive.h"
#include "capture/growth.h"

#include <fnmatch.h>
#include <unistd.h>

typedef VEC(const char *) path_list;

static bool fits(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

/* `asys --tar` puts the dumps into a second archive, beside the first. */
static void list_named(struct arena *arena, const char *path, path_list *archives)
{
    if (!fits("*.@(tar|tgz|zip|tar.gz|tar.zst|tar.xz|tar.bz2)", path))
        return;
    vec_push(archives, path);
    char *stem = archive_stem(path);
    const char *second = arena_text(arena, "%s_private.tar.gz", stem);
    if (may_be_archive(second))
        vec_push(archives, second);
    free(stem);
}

static void list_bundles(struct arena *arena, const struct inputs *inputs, path_list *archives)
{
    vec_each (file, &inputs->files) {
        if (file->kind == INPUT_DUMP) { /* They are unpacked already. */
            archives->count = 0;
            return;
        }
        if (fits("asys_output_*.tar.gz", file->name))
            vec_push(archives, arena_text(arena, "%s", file->path));
    }
}

static bool unpack_each(const path_list *archives, const char *directory, struct findings *findings)
{
    bool has_any = false;
    vec_each (archive, archives) {
        char *fault = archive_unpack_whole(*archive, directory);
        if (fault)
            add_loss(findings, *archive, UNKNOWN_COUNT, "its dumps and kernel files may be missed", "%s",
                     fault);
        has_any |= !fault;
        free(fault);
    }
    return has_any;
}

void unpack_inputs(struct inputs *inputs, const char *path, const char *directory, struct findings *findings)
{
    vec_each (loss, &inputs->faults.findings.losses)
        if (strstr(loss->cause, GROWS_TOO_MUCH)) /* Once is enough. */
            return;
    struct arena arena = {0};
    path_list archives = {0};
    bool is_file = may_be_archive(path);
    if (is_file)
        list_named(&arena, path, &archives);
    else
        list_bundles(&arena, inputs, &archives);
    struct inputs anew = {0};
    /* A log that is met both packed and unpacked counts once. */
    bool is_read = unpack_each(&archives, directory, findings) &&
                   inputs_read(&anew, (const char *[]){directory, path}, is_file ? 1 : 2);
    inputs_free(is_read ? inputs : &anew);
    if (is_read)
        *inputs = anew;
    else if (archives.count)
        remove_tree(directory);
    vec_free(&archives);
    arena_free(&arena);
}
