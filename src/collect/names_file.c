#include "collect/names_file.h"

#include "collect/dictionary.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

/* Followed by the text. */
struct name_head {
    uint64_t key, length, dictionary;
};

/* Under the dictionaries' lock. */
static int names = -1;
static atomic_bool *is_broken;

static void append(enum dictionary_id id, const struct definition *definition)
{
    struct name_head head = {definition->key, definition->length, id};
    struct iovec parts[] = {{&head, sizeof head}, {(void *)definition->text, definition->length}};
    if (!*is_broken && writev(names, parts, 2) != (ssize_t)(sizeof head + head.length))
        *is_broken = true;
}

void names_file_start(int fd, atomic_bool *broken)
{
    dictionary_lock();
    names = fd;
    is_broken = broken;
    for (int id = 0; id < DICTIONARY_COUNT; id++)
        for (const struct definition *at = NULL; (at = dictionary_next(id, at));)
            append(id, at);
    dictionary_watcher = append;
    dictionary_unlock();
}

void names_file_stop(bool in_child)
{
    if (!in_child)
        dictionary_lock();
    dictionary_watcher = NULL;
    if (names >= 0)
        close(names);
    names = -1;
    if (!in_child)
        dictionary_unlock();
}

/* A last text that is cut short was never given a key. */
static bool load(FILE *in, uint64_t size)
{
    bool whole = true;
    for (struct name_head head; whole && fread(&head, sizeof head, 1, in) == 1 && head.length < size;) {
        char *text = head.dictionary < DICTIONARY_COUNT ? malloc(head.length + 1) : NULL;
        whole =
            text && (fread(text, 1, head.length, in) < head.length ||
                     dictionary_restore((enum dictionary_id)head.dictionary, head.key, text, head.length));
        free(text);
    }
    return whole && !ferror(in);
}

bool names_file_load(const char *path)
{
    dictionary_clear();
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    struct stat status;
    FILE *in = fd >= 0 && fstat(fd, &status) == 0 ? fdopen(fd, "r") : NULL;
    bool whole = in && load(in, (uint64_t)status.st_size);
    if (in)
        fclose(in);
    else if (fd >= 0)
        close(fd);
    return whole;
}
