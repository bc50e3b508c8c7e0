#include "fault/machine/host.h"

#include "base/file.h"
#include "base/text.h"
#include "launch/cann.h"

#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <spawn.h>
#include <sys/statvfs.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FILE_LIMIT = 64 << 20 };

/* Empty if it cannot be read. */
static struct text file_text(struct sheet *sheet, const char *path)
{
    bytes content = {0};
    struct text text = text_of("");
    if (read_file(path, FILE_LIMIT, &content) == 0)
        text = text_of(arena_text(&sheet->arena, "%s", content.items));
    vec_free(&content);
    return text_without_bom(text);
}

/* The start of what a tool prints, in English. Empty if the tool is absent. */
static struct text tool_text(struct sheet *sheet, const char *tool, const char *option)
{
    enum { ROOM = 16 << 10 };
    char *text = arena_zeroed(&sheet->arena, ROOM, 1);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return text_of(text);
    const char *path = getenv("PATH");
    char *argv[] = {(char *)tool, (char *)option, NULL};
    char *environment[] = {arena_text(&sheet->arena, "PATH=%s", path ? path : ""), NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child = 0;
    bool has_started = posix_spawnp(&child, tool, &actions, NULL, argv, environment) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    for (ssize_t size = 0, got; (got = read(ends[0], text + size, ROOM - 1 - size)) > 0;)
        size += got;
    close(ends[0]);
    if (has_started)
        waitpid(child, NULL, 0);
    return text_of(text);
}

static struct text without(struct text text, const char *around)
{
    while (text.size && strchr(around, text.data[0]))
        text = (struct text){text.data + 1, text.size - 1};
    while (text.size && strchr(around, text.data[text.size - 1]))
        text.size--;
    return text;
}

/* The value on the first line of the form "key: value" or "key=value". Empty if there is none. */
static struct text value_of(struct text rest, const char *key, char separator)
{
    while (rest.size) {
        struct text line = text_line(&rest);
        if (text_is(without(text_cut(&line, separator), " \t"), key))
            return without(line, " \t\"");
    }
    return text_of("");
}

static bool add_text(struct sheet *sheet, const char *name, struct text value)
{
    if (value.size)
        sheet_add(sheet, name, "%.*s", (int)value.size, value.data);
    return value.size;
}

void add_host_hardware(struct sheet *sheet)
{
    sheet->section = "Host Info";
    /* /proc/cpuinfo names neither an Arm processor nor its sockets. */
    struct text cpu = tool_text(sheet, "lscpu", NULL), model = value_of(cpu, "Model name", ':');
    if (!model.size || text_is(model, "-"))
        model = value_of(cpu, "BIOS Model name", ':');
    add_text(sheet, "Cpu Info", model);
    add_text(sheet, "Cpu Physical Count", value_of(cpu, "Socket(s)", ':'));
    sheet_add(sheet, "Cpu Logical Count", "%ld", sysconf(_SC_NPROCESSORS_ONLN));
    struct sysinfo machine;
    if (sysinfo(&machine) == 0)
        sheet_add(sheet, "Memory Total Size", "%" PRIu64 " kB",
                  (uint64_t)machine.totalram * machine.mem_unit >> 10);
    struct statvfs disk;
    if (statvfs("/", &disk) == 0)
        sheet_add(sheet, "Disk Total Size", "%" PRIu64 " kB", (uint64_t)disk.f_blocks * disk.f_frsize >> 10);
}

static bool is_npu(struct sheet *sheet, const char *device)
{
    static const char *const families[] = {"0xd10", "0xd50", "0xd80"};
    if (!text_starts(file_text(sheet, arena_text(&sheet->arena, "%s/vendor", device)), "0x19e5"))
        return false;
    struct text id = file_text(sheet, arena_text(&sheet->arena, "%s/device", device));
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (text_starts(id, families[i]))
            return true;
    return false;
}

/* A card that has fallen off the bus reads as all ones. */
static bool has_dropped(struct sheet *sheet, const char *device)
{
    enum { REVISION_OFFSET = 8 };
    uint8_t revision = 0;
    int fd = open_regular(arena_text(&sheet->arena, "%s/config", device));
    if (fd >= 0) {
        read_at(fd, &revision, 1, REVISION_OFFSET);
        close(fd);
    }
    return revision == 0xFF;
}

void add_pcie_devices(struct sheet *sheet)
{
    glob_t devices = {0};
    int count = 0, dropped = 0;
    glob("/sys/bus/pci/devices/*", GLOB_NOSORT, NULL, &devices);
    for (size_t i = 0; i < devices.gl_pathc; i++)
        if (is_npu(sheet, devices.gl_pathv[i])) {
            count++;
            dropped += has_dropped(sheet, devices.gl_pathv[i]);
        }
    globfree(&devices);
    if (!count)
        return;
    sheet->section = "PCIe Info";
    sheet_add(sheet, "PCIe Dev Count", "%d", count);
    sheet_add(sheet, "PCIe Dev Count(normal)", "%d", count - dropped);
    sheet_add(sheet, "PCIe Dev Count(abnormal)", "%d", dropped);
}

static bool add_package(struct sheet *sheet, const char *name, const char *directory)
{
    struct text info = file_text(sheet, arena_text(&sheet->arena, "%s/version.info", directory));
    return add_text(sheet, name, value_of(info, "Version", '='));
}

static void add_driver_package(struct sheet *sheet, const char *name, const char *root_key,
                               const char *on_board)
{
    struct text root = value_of(file_text(sheet, "/etc/ascend_install.info"), root_key, '=');
    if (!root.size)
        root = text_of("/usr/local/Ascend");
    if (!add_package(sheet, name, arena_text(&sheet->arena, "%.*s/%s", (int)root.size, root.data, name)) &&
        !add_package(sheet, name, on_board))
        sheet_add(sheet, name, "None");
}

static bool add_packages_in(struct sheet *sheet, const char *directory)
{
    struct dirent **entries = NULL;
    bool has_any = false;
    for (int i = 0, count = scandir(directory, &entries, NULL, alphasort); i < count; i++) {
        const char *name = entries[i]->d_name;
        if (name[0] != '.')
            has_any |= add_package(sheet, name, arena_text(&sheet->arena, "%s/%s", directory, name));
        free(entries[i]);
    }
    free(entries);
    return has_any;
}

void add_versions(struct sheet *sheet)
{
    sheet->section = "Host Version";
    struct utsname system = {0};
    uname(&system);
    sheet_add(sheet, "Kernel", "%s", system.release);
    add_text(sheet, "OS", value_of(file_text(sheet, "/etc/os-release"), "PRETTY_NAME", '='));
    sheet->section = "Device Version";
    add_driver_package(sheet, "firmware", "Firmware_Install_Path_Param", "/fw");
    add_driver_package(sheet, "driver", "Driver_Install_Path_Param", "/var/davinci/driver");
    struct cann cann;
    cann_find(&cann);
    /* Before 8.5, each package is a folder of the install's top. */
    if (!cann.home[0] || (!add_packages_in(sheet, arena_text(&sheet->arena, "%s/share/info", cann.home)) &&
                          !add_packages_in(sheet, cann.home)))
        sheet_add(sheet, "runtime", "None");
}

void add_dependencies(struct sheet *sheet)
{
    static const char *const tools[] = {"g++", "gcc", "make", "cmake"};
    static const char *const packages[] = {"zlib1g",        "zlib1g-dev",  "libsqlite3-dev", "openssl",
                                           "libssl-dev",    "libffi-dev",  "unzip",          "pciutils",
                                           "net-tools",     "libblas-dev", "gfortran",       "libblas3",
                                           "liblapack-dev", "liblapack3",  "libopenblas-dev"};
    sheet->section = "Dependent Packet";
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        struct text version = tool_text(sheet, tools[i], "--version");
        add_text(sheet, tools[i], text_line(&version));
    }
    const char *installed = file_text(sheet, "/var/lib/dpkg/status").data;
    for (size_t i = 0; i < COUNT_OF(packages); i++) {
        const char *entry = strstr(installed, arena_text(&sheet->arena, "\nPackage: %s\n", packages[i]));
        if (entry && text_ends(value_of(text_of(entry), "Status", ':'), " installed"))
            add_text(sheet, packages[i], value_of(text_of(entry), "Version", ':'));
    }
}
