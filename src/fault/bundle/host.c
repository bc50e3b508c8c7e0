/* What the host adds: the kernel's messages, the installer's log, the machine's state, and the task's output.
 */
#include "base/file.h"
#include "fault/bundle/gathering.h"
#include "fault/bundle/secrets.h"
#include "fault/machine/machine.h"

#include <errno.h>
#include <unistd.h>

enum { MESSAGES_READ = 32 << 20 };

/* The rest of the system log has other users' logins and commands, and the firewall's addresses. */
static bool is_about_cards(struct text line)
{
    static const char *const marks[] = {"[ascend]", "davinci", "devdrv",        "devmm",    "[drv",
                                        "pcieport", "AER:",    "Out of memory", "oom-kill", "Hardware Error"};
    if (!memmem(line.data, line.size, " kernel: ", strlen(" kernel: ")))
        return false;
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (memmem(line.data, line.size, marks[i], strlen(marks[i])))
            return true;
    return false;
}

static void take_messages(struct gathering *g, const char *name)
{
    int fd = open_regular(arena_text(&g->arena, "/var/log/%s", name));
    if (fd < 0)
        return;
    char *end = resize(NULL, MESSAGES_READ, 1);
    off_t length = lseek(fd, 0, SEEK_END);
    ssize_t size = read_at(fd, end, MESSAGES_READ, MAX(length - MESSAGES_READ, 0));
    close(fd);
    bytes kept = {0};
    for (struct text rest = {end, MAX(size, 0)}; rest.size;) {
        struct text line = text_line(&rest);
        if (is_about_cards(line)) {
            vec_append(&kept, line.data, line.size);
            vec_push(&kept, '\n');
        }
    }
    if (kept.count)
        take_text(g, PART_HOST, arena_text(&g->arena, "dfx/log/host/message/%s", name),
                  (struct text){kept.items, kept.count});
    vec_free(&kept);
    free(end);
}

static void take_task(struct gathering *g, const struct task *task)
{
    take_text(g, PART_HOST, "dfx/log/host/user_cmd", text_of(task->command));
    int error = mask_file(task->screen, &task->secrets);
    struct source screen;
    if (!error && source_at(g, task->screen, &screen))
        take_file(g, PART_HOST, &screen, "dfx/log/host/screen.txt");
    else
        add_note(&g->findings, "The task's output is left out, as it could not be searched for secrets.");
}

static void take_machine(struct gathering *g)
{
    const char *directory = arena_text(&g->arena, "%s/machine", g->scratch);
    int error = mkdir(directory, 0700) ? -errno : machine_write(directory, &g->findings);
    if (error)
        g->error = error;
    sources found = {0};
    list_below(g, directory, "", 1, NULL, NULL, &found);
    vec_each (source, &found)
        take_file(g, PART_MACHINE, source, "%s", source->name);
    g->absence[PART_MACHINE] = "see below";
    vec_free(&found);
}

void gather_host(struct gathering *g)
{
    take_messages(g, "syslog");
    take_messages(g, "messages");
    struct source install;
    if (source_at(g, "/var/log/ascend_seclog/ascend_install.log", &install) &&
        access(install.path, R_OK) == 0)
        take_file(g, PART_HOST, &install, "dfx/log/host/install/%s", install.name);
    if (g->request->task)
        take_task(g, g->request->task);
    g->absence[PART_HOST] = "no installer's log or kernel message on the cards can be read";
    take_machine(g);
}
