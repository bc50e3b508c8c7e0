#include "launch/cann.h"

#include "base/file.h"
#include "base/text.h"
#include "collect/files.h"

#include <ctype.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { OLDEST_KNOWN = 805, NEWEST_KNOWN = 901 }; /* 100 * major + minor */
enum { VERSION_FILE_LIMIT = 1 << 20, PROGRAM_LIMIT = 256 << 20 };

static bool read_version(const char *path, struct cann *cann)
{
    static const char key[] = "version=";
    bytes content = {0};
    if (read_file(path, VERSION_FILE_LIMIT, &content) == 0)
        for (struct text rest = text_without_bom(text_of(content.items)); rest.size && !*cann->version;) {
            struct text line = text_line(&rest);
            if (strncasecmp(line.data, key, strlen(key)) != 0)
                continue;
            const char *value = line.data + strlen(key);
            value += strspn(value, " \t\"");
            size_t size = 0;
            while (isgraph((unsigned char)value[size]) && value[size] != '"')
                size++;
            snprintf(cann->version, sizeof cann->version, "%.*s", (int)size, value);
        }
    vec_free(&content);
    return *cann->version;
}

/* The toolkit's file comes first: the runtime's own number can be a release behind. The last of the places
 * is that of releases before 8.5. */
static bool states_version(const char *home, struct cann *cann)
{
    struct utsname system = {0};
    uname(&system);
    char path[PATH_MAX];
    return (format_path(path, "%s/%s-linux/ascend_toolkit_install.info", home, system.machine) &&
            read_version(path, cann)) ||
           (format_path(path, "%s/share/info/runtime/version.info", home) && read_version(path, cann)) ||
           (format_path(path, "%s/runtime/version.info", home) && read_version(path, cann));
}

/* The first directory of a search path, such as $PATH, whose file `name` passes the test. */
static bool search(const char *variable, const char *name, bool (*fits)(const char *path),
                   char path[PATH_MAX])
{
    const char *list = getenv(variable);
    for (struct text rest = text_of(list ? list : ""); rest.size;) {
        struct text directory = text_cut(&rest, ':');
        if (directory.size && format_path(path, "%.*s/%s", (int)directory.size, directory.data, name) &&
            fits(path))
            return true;
    }
    return false;
}

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

/* The runtime lies in lib64, <arch>-linux/lib64 or runtime/lib64. */
static bool find_by_runtime(struct cann *cann)
{
    char library[PATH_MAX], place[PATH_MAX];
    if (!search("LD_LIBRARY_PATH", "libruntime.so", exists, library) || !realpath(library, place))
        return false;
    *strrchr(place, '/') = '\0';
    for (int up = 0; up < 2 && strrchr(place, '/'); up++) {
        *strrchr(place, '/') = '\0';
        if (states_version(place, cann))
            return format_path(cann->home, "%s", place);
    }
    return false;
}

void cann_find(struct cann *cann)
{
    *cann = (struct cann){0};
    if (find_by_runtime(cann))
        return;
    const char *homes[] = {getenv("ASCEND_HOME_PATH"), getenv("ASCEND_TOOLKIT_HOME"),
                           "/usr/local/Ascend/cann", "/usr/local/Ascend/ascend-toolkit/latest"};
    for (size_t i = 0; i < COUNT_OF(homes); i++)
        if (homes[i] && exists(homes[i]) && format_path(cann->home, "%s", homes[i])) {
            states_version(cann->home, cann);
            return;
        }
}

bool cann_is_known(const struct cann *cann)
{
    char *end = NULL;
    unsigned long major = strtoul(cann->version, &end, 10);
    if (*end != '.' || !isdigit((unsigned char)end[1]))
        return false;
    unsigned long minor = strtoul(end + 1, NULL, 10);
    return major < 100 && minor < 100 && 100 * major + minor >= OLDEST_KNOWN &&
           100 * major + minor <= NEWEST_KNOWN;
}

static bool is_vendors(const char *path)
{
    bytes content = {0};
    bool fits = access(path, X_OK) == 0 && read_file(path, PROGRAM_LIMIT, &content) == 0 &&
                !memmem(content.items, content.count, OWN_NAME, strlen(OWN_NAME));
    vec_free(&content);
    return fits;
}

bool cann_find_msprof(const struct cann *cann, char path[PATH_MAX])
{
    static const char *const in_home[] = {"tools/profiler/bin/msprof", "bin/msprof"};
    /* Where an Ascend RC board has it, and its name after ours has taken that place. */
    static const char *const on_board[] = {"/var/msprof", "/var/msprof.vendor"};
    for (size_t i = 0; i < COUNT_OF(in_home); i++)
        if (*cann->home && format_path(path, "%s/%s", cann->home, in_home[i]) && is_vendors(path))
            return true;
    if (search("PATH", "msprof", is_vendors, path))
        return true;
    for (size_t i = 0; i < COUNT_OF(on_board); i++)
        if (format_path(path, "%s", on_board[i]) && is_vendors(path))
            return true;
    return false;
}
