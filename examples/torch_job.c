/* Trains a small language model on the simulator under a stand-in for torch_npu.profiler, and prints the path
 * of the *_ascend_pt directory that it leaves. There is no PyTorch in it: torch/ writes the same records. */
#include "example.h"
#include "torch/device.h"
#include "torch/records.h"
#include "torch/training.h"

#include <acl/acl.h>
#include <acl/acl_prof.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static const char usage[] =
    "usage: torch_job [--output DIR] [--steps N] [--operators N] [--level 0|1|2] [--ranks N] [--rank N]\n"
    "                 [--shapes] [--memory] [--stack] [--modules] [--flops] [--gc] [--all]\n"
    "                 [--no-schedule] [--no-queue] [--db] [--release VERSION]\n";

struct job job = {.output = ".", .steps = 3, .level = 1, .ranks = 1, .has_schedule = true, .has_queue = true};

static char capture[PATH_MAX];

static const struct torch_layout *layout_option(const char *release)
{
    for (unsigned i = 0; i < TORCH_LAYOUTS; i++)
        if (strcasecmp(release, torch_layout(i)->release) == 0)
            return torch_layout(i);
    (void)fprintf(stderr, "--release takes one of these, not '%s':", release);
    for (unsigned i = 0; i < TORCH_LAYOUTS; i++)
        (void)fprintf(stderr, " %s", torch_layout(i)->release);
    (void)fputc('\n', stderr);
    exit(EXIT_USAGE);
}

static void read_switch(int option)
{
    job.record_shapes |= option == 'S' || option == 'a';
    job.profile_memory |= option == 'M' || option == 'a';
    job.with_stack |= option == 'T' || option == 'a';
    job.with_modules |= option == 'U' || option == 'a';
    job.with_flops |= option == 'F' || option == 'a';
    job.with_gc |= option == 'G' || option == 'a';
    job.has_schedule &= option != 'C';
    job.has_queue &= option != 'Q';
    job.exports_db |= option == 'D';
}

static void read_options(int argc, char **argv)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"steps", required_argument, NULL, 's'},
        {"operators", required_argument, NULL, 'n'},
        {"level", required_argument, NULL, 'l'},
        {"ranks", required_argument, NULL, 'R'},
        {"rank", required_argument, NULL, 'r'},
        {"release", required_argument, NULL, 'v'},
        {"shapes", no_argument, NULL, 'S'},
        {"memory", no_argument, NULL, 'M'},
        {"stack", no_argument, NULL, 'T'},
        {"modules", no_argument, NULL, 'U'},
        {"flops", no_argument, NULL, 'F'},
        {"gc", no_argument, NULL, 'G'},
        {"all", no_argument, NULL, 'a'},
        {"no-schedule", no_argument, NULL, 'C'},
        {"no-queue", no_argument, NULL, 'Q'},
        {"db", no_argument, NULL, 'D'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    const char *rank = "0";
    int option = 0;
    job.layout = torch_layout(0);
    while ((option = getopt_long(argc, argv, "", options, NULL)) != -1 && option != '?' && option != 'h') {
        if (option == 'o')
            job.output = optarg;
        else if (option == 's')
            job.steps = number_option("--steps", optarg, 1, 1000000);
        else if (option == 'n')
            job.operators = number_option("--operators", optarg, 1, INT_MAX);
        else if (option == 'l')
            job.level = number_option("--level", optarg, 0, 2);
        else if (option == 'R')
            job.ranks = number_option("--ranks", optarg, 1, 8);
        else if (option == 'r')
            rank = optarg;
        else if (option == 'v')
            job.layout = layout_option(optarg);
        else
            read_switch(option);
    }
    if (option != -1 || optind < argc) {
        (void)fputs(usage, option == 'h' ? stdout : stderr);
        exit(option == 'h' ? EXIT_SUCCESS : EXIT_USAGE);
    }
    job.rank = number_option("--rank", rank, 0, job.ranks - 1);
}

