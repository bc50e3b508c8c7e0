/* Runs the target that FUZZ_TARGET names, each input in an empty temporary directory. */
#include "fuzz.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define ROW(name, is_folder, wanted) {#name, fuzz_##name, is_folder, wanted},
static const struct target {
    const char *name;
    void (*read)(unsigned way, struct text data);
    bool is_folder;
    const char *wanted;
} targets[] = {TARGETS(ROW)}, *target;

static char *top, *work;
static int started_in;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming) */
/* The linker sends calls here: see CMakeLists.txt. No input may start a program. */
#define FORBID(name) \
    void __wrap_##name(void); \
    void __wrap_##name(void) \
    { \
        abort(); \
    }
FORBID(fork)
FORBID(execv)
FORBID(posix_spawn)
FORBID(posix_spawnp)

/* With one core parallel_for() starts no thread, so an input always takes the same path. */
int __wrap_sched_getaffinity(pid_t process, size_t size, cpu_set_t *allowed);
int __wrap_sched_getaffinity(pid_t process, size_t size, cpu_set_t *allowed)
{
    (void)process;
    CPU_ZERO_S(size, allowed);
    CPU_SET_S(0, size, allowed);
    return 0;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming) */

void run(int (*command)(int argc, char **argv), const char *line)
{
    char *copy = formatted("%s", line);
    VEC(char *) words = {0};
    for (char *rest = copy; rest;)
        vec_push(&words, strsep(&rest, " "));
    vec_push(&words, NULL);
    command((int)words.count - 1, words.items);
    vec_free(&words);
    free(copy);
}

void save(const char *path, struct text content)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (fd < 0) /* A changed path may name a directory. */
        return;
    require(write_whole(fd, content.data, content.size) == 0);
    close(fd);
}

static void remove_top(void)
{
    remove_tree(top);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) /* NOLINT(readability-non-const-parameter) */
{
    (void)argc;
    (void)argv;
    const char *name = getenv("FUZZ_TARGET"), *temporary = getenv("TMPDIR");
    for (size_t i = 0; name && i < COUNT_OF(targets); i++)
        if (strcmp(name, targets[i].name) == 0)
            target = &targets[i];
#define LISTED(name, ...) " " #name
    if (!target)
        fatal("set FUZZ_TARGET to one of" TARGETS(LISTED));
    char *pattern = formatted("%s/cairn-fuzz-XXXXXX", temporary ? temporary : "/tmp");
    if (!mkdtemp(pattern) || !(top = realpath(pattern, NULL)))
        fatal("cannot make %s: %s", pattern, strerror(errno));
    free(pattern);
    work = formatted("%s/work", top);
    started_in = open(".", O_PATH | O_CLOEXEC);
    require(started_in >= 0 && atexit(remove_top) == 0);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    /* Neither the user's variables nor those that --environment sets reach the next input. */
    char **outer = environ, *variables[] = {"HOME=.", "TMPDIR=.", "TZ=UTC0", NULL};
    environ = variables;
    require(mkdir(work, 0700) == 0 && chdir(work) == 0);
    struct text rest = {(const char *)data + 1, size - 1};
    if (target->is_folder)
        folder_write(rest, INPUT);
    target->read(data[0], rest);
    require(fchdir(started_in) == 0 && remove_tree(work) == 0);
    environ = outer;
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    return mutate(data, size, room, target->is_folder ? target->wanted : NULL, seed);
}
