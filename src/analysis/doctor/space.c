#include "analysis/doctor/space.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum room { ROOM_ENOUGH, ROOM_FULL, ROOM_CLOSED, ROOM_ABSENT };

struct space {
    enum room room;
    const char *mount; /* Null if absent. */
    const char *text;  /* A sentence that names the directory. */
};

/* The vendor's collector refuses to start with less, and ours keeps as much free. */
enum { MB = 1 << 20, LEAST_FREE = 20 * MB };

/* The highest directory above `path` on its file system. */
static const char *mount_of(struct diagnoses *all, char *path)
{
    struct stat own = {0}, above;
    stat(path, &own);
    for (char *slash; (slash = strrchr(path, '/'));) {
        *slash = '\0';
        if (stat(*path ? path : "/", &above) != 0 || above.st_dev != own.st_dev) {
            *slash = '/';
            break;
        }
    }
    return arena_text(&all->arena, "%s", *path ? path : "/");
}

/* Writes nothing. The text lives as long as `all`. */
static struct space space_of(struct diagnoses *all, const char *directory)
{
    struct arena *arena = &all->arena;
    char path[PATH_MAX];
    struct statvfs system;
    if (!realpath(directory, path) || statvfs(path, &system) != 0)
        return (struct space){ROOM_ABSENT, NULL, arena_text(arena, "%s: %m.", directory)};
    const char *mount = mount_of(all, path);
    double free_mb = (double)system.f_bavail * (double)system.f_frsize / MB;
    double size_mb = (double)system.f_blocks * (double)system.f_frsize / MB;
    const char *on = arena_text(arena, "%s is on the file system %s", directory, mount);
    if (system.f_flag & ST_RDONLY)
        return (struct space){ROOM_CLOSED, mount, arena_text(arena, "%s, which is read-only.", on)};
    if (system.f_files && !system.f_favail)
        return (struct space){ROOM_FULL, mount,
                              arena_text(arena, "%s, which is full: no inode is free.", on)};
    const char *amount = arena_text(arena, "%.0f MB free of %.0f MB", free_mb, size_mb);
    if (system.f_blocks && free_mb * MB < LEAST_FREE)
        return (struct space){ROOM_FULL, mount, arena_text(arena, "%s, which is full: %s.", on, amount)};
    if (access(directory, W_OK | X_OK) != 0)
        return (struct space){ROOM_CLOSED, mount, arena_text(arena, "%s cannot be written: %m.", directory)};
    return (struct space){ROOM_ENOUGH, mount, arena_text(arena, "%s, with %s.", on, amount)};
}

void diagnose_no_temporary(struct diagnoses *all, const char *where, const char *const *directories)
{
    add_diagnosis(all, SEVERITY_PROBLEM, "no-temporary-directory", where,
                  "Python found no usable temporary directory: each that it tried was full or not writable");
    const char *full = NULL, *words = "";
    for (const char *const *directory = directories; *directory; directory++) {
        struct space space = space_of(all, *directory);
        add_evidence(all, "Here and now, %s", space.text);
        full = !full && space.room == ROOM_FULL ? space.mount : full;
        words = arena_text(&all->arena, "%s %s", words, shell_word(all, *directory));
    }
    if (!full)
        add_evidence(all, "None is full here. Where it failed, df -h%s names the full file system, or df -i.",
                     words);
    prescribe(all,
              "Free space on %s, or set TMPDIR to a directory with room. Keep captures off it with "
              "--output=DIR, or bound them with --storage-limit. Cairn's msprof --export=on --dest=DIR needs "
              "no temporary directory.",
              full ? full : "that file system");
}

void diagnose_directories(struct diagnoses *all)
{
    const char *temporary = getenv("TMPDIR");
    const struct {
        const char *id, *path, *role, *fix;
        enum severity severity;
    } places[] = {
        {"temporary-directory", temporary && *temporary ? temporary : "/tmp", "The temporary directory",
         "Free space there, or set TMPDIR. Python fails with \"No usable temporary directory\" if it finds "
         "no other.",
         SEVERITY_PROBLEM},
        {"working-directory", ".", "The working directory", "Put captures elsewhere with --output=DIR.",
         SEVERITY_PROBLEM},
        {"shared-memory", "/dev/shm", "The place of the collector's rings",
         "Free space there, or start the container with a larger --shm-size.", SEVERITY_NOTE},
    };
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        struct space space = space_of(all, places[i].path);
        bool is_fine = space.room == ROOM_ENOUGH;
        add_diagnosis(all, is_fine ? SEVERITY_OK : places[i].severity, places[i].id, NULL, "%s %s",
                      places[i].role, is_fine ? "has room" : "is not usable");
        add_evidence(all, "%s", space.text);
        if (!is_fine)
            prescribe(all, "%s", places[i].fix);
    }
}
