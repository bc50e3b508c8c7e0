#include "launch/targets.h"

#include "collect/driver.h"
#include "collect/files.h"
#include "collect/host/proc.h"
#include "collect/sample_json.h"
#include "format/profiler_abi.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { GREETING_TIMEOUT_S = 10, ANSWER_TIMEOUT_S = 60 };

static bool print_greeting(struct attach_greeting *greeting, const struct settings *settings)
{
    const struct chip *chip = driver_chip(0);
    struct settings fitted = *settings;
    struct refusal refusal;
    struct draft draft;
    if (!settings_fit(&fitted, chip, &refusal) || !draft_open(&draft))
        return false;
    sample_json_print(draft.out, &fitted, chip, DEVICE_LIMIT);
    fclose(draft.out);
    const char *end = strrchr(draft.text, '}');
    int length = snprintf(greeting->data, sizeof greeting->data, "%.*s," ATTACH_OFFER,
                          (int)(end - draft.text), draft.text);
    greeting->length = (uint32_t)length;
    free(draft.text);
    return length < (int)sizeof greeting->data;
}

bool targets_init(struct targets *targets, const struct launcher *launch, const struct settings *settings)
{
    *targets = (struct targets){0};
    struct attach_settings *own = &targets->settings;
    memcpy(own->run_tag, launch->run_tag, sizeof launch->run_tag);
    memcpy(own->output, launch->output, sizeof own->output);
    struct settings placed = *settings;
    placed.output = own->output;
    FILE *out = fmemopen(own->switches, sizeof own->switches, "w");
    if (out)
        settings_print_switches(out, settings);
    if (out && fclose(out) == 0 && print_greeting(&targets->greeting, &placed))
        return true;
    fputs("msprof: the settings do not fit into a message; choose a shorter --output\n", stderr);
    return false;
}

static void disconnect(struct target *target)
{
    if (target->fd >= 0)
        close(target->fd);
    target->fd = -1;
}

void targets_free(struct targets *targets)
{
    vec_each (target, &targets->list) {
        char path[PATH_MAX];
        disconnect(target);
        if (target->has_ended && target->is_ours && attach_path(path, target->pid))
            attach_remove_if_stale(path);
    }
    vec_free(&targets->list);
}

size_t targets_alive(const struct targets *targets)
{
    size_t alive = 0;
    vec_each (target, &targets->list)
        alive += target->fd >= 0;
    return alive;
}

/* Returns false. */
PRINTF_LIKE(2) static bool cannot_attach(pid_t pid, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "msprof: cannot attach to pid %d: ", pid);
    vfprintf(stderr, format, arguments);
    fputs(".\n", stderr);
    va_end(arguments);
    return false;
}

/* 0 for a process that is gone, or that only waits to be reaped. */
static pid_t parent_of(pid_t pid)
{
    struct proc_buffer buffer = {0};
    const char *state = strrchr(proc_read(&buffer, "/proc/%d/stat", pid).data, ')');
    pid_t parent = state && strlen(state) > 4 && state[2] != 'Z' ? (pid_t)strtol(state + 3, NULL, 10) : 0;
    free(buffer.bytes);
    return parent;
}

static bool explain_silence(pid_t pid, const char *path, int error)
{
    char directory[PATH_MAX];
    struct stat process;
    bool exists = format_path(directory, "/proc/%d", pid) && stat(directory, &process) == 0;
    if (!exists || (pid != 1 && !parent_of(pid)))
        return cannot_attach(pid, "there is no such process%s",
                             error == ECONNREFUSED ? ", only the socket that it left when it died" : "");
    if (process.st_uid != geteuid())
        return cannot_attach(pid, "only its owner, uid %u, can attach", process.st_uid);
    if (error != ENOENT && error != ECONNREFUSED)
        return cannot_attach(pid, "%s: %s", path, strerror(error));
    return cannot_attach(pid,
                         "%s %s.\nThe process must have been started with " MODE_VARIABLE "=" MODE_DYNAMIC
                         " and the same HOME, and have called aclInit",
                         path, error == ENOENT ? "is missing" : "is stale: nothing listens on it");
}

static bool receive_answer(struct target *target, struct attach_message *answer, struct attach_text *body)
{
    *body->text = '\0';
    if (!attach_receive(target->fd, answer, sizeof *answer))
        return false;
    target->is_ours |= answer->type == ATTACH_GREETED_WITH_TEXT;
    bool is_whole = !target->is_ours || attach_receive(target->fd, body, sizeof *body);
    body->text[sizeof body->text - 1] = '\0';
    return is_whole;
}

/* A refusal may come, and the connection end, before we have spoken. So a failed send decides nothing. */
static bool introduce(struct target *target, const void *message, size_t size)
{
    struct attach_message answer;
    struct attach_text body;
    attach_send(target->fd, message, size);
    if (!receive_answer(target, &answer, &body))
        return cannot_attach(target->pid,
                             errno == EAGAIN
                                 ? "it does not answer. It may be stopped, or busy with another msprof"
                                 : "it closed the connection");
    return answer.status == ATTACH_OK ||
           cannot_attach(target->pid, "%s", *body.text ? body.text : "it refused the settings");
}

