#include "base/walk.h"

#include "base/memory.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static int is_below(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): PATH_MAX bounds the depth. */
void walk_below(const struct walk *walk, const char *directory, int depth)
{
    struct dirent **names = NULL;
    int count = scandir(directory, &names, is_below, alphasort);
    if (count < 0)
        walk->fail(walk->context, directory, errno);
    for (int i = 0; i < count; i++) {
        if (!walk->wants || walk->wants(walk->context, names[i]->d_name, names[i]->d_type == DT_REG)) {
            char *path = formatted("%s/%s", directory, names[i]->d_name);
            struct stat status;
            if (lstat(path, &status) != 0)
                walk->fail(walk->context, path, errno);
            else if (walk->visit(walk->context, path, &status) && S_ISDIR(status.st_mode) && depth > 1)
                walk_below(walk, path, depth == ANY_DEPTH ? depth : depth - 1);
            free(path);
        }
        free(names[i]);
    }
    free(names);
}
