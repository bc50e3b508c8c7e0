#include "collect/attach/socket.h"

#include "collect/files.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { BACKLOG = 8 };

const char *attach_directory(void)
{
    const char *home = secure_getenv("HOME");
    const struct passwd *user = home && *home ? NULL : getpwuid(geteuid());
    return home && *home ? home : user ? user->pw_dir : "/";
}

bool attach_path(char path[PATH_MAX], pid_t pid)
{
    return format_path(path, "%s/" ATTACH_SOCKET_PREFIX "%d", attach_directory(), pid);
}

static int close_keeping_errno(int fd)
{
    int saved = errno;
    close(fd);
    errno = saved;
    return -1;
}

/* An address holds 107 bytes, so a longer path is reached through a descriptor of its directory. */
static bool reach(int fd, const char *path, bool binds)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int directory = -1;
    if (snprintf(address.sun_path, sizeof address.sun_path, "%s", path) >= (int)sizeof address.sun_path) {
        const char *name = strrchr(path, '/');
        char parent[PATH_MAX];
        if (!format_path(parent, "%.*s", (int)(name - path), path) ||
            (directory = open(parent, O_PATH | O_DIRECTORY | O_CLOEXEC)) < 0)
            return false;
        snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d%.64s", directory, name);
    }
    const struct sockaddr *to = (const struct sockaddr *)&address;
    int result = binds ? bind(fd, to, sizeof address) : connect(fd, to, sizeof address);
    if (directory >= 0)
        close_keeping_errno(directory);
    return result == 0;
}

void attach_set_timeout(int fd, unsigned seconds)
{
    struct timeval limit = {.tv_sec = seconds};
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
}

int attach_connect(const char *path, unsigned timeout_s)
{
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    attach_set_timeout(fd, timeout_s);
    return reach(fd, path, false) ? fd : close_keeping_errno(fd);
}

void attach_remove_if_stale(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISSOCK(status.st_mode))
        return;
    int fd = attach_connect(path, 1);
    if (fd >= 0)
        close(fd);
    else if (errno == ECONNREFUSED)
        unlink(path);
}

int attach_listen(const char *path)
{
    attach_remove_if_stale(path);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return -1;
    /* On Linux the file takes the socket's mode, so it is never open to others. */
    bool listens = fchmod(fd, S_IRUSR | S_IWUSR) == 0 && reach(fd, path, true) && listen(fd, BACKLOG) == 0;
    return listens ? fd : close_keeping_errno(fd);
}

struct ucred attach_peer(int fd)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 ? peer
                                                                      : (struct ucred){.uid = (uid_t)-1};
}

bool attach_send(int fd, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(fd, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        done += sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

bool attach_receive(int fd, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = recv(fd, (char *)bytes + done, size - done, 0);
        if (got == 0)
            errno = ECONNRESET;
        if (got <= 0 && errno != EINTR)
            return false;
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}