static int64_t clock_ns(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static void make_capture(void)
{
    int64_t ns = clock_ns(CLOCK_REALTIME);
    struct tm local;
    char date[16];
    CHECK(!strftime(date, sizeof date, "%Y%m%d%H%M%S", localtime_r(&(time_t){ns / 1000000000}, &local)));
    int size = snprintf(capture, sizeof capture, "%s/worker%ld_%d_%s%03d_ascend_pt", job.output, job.rank,
                        getpid(), date, (int)(ns / 1000000 % 1000));
    CHECK(size >= (int)sizeof capture);
    if ((mkdir(job.output, 0750) != 0 && errno != EEXIST) || mkdir(capture, 0750) != 0) {
        (void)fprintf(stderr, "cannot make %s: %s\n", capture, strerror(errno));
        exit(EXIT_FAILURE);
    }
}

/* The switches of torch_npu/csrc/profiler/profiler_mgr.h. */
static aclprofConfig *start_profiler(void)
{
    uint64_t types = ACL_PROF_ACL_API;
    types |= job.level ? ACL_PROF_TASK_TIME | ACL_PROF_HCCL_TRACE | ACL_PROF_AICORE_METRICS
                       : ACL_PROF_TASK_TIME_L0;
    types |= job.level == 2 ? ACL_PROF_RUNTIME_API | ACL_PROF_AICPU : 0;
    types |= job.profile_memory ? ACL_PROF_TASK_MEMORY : 0;
    CHECK(aclprofInit(capture, strlen(capture)));
    if (job.profile_memory)
        CHECK(aclprofSetConfig(ACL_PROF_SYS_HARDWARE_MEM_FREQ, "50", 2));
    aclprofConfig *config =
        aclprofCreateConfig(&(uint32_t){(uint32_t)job.rank}, 1,
                            job.level ? ACL_AICORE_PIPE_UTILIZATION : ACL_AICORE_NONE, NULL, types);
    CHECK(aclprofStart(config));
    return config;
}

static FILE *create(const char *name)
{
    char path[PATH_MAX + 64];
    (void)snprintf(path, sizeof path, "%s/%s", capture, name);
    FILE *file = fopen(path, "w");
    CHECK(!file);
    return file;
}

static const char *truth(bool value)
{
    return value ? "true" : "false";
}

static void print_config(FILE *out)
{
    (void)fputs("\"config\": {\"common_config\": {\"activities\": [\"ProfilerActivity.CPU\", "
                "\"ProfilerActivity.NPU\"], \"schedule\": {",
                out);
    if (job.has_schedule)
        (void)fprintf(out, "\"wait\": 0, \"active\": %ld, \"warmup\": 1, \"repeat\": 1, \"skip_first\": 0",
                      job.steps);
    (void)fprintf(out,
                  "}, \"record_shapes\": %s, \"profile_memory\": %s, \"with_stack\": %s, \"with_flops\": %s, "
                  "\"with_modules\": %s},\n",
                  truth(job.record_shapes), truth(job.profile_memory), truth(job.with_stack),
                  truth(job.with_flops), truth(job.with_modules));
    (void)fprintf(
        out,
        "\"experimental_config\": {\"_profiler_level\": \"Level%ld\", \"_aic_metrics\": \"ACL_AICORE_%s\", "
        "\"_l2_cache\": false, \"_data_simplification\": true, \"_export_type\": [\"text\"%s], "
        "\"_gc_detect_threshold\": %s, \"_sys_io\": false, \"_sys_interconnection\": false}},\n",
        job.level, job.level ? "PIPE_UTILIZATION" : "NONE", job.exports_db ? ", \"db\"" : "",
        job.with_gc ? "0.0" : "null");
}

static void write_info(uint64_t start_count, int64_t start_ns)
{
    char name[48] = "profiler_info.json";
    if (job.ranks > 1)
        (void)snprintf(name, sizeof name, "profiler_info_%ld.json", job.rank);
    FILE *out = create(name);
    (void)fputc('{', out);
    print_config(out);
    if (job.ranks > 1)
        (void)fprintf(out, "\"rank_id\": %ld,\n", job.rank);
    if (job.layout == torch_layout(0))
        (void)fputs("\"torch_npu_version\": \"2.9.0.post2\", \"cann_version\": \"9.0.0\",\n", out);
    (void)fprintf(out,
                  "\"start_info\": {\"syscnt_enable\": %s, \"freq\": %" PRId64 ", \"start_cnt\": %" PRIu64
                  ", \"start_monotonic\": %" PRId64 "},\n"
                  "\"end_info\": {\"collectionTimeEnd\": %" PRId64 ", \"MonotonicTimeEnd\": %" PRId64 "}}\n",
                  truth(counter_khz()), counter_khz() / 1000, start_count, start_ns, clock_ns(CLOCK_REALTIME),
                  clock_ns(CLOCK_MONOTONIC_RAW));
    CHECK(fclose(out));

    out = create("profiler_metadata.json");
    (void)fputs("{\"ENV_VARIABLES\": {\"ASCEND_GLOBAL_LOG_LEVEL\": \"\", \"HCCL_ALGO\": \"\"}}", out);
    CHECK(fclose(out));
}

int main(int argc, char **argv)
{
    read_options(argc, argv);
    make_capture();
    CHECK(aclInit(NULL));
    device_open();
    records_open(capture);
    aclprofConfig *config = start_profiler();
    uint64_t start_count = now();
    int64_t start_ns = clock_ns(CLOCK_MONOTONIC_RAW);

    train();

    CHECK(aclprofStop(config));
    CHECK(aclprofDestroyConfig(config));
    CHECK(aclprofFinalize());
    records_close();
    write_info(start_count, start_ns);
    device_close();
    CHECK(aclFinalize());
    puts(capture);
    return EXIT_SUCCESS;
}
