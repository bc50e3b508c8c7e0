#include "launch/program.h"

#include "base/text.h"
#include "collect/files.h"
#include "collect/output.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool find_on_path(char path[PATH_MAX], const char *name)
{
    const char *search = getenv("PATH");
    struct stat status;
    for (struct text rest = text_of(search ? search : "/bin:/usr/bin"); rest.size;) {
        struct text place = text_cut(&rest, ':');
        if (format_path(path, "%.*s%s%s", (int)place.size, place.data, place.size ? "/" : "", name) &&
            access(path, X_OK) == 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode))
            return true;
    }
    return false;
}

bool program_find(char path[PATH_MAX], const char *name)
{
    return (!strchr(name, '/') && find_on_path(path, name)) ||
           (format_path(path, "%s", name) && access(path, F_OK) == 0);
}

static bool others_can_write(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    bool is_open = status.st_mode & S_IWOTH || (status.st_mode & S_IWGRP && status.st_gid != 0);
    bool is_sticky = S_ISDIR(status.st_mode) && status.st_mode & S_ISVTX;
    return status.st_uid != 0 || (is_open && !is_sticky);
}

static void warn_of(const char *given)
{
    char path[PATH_MAX];
    if (!realpath(given, path))
        return;
    bool file_is_open = others_can_write(path);
    char *slash = strrchr(path, '/');
    if (!file_is_open)
        slash[slash == path] = '\0';
    if (file_is_open || others_can_write(path))
        fprintf(stderr,
                "msprof: warning: %s runs as root, but another user can write %s. Run it as that user, or "
                "let only root write there.\n",
                given, path);
}

void program_warn_if_exposed(char *const *application)
{
    if (geteuid() != 0 || !*application)
        return;
    char path[PATH_MAX];
    if (program_find(path, *application))
        warn_of(path);
    char *const *script = application + 1;
    while (*script && **script == '-')
        script++;
    if (*script && output_is_interpreter(basename(*application)))
        warn_of(*script);
}

int program_become_msopprof(char **arguments)
{
    enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };
    const char *toolkit = getenv("ASCEND_TOOLKIT_HOME");
    char path[PATH_MAX];
    bool is_found = (toolkit && *toolkit && format_path(path, "%s/tools/msopprof/bin/msopprof", toolkit) &&
                     access(path, F_OK) == 0) ||
                    find_on_path(path, "msopprof");
    if (!is_found) {
        fputs("msprof: `msprof op` is CANN's msopprof, which is neither in "
              "$ASCEND_TOOLKIT_HOME/tools/msopprof/bin nor on PATH. Source CANN's set_env.sh. To profile a "
              "program named op, write ./op.\n",
              stderr);
        return EXIT_NOT_FOUND;
    }
    char *own_name = *arguments;
    *arguments = path;
    execv(path, arguments);
    *arguments = own_name;
    fprintf(stderr, "msprof: cannot run %s: %m\n", path);
    return EXIT_CANNOT_RUN;
}
