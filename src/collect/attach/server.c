/* The application's end of the socket. One client is served at a time. */
#include "collect/attach/on_demand.h"
#include "collect/attach/socket.h"
#include "collect/collection.h"
#include "collect/driver.h"
#include "collect/runtime.h"
#include "collect/thread.h"

#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* For the rest of a message that has begun. Between messages a client may be silent for any time. */
enum { MESSAGE_TIMEOUT_S = 5 };

static char socket_path[PATH_MAX];
static atomic_int listener = -1, connection = -1;

struct client {
    int fd;
    pid_t pid;
    bool has_started;
    struct attach_settings settings;
};

__attribute__((format(printf, 4, 5))) static bool answer(int fd, uint32_t type, enum attach_status status,
                                                         const char *format, ...)
{
    struct {
        struct attach_message head;
        struct attach_text body;
    } message = {{type, status}, {""}};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message.body.text, sizeof message.body.text, format, arguments);
    va_end(arguments);
    return attach_send(fd, &message, sizeof message);
}

/* Gives a descriptor, or -1 after telling a stranger, or anyone while `busy_with` is served, why not. */
static int admit(const struct client *busy_with)
{
    int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    if (fd < 0) {
        sleep(errno != EAGAIN); /* Out of descriptors, say. The connection stays pending. */
        return -1;
    }
    attach_set_timeout(fd, MESSAGE_TIMEOUT_S);
    if (attach_peer(fd).uid != geteuid())
        answer(fd, ATTACH_GREETED_WITH_TEXT, ATTACH_FAILED, "only its owner, uid %u, can attach", geteuid());
    else if (busy_with)
        answer(fd, ATTACH_GREETED_WITH_TEXT, ATTACH_FAILED, "another msprof, pid %d, is attached",
               busy_with->pid);
    else
        return fd;
    close(fd);
    return -1;
}

static bool read_settings(const struct client *client, struct settings *settings, struct refusal *refusal)
{
    const struct attach_settings *given = &client->settings;
    return settings_from_text(settings, given->output, given->run_tag, given->switches, refusal);
}

static bool greet(struct client *client)
{
    struct attach_greeting greeting;
    struct attach_settings *given = &client->settings;
    if (!attach_receive(client->fd, &greeting, sizeof greeting))
        return false;
    if (!memmem(greeting.data, sizeof greeting.data, ATTACH_OFFER, strlen(ATTACH_OFFER))) {
        fputs("msprof: this process has Cairn's collector; attach to it with Cairn's msprof\n", stderr);
        attach_send(client->fd, &(struct attach_message){ATTACH_GREETED, ATTACH_FAILED},
                    sizeof(struct attach_message));
        return false;
    }
    if (!answer(client->fd, ATTACH_GREETED_WITH_TEXT, ATTACH_OK, "%s", "") ||
        !attach_receive(client->fd, given, sizeof *given))
        return false;
    given->run_tag[sizeof given->run_tag - 1] = given->output[sizeof given->output - 1] = '\0';
    given->switches[sizeof given->switches - 1] = '\0';
    struct settings settings;
    struct refusal refusal;
    bool is_valid = read_settings(client, &settings, &refusal);
    if (is_valid)
        free(settings.output);
    return answer(client->fd, ATTACH_GREETED_WITH_TEXT, is_valid ? ATTACH_OK : ATTACH_FAILED, "%s",
                  is_valid ? "" : refusal.text) &&
           is_valid;
}

static bool start(struct client *client)
{
    struct settings settings;
    struct refusal refusal;
    if (client->has_started && collection_is_started())
        return answer(client->fd, ATTACH_START + 1, ATTACH_ALREADY_STARTED, "%s", "");
    client->has_started =
        read_settings(client, &settings, &refusal) && collection_start(settings, ALL_DEVICES, &refusal);
    if (!client->has_started)
        return answer(client->fd, ATTACH_START + 1, ATTACH_FAILED, "%s", refusal.text);
    char list[sizeof(struct attach_text)] = "collection begins when it opens a device";
    size_t used = 0;
    for (uint64_t devices = collection_open_devices(); devices; devices &= devices - 1) {
        uint32_t id = (uint32_t)__builtin_ctzll(devices);
        used += (size_t)snprintf(list + used, sizeof list - used, "%sdevice_%u (logical %u, physical %u)",
                                 used ? ", " : "", id, runtime_logical_id(id), driver_physical_id(id));
    }
    return answer(client->fd, ATTACH_START + 1, ATTACH_OK, "%s", list);
}

/* Only what this client started: the application may be collecting for itself. */
static bool stop(struct client *client, char capture[PATH_MAX])
{
    *capture = '\0';
    bool stopped = client->has_started && on_demand_stop(capture);
    client->has_started = false;
    return stopped;
}

/* False when the talk is over. */
static bool obey(struct client *client)
{
    struct attach_message request;
    char capture[PATH_MAX];
    if (!attach_receive(client->fd, &request, sizeof request))
        return false;
    if (request.type == ATTACH_START)
        return start(client);
    if (request.type != ATTACH_STOP && request.type != ATTACH_QUIT)
        return false;
    bool is_fine = stop(client, capture) || request.type == ATTACH_QUIT;
    return answer(client->fd, request.type + 1, is_fine ? ATTACH_OK : ATTACH_NOT_STARTED, "%s", capture) &&
           request.type == ATTACH_STOP;
}

static void finish_for_lost(struct client *client)
{
    char capture[PATH_MAX];
    collection_lock();
    if (collection_ledger())
        ledger_note(collection_ledger(), "Collection stopped when the msprof that had started it went away.");
    collection_unlock();
    if (stop(client, capture) && *capture)
        fprintf(
            stderr,
            "msprof: the attached msprof went away, so collection has stopped. The capture is complete; run\n"
            "  msprof --export=on --output=\"%s\"\n",
            capture);
}

static void serve(int fd)
{
    struct client client = {.fd = fd, .pid = attach_peer(fd).pid};
    for (bool goes_on = greet(&client); goes_on;) {
        struct pollfd watched[] = {{fd, POLLIN, 0}, {listener, POLLIN, 0}};
        poll(watched, 2, -1);
        if (watched[0].revents)
            goes_on = obey(&client);
        else if (watched[1].revents)
            admit(&client);
    }
    if (client.has_started)
        finish_for_lost(&client);
}

static void *run(void *unused)
{
    /* It ends if the application closes descriptors that are not its own. */
    for (struct pollfd watched = {listener, POLLIN, 0};
         poll(&watched, 1, -1) < 0 || watched.revents == POLLIN;) {
        connection = admit(NULL);
        if (connection >= 0) {
            serve(connection);
            close(atomic_exchange(&connection, -1));
        }
    }
    return unused;
}

/* A child that kept them would hide its parent's death from the client. */
static void after_fork_in_child(void)
{
    if (listener >= 0)
        close(atomic_exchange(&listener, -1));
    if (connection >= 0)
        close(atomic_exchange(&connection, -1));
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, after_fork_in_child);
}

__attribute__((destructor)) static void remove_socket(void)
{
    if (listener >= 0)
        unlink(socket_path);
}

void attach_serve(void)
{
    pthread_t thread;
    listener = attach_path(socket_path, getpid()) ? attach_listen(socket_path) : -1;
    if (listener >= 0 && thread_start(&thread, "cairn-attach", run, NULL))
        pthread_detach(thread);
    else
        fprintf(stderr, "msprof: nothing can attach to pid %d: %s: %m. HOME must be a writable directory.\n",
                getpid(), socket_path);
}
