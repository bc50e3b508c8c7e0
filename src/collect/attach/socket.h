/* The socket on which a process takes start, stop and quit. Its name and its frames are the vendor's
 * (dynamic_profiling/include/dyn_prof_def.h), so that msprof can also drive CANN's collector. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>

#define MODE_VARIABLE "PROFILING_MODE"
#define MODE_DYNAMIC "dynamic"
#define ATTACH_SOCKET_PREFIX "dynamic_profiling_socket_"

/* A request is answered by its type + 1. */
enum attach_type {
    ATTACH_GREETED = 0,
    ATTACH_START = 1,
    ATTACH_STOP = 3,
    ATTACH_QUIT = 5,
    /* Ours, in place of ATTACH_GREETED. It and all later answers are followed by a struct attach_text. */
    ATTACH_GREETED_WITH_TEXT = 0x100,
};

enum attach_status { ATTACH_OK, ATTACH_FAILED, ATTACH_ALREADY_STARTED, ATTACH_NO_DEVICE, ATTACH_NOT_STARTED };

struct attach_message {
    uint32_t type, status;
};

/* A client's first message. */
struct attach_greeting {
    uint32_t length;
    char data[4096]; /* The vendor's settings object. */
};

/* In a greeting, ends the object and asks for ATTACH_GREETED_WITH_TEXT. The client then sends our settings,
 * which are answered the same way. */
#define ATTACH_OFFER "\"cairnAttach\":1}"

struct attach_settings {
    char run_tag[16], output[PATH_MAX], switches[4096];
};

struct attach_text {
    char text[PATH_MAX];
};

/* The directory of the sockets: the user's home. */
const char *attach_directory(void);
bool attach_path(char path[PATH_MAX], pid_t pid);

/* These give a descriptor, or -1 with errno set. Listening replaces a socket that a dead process left. */
int attach_listen(const char *path);
int attach_connect(const char *path, unsigned timeout_s);
void attach_remove_if_stale(const char *path);

void attach_set_timeout(int fd, unsigned seconds);
/* The uid is -1 if the peer is unknown. */
struct ucred attach_peer(int fd);

/* All of it, or false with errno set: EAGAIN after the timeout. No SIGPIPE is raised. */
bool attach_send(int fd, const void *bytes, size_t size);
bool attach_receive(int fd, void *bytes, size_t size);
