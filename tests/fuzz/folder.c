/* A folder of files as one input. */
#include "fuzz.h"

#include "base/file.h"

#include <ctype.h>
#include <libgen.h>

static const char before_path[] = "\n==> ", after_path[] = " <==\n";

/* Returns what is before `mark`, and leaves what is after it. */
static struct text cut_at(struct text *rest, const char *mark)
{
    const char *at = memmem(rest->data, rest->size, mark, strlen(mark));
    struct text front = {rest->data, at ? (size_t)(at - rest->data) : rest->size};
    size_t taken = front.size + (at ? strlen(mark) : 0);
    *rest = (struct text){rest->data + taken, rest->size - taken};
    return front;
}

static bool stays_inside(struct text path)
{
    for (size_t i = 0; i < path.size; i++)
        if (!isgraph((unsigned char)path.data[i]))
            return false;
    return path.size && !memmem(path.data, path.size, "..", 2);
}

packed_files folder_list(struct text data)
{
    packed_files files = {0};
    cut_at(&data, before_path);
    while (data.size) {
        struct text content = cut_at(&data, before_path), path = cut_at(&content, after_path);
        if (stays_inside(path))
            vec_push(&files, {path, content});
    }
    return files;
}

void folder_write(struct text data, const char *directory)
{
    packed_files files = folder_list(data);
    vec_each (file, &files) {
        char *path = formatted("%s/%.*s", directory, (int)file->path.size, file->path.data);
        char *above = formatted("%s", path);
        if (make_directories(dirname(above), 0700) == 0)
            save(path, file->content);
        free(above);
        free(path);
    }
    vec_free(&files);
}
