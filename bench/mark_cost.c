/* What a mark costs its thread, through mstx and with the poller writing slices.
 * usage: msprof --simulate --msproftx=on --output=DIR mark_cost */
#include <acl/acl.h>
#include <mstx/ms_tools_ext.h>
#include <stdio.h>
#include <time.h>

enum { BATCH = 10000, BATCHES = 30, PAUSE_NS = 20 * 1000 * 1000 };

/* The thread's own clock leaves out other processes. */
static double cpu_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void mark(void)
{
    mstxMarkA("decoder layer 12: attention", NULL);
}

static void range(void)
{
    mstxRangeEnd(mstxRangeStartA("decoder layer 12: attention", NULL));
}

static void measure(const char *title, void (*call)(void))
{
    double spent = 0;
    for (int batch = 0; batch < BATCHES; batch++) {
        double begin = cpu_ns();
        for (int i = 0; i < BATCH; i++)
            call();
        spent += cpu_ns() - begin;
        nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
    }
    printf("%-20s %5.1f ns\n", title, spent / BATCH / BATCHES);
}

int main(void)
{
    if (aclInit(NULL) || aclrtSetDevice(0))
        return 1;
    measure("a mark", mark);
    measure("both ends of a range", range);
    return aclFinalize();
}