static bool greet(const struct targets *targets, struct target *target, const char *path)
{
    struct ucred peer = attach_peer(target->fd);
    if (peer.uid != geteuid())
        return cannot_attach(target->pid, "only its owner, uid %u, can attach", peer.uid);
    if (peer.pid != target->pid)
        return cannot_attach(target->pid, "%s belongs to another process, as in a container that shares HOME",
                             path);
    if (!introduce(target, &targets->greeting, sizeof targets->greeting) ||
        (target->is_ours && !introduce(target, &targets->settings, sizeof targets->settings)))
        return false;
    target->is_vendors = !target->is_ours;
    if (target->is_vendors)
        printf("pid %d has CANN's collector, which will collect; the export is ours.\n", target->pid);
    attach_set_timeout(target->fd, ANSWER_TIMEOUT_S);
    return true;
}

static void add(struct targets *targets, pid_t pid, bool was_named)
{
    char path[PATH_MAX] = "";
    vec_each (known, &targets->list)
        if (known->pid == pid)
            return;
    struct target target = {.pid = pid,
                            .fd = attach_path(path, pid) ? attach_connect(path, GREETING_TIMEOUT_S) : -1};
    if (target.fd < 0 && !was_named)
        return; /* Its socket is there a moment before it listens. */
    if (!(target.fd < 0 ? explain_silence(pid, path, errno) : greet(targets, &target, path))) {
        disconnect(&target);
        targets->has_failed = true;
    }
    *vec_add(&targets->list) = target;
}

void targets_add(struct targets *targets, pid_t pid)
{
    add(targets, pid, true);
}

void targets_add_descendants(struct targets *targets, pid_t ancestor)
{
    const size_t prefix = strlen(ATTACH_SOCKET_PREFIX);
    DIR *sockets = opendir(attach_directory());
    for (const struct dirent *entry; sockets && (entry = readdir(sockets));) {
        if (strncmp(entry->d_name, ATTACH_SOCKET_PREFIX, prefix) != 0)
            continue;
        pid_t pid = (pid_t)strtol(entry->d_name + prefix, NULL, 10), above = pid;
        while (above > 1 && above != ancestor)
            above = parent_of(above);
        if (above == ancestor && pid != ancestor)
            add(targets, pid, false);
    }
    if (sockets)
        closedir(sockets);
}

void target_lost(struct target *target)
{
    printf("pid %d has ended%s\n", target->pid, target->is_started ? "; what it collected is kept" : "");
    target->has_ended = true;
    disconnect(target);
}

/* Scripts wait for the vendor's words, so ours only follow them. */
static void tell(const struct target *target, enum attach_type request, uint32_t status, const char *text)
{
    const char *verb = request == ATTACH_START ? "start" : request == ATTACH_STOP ? "stop" : "quit";
    FILE *out = status == ATTACH_OK ? stdout : stderr;
    fprintf(out, "dynamic profiling for pid %d ", target->pid);
    if (status == ATTACH_ALREADY_STARTED || status == ATTACH_NOT_STARTED)
        fputs(status == ATTACH_NOT_STARTED ? "has not started" : "already started", out);
    else
        fprintf(out, "%s %s", verb, status == ATTACH_OK ? "success" : "failed");
    text = status == ATTACH_NO_DEVICE ? "it has not opened a device yet" : text;
    fprintf(out, "%s%s\n", *text ? ": " : "", text);
}

static void hear(struct targets *targets, struct target *target, enum attach_type request)
{
    struct attach_message answer;
    struct attach_text body;
    bool has_answered = receive_answer(target, &answer, &body);
    if (!has_answered && errno == EAGAIN) {
        fprintf(stderr, "msprof: pid %d did not answer in %d s. It stops collecting when it runs again.\n",
                target->pid, ANSWER_TIMEOUT_S);
        targets->has_failed = true;
        disconnect(target);
    } else if (!has_answered || answer.type != request + 1) {
        target_lost(target);
    } else {
        tell(target, request, answer.status, body.text);
        bool has_failed = answer.status == ATTACH_FAILED || answer.status == ATTACH_NO_DEVICE;
        targets->has_failed |= has_failed;
        target->is_started = request == ATTACH_START && !has_failed;
    }
}

void targets_ask(struct targets *targets, size_t first, enum attach_type request)
{
    for (size_t i = first; i < targets->list.count; i++)
        if (targets->list.items[i].fd >= 0)
            attach_send(targets->list.items[i].fd, &(struct attach_message){request, 0},
                        sizeof(struct attach_message));
    for (size_t i = first; i < targets->list.count; i++)
        if (targets->list.items[i].fd >= 0)
            hear(targets, &targets->list.items[i], request);
}
