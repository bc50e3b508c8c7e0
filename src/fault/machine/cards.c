#include "fault/machine/cards.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* The child gives up our streams: if it sticks in the kernel, it must not hold a pipeline open. */
static pid_t fork_quietly(void)
{
    pid_t child = fork();
    if (child == 0) {
        int null = open("/dev/null", O_RDWR | O_CLOEXEC);
        for (int fd = 0; fd <= STDERR_FILENO && null >= 0; fd++)
            dup2(null, fd);
        alarm(2 * DRIVER_PATIENCE_S); /* In case we are gone by then. */
    }
    return child;
}

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* One that is late is killed and not waited for, as it may never end. */
static void wait_for(const pid_t *children, int count)
{
    int64_t deadline = now_ms() + DRIVER_PATIENCE_S * INT64_C(1000);
    for (int i = 0; i < count; i++)
        while (children[i] > 0 && waitpid(children[i], NULL, WNOHANG) == 0) {
            if (now_ms() > deadline) {
                kill(children[i], SIGKILL);
                break;
            }
            nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        }
}

struct cards *cards_read(int device)
{
    struct cards *cards =
        mmap(NULL, sizeof *cards, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (cards == MAP_FAILED)
        fatal("out of memory");
    snprintf(cards->trouble, sizeof cards->trouble,
             "the driver crashed, or did not list its devices within %d s", DRIVER_PATIENCE_S);
    pid_t children[DEVICE_LIMIT] = {fork_quietly()};
    if (children[0] == 0) {
        ask_for_devices(cards);
        _exit(0);
    }
    if (children[0] < 0)
        snprintf(cards->trouble, sizeof cards->trouble, "cannot start a process: %s", strerror(errno));
    wait_for(children, 1);

    int asked = 0;
    for (struct card *card = cards->list; card < cards->list + cards->count; card++) {
        card->alarm_count = -1;
        for (int i = 0; i < READING_COUNT; i++)
            card->readings[i] = UNSAID;
        card->is_asked =
            device == ALL_DEVICES || device == card->id || (device == FIRST_DEVICE && card == cards->list);
        if (!card->is_asked)
            continue;
        children[asked] = fork_quietly();
        if (children[asked++] == 0) {
            ask_device(card);
            card->is_finished = true;
            _exit(0);
        }
    }
    wait_for(children, asked);
    return cards;
}

void cards_free(struct cards *cards)
{
    munmap(cards, sizeof *cards);
}
