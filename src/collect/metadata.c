#include "collect/metadata.h"

#include "collect/clock.h"
#include "collect/driver.h"
#include "collect/files.h"
#include "collect/host/proc.h"
#include "collect/runtime.h"
#include "collect/sample_json.h"
#include "format/profiler_abi.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { NO_CHIP = 255 }; /* The platform_version of a host without a card. */

struct facts {
    const struct capture_part *part;
    struct clock_pair clocks;
    uint64_t wall_ns, monotonic_ns;
};

static bool is_host(const struct capture_part *part)
{
    return part->device == DEVICE_LIMIT;
}

/* Not with %f, whose decimal point follows the application's locale. */
static void print_mhz(FILE *out, const char *key, int64_t khz)
{
    fprintf(out, "\"%s\":\"", key);
    if (khz)
        fprintf(out, "%" PRId64 ".%03" PRId64 "000", khz / 1000, khz % 1000);
    fputs("\",", out);
}

static void print_cpus(FILE *out, const char *key, int64_t first, int64_t count)
{
    fprintf(out, "\"%s\":\"", key);
    for (int64_t i = 0; i < count; i++)
        fprintf(out, "%s%" PRId64, i ? "," : "", first + i);
    fputs("\",", out);
}

static void print_device(FILE *out, const struct capture_part *part)
{
    static const struct {
        const char *key;
        enum driver_module module;
        enum driver_info info;
    } numbers[] = {
        {"env_type", DRIVER_SYSTEM, INFO_ENVIRONMENT},
        {"ctrl_cpu_core_num", DRIVER_CONTROL_CPU, INFO_CORE_COUNT},
        {"ctrl_cpu_endian_little", DRIVER_CONTROL_CPU, INFO_LITTLE_ENDIAN},
        {"ts_cpu_core_num", DRIVER_SCHEDULER_CPU, INFO_CORE_COUNT},
        {"ai_cpu_core_num", DRIVER_AI_CPU, INFO_CORE_COUNT},
        {"ai_cpu_core_id", DRIVER_AI_CPU, INFO_ID},
        {"aicpu_occupy_bitmap", DRIVER_AI_CPU, INFO_OCCUPIED_CORES},
        {"ai_core_num", DRIVER_CUBE, INFO_CORE_COUNT},
        {"ai_core_id", DRIVER_CUBE, INFO_ID},
        {"aiv_num", DRIVER_VECTOR, INFO_CORE_COUNT},
    };
    uint32_t id = part->device;
    fputc('{', out);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        fprintf(out, "\"%s\":%" PRId64 ",", numbers[i].key,
                driver_info(id, numbers[i].module, numbers[i].info, 0));
    if (part->settings->has_application)
        fprintf(out, "\"logical_id\":%u,\"physical_id\":%u,", runtime_logical_id(id), driver_physical_id(id));
    print_cpus(out, "ctrl_cpu", 0, driver_info(id, DRIVER_CONTROL_CPU, INFO_CORE_COUNT, 0));
    print_cpus(out, "ai_cpu", driver_info(id, DRIVER_AI_CPU, INFO_ID, 0),
               driver_info(id, DRIVER_AI_CPU, INFO_CORE_COUNT, 0));
    int64_t khz = driver_counter_khz(id, INFO_DEVICE_COUNTER_KHZ);
    print_mhz(out, "hwts_frequency", khz ? khz : part->chip->counter_khz);
    int64_t cube_mhz = driver_info(id, DRIVER_CUBE, INFO_CORE_MHZ, 0);
    int64_t vector_mhz = driver_info(id, DRIVER_VECTOR, INFO_CORE_MHZ, 0);
    fprintf(out, "\"aic_frequency\":\"%" PRId64 "\",\"aiv_frequency\":\"%" PRId64 "\",\"id\":%u}", cube_mhz,
            vector_mhz ? vector_mhz : cube_mhz, id);
}

/* Those that have a speed, in Mbit/s. */
static void print_network_cards(FILE *out)
{
    struct proc_buffer buffer = {0};
    int count = 0;
    fputs("\"netCard\":[", out);
    DIR *cards = opendir("/sys/class/net");
    for (const struct dirent *card; cards && (card = readdir(cards));) {
        long speed = strtol(proc_read(&buffer, "/sys/class/net/%s/speed", card->d_name).data, NULL, 10);
        if (speed <= 0)
            continue;
        fputs(count++ ? ",{" : "{", out);
        print_json_member(out, "netCardName", card->d_name);
        fprintf(out, "\"speed\":%ld}", speed);
    }
    fprintf(out, "],\"netCardNums\":%d,", count);
    if (cards)
        closedir(cards);
    free(buffer.bytes);
}

/* The vendor's parser pairs the ends of ranges by this release's rules, and by those of 8.5 without it. */
static void print_cann_version(FILE *out)
{
    static const char key[] = "Version=";
    const char *home = getenv("ASCEND_HOME_PATH");
    if (!home)
        return;
    struct proc_buffer buffer = {0};
    for (struct text rest = proc_read(&buffer, "%s/share/info/runtime/version.info", home); rest.size;) {
        struct text line = text_line(&rest);
        if (text_starts(line, key)) {
            char version[64];
            snprintf(version, sizeof version, "%.*s", (int)(line.size - strlen(key)),
                     line.data + strlen(key));
            print_json_member(out, "cannVersion", version);
            break;
        }
    }
    free(buffer.bytes);
}

static void print_info(FILE *out, const struct facts *facts)
{
    const struct capture_part *part = facts->part;
    struct utsname system = {0};
    struct sysinfo machine = {0};
    uname(&system);
    sysinfo(&machine);
    char os[sizeof system];
    snprintf(os, sizeof os, "%s-%s-%s", system.sysname, system.release, system.version);

    fputs("{\"version\":\"1.0\",\"jobInfo\":\"NA\",\"rank_id\":-1,", out);
    print_network_cards(out);
    print_cann_version(out);
    print_json_member(out, "OS", os);
    print_json_member(out, "hostname", system.nodename);
    print_json_member(out, "hwtype", system.machine);
    print_json_member(out, "pid_name", program_invocation_short_name);
    fprintf(out, "\"pid\":\"%d\",",
            part->settings->has_application ? getpid() : settings_watched(part->settings));
    fprintf(out, "\"platform_version\":\"%d\",\"drvVersion\":%d,",
            part->chip ? part->chip->platform : NO_CHIP, driver_get() ? driver_get()->api_version : 0);
    fprintf(out, "\"memoryTotal\":%lu,\"cpuNums\":%d,\"sysClockFreq\":%ld,",
            machine.totalram * machine.mem_unit / 1024, get_nprocs(), sysconf(_SC_CLK_TCK));
    fputs("\"CPU\":[{", out);
    print_mhz(out, "Frequency", host_clock_khz());
    fprintf(out, "\"Id\":0,\"Name\":\"\",\"Type\":\"\",\"Logical_CPU_Count\":\"%d\"}],", get_nprocs());
    if (is_host(part)) {
        fputs("\"devices\":\"\",\"DeviceInfo\":[]}", out);
        return;
    }
    fprintf(out, "\"devices\":\"%u\",\"DeviceInfo\":[", part->device);
    print_device(out, part);
    fputs("]}", out);
}

static void print_sample(FILE *out, const struct facts *facts)
{
    sample_json_print(out, facts->part->settings, facts->part->chip, facts->part->device);
}

static void print_wall_time(FILE *out, const struct facts *facts, const char *edge, const char *other_edge)
{
    uint64_t wall_us = facts->wall_ns / 1000;
    time_t seconds = (time_t)(wall_us / 1000000);
    struct tm local = {0};
    char date[32] = "";
    strftime(date, sizeof date, "%F %T", localtime_r(&seconds, &local) ? &local : &(struct tm){0});
    fprintf(out, "{\"collectionTime%s\":\"%" PRIu64 "\",\"collectionDate%s\":\"%s.%06" PRIu64 "\",", edge,
            wall_us, edge, date, wall_us % 1000000);
    fprintf(out, "\"collectionTime%s\":\"\",\"collectionDate%s\":\"\",\"clockMonotonicRaw\":\"%" PRIu64 "\"}",
            other_edge, other_edge, facts->monotonic_ns);
}

static void print_start(FILE *out, const struct facts *facts)
{
    print_wall_time(out, facts, "Begin", "End");
}

static void print_end(FILE *out, const struct facts *facts)
{
    print_wall_time(out, facts, "End", "Begin");
}

static void print_moment(FILE *out, struct moment moment)
{
    fprintf(out, "clock_monotonic_raw: %" PRIu64 "\ncntvct: %" PRIu64 "\n", moment.monotonic_ns,
            moment.count);
}

static void print_host_clock(FILE *out, const struct facts *facts)
{
    if (is_host(facts->part))
        fputs("[Host]\n", out);
    else
        fprintf(out, "[Device%u]\n", facts->part->device);
    print_moment(out, facts->clocks.host);
    fprintf(out, "cntvct_diff: %" PRIu64 "\n", facts->clocks.host_counts_later);
}

static void print_device_clock(FILE *out, const struct facts *facts)
{
    print_moment(out, facts->clocks.device);
}

struct metadata_file {
    const char *name;
    void (*print)(FILE *out, const struct facts *facts);
    bool numbered; /* On a device, the name ends with the device's number. */
    bool device_only;
};

static bool name_directory(char path[PATH_MAX], const struct capture_part *part)
{
    return is_host(part) ? format_path(path, "%s/host", part->capture)
                         : format_path(path, "%s/device_%u", part->capture, part->device);
}

static bool write_file(const struct metadata_file *file, const struct facts *facts)
{
    const struct capture_part *part = facts->part;
    char directory[PATH_MAX];
    char path[PATH_MAX];
    char suffix[16] = "";
    if (file->numbered && !is_host(part))
        snprintf(suffix, sizeof suffix, ".%u", part->device);
    struct draft draft;
    if (!name_directory(directory, part) || !format_path(path, "%s/%s%s", directory, file->name, suffix) ||
        !draft_open(&draft))
        return false;
    file->print(draft.out, facts);
    return draft_publish(&draft, path) && mark_done(path, draft.size, false);
}

static struct facts facts_now(const struct capture_part *part)
{
    struct facts facts = {part, {.host = host_moment()}, .wall_ns = clock_ns(CLOCK_REALTIME)};
    facts.monotonic_ns = clock_ns(CLOCK_MONOTONIC_RAW);
    /* Both are whole microseconds, or the vendor's parser rounds their difference to a quarter of one. */
    facts.wall_ns -= facts.monotonic_ns % 1000;
    facts.monotonic_ns -= facts.monotonic_ns % 1000;
    return facts;
}

bool metadata_begin(const struct capture_part *part, char *data, uint64_t *began_ns)
{
    static const struct metadata_file files[] = {
        {"start_info", print_start, true, false},          {"info.json", print_info, true, false},
        {"sample.json", print_sample, false, false},       {"host_start.log", print_host_clock, true, false},
        {"dev_start.log", print_device_clock, true, true},
    };
    struct facts facts = facts_now(part);
    *began_ns = facts.monotonic_ns;
    if (!is_host(part) && !clock_pair_with(part->device, &facts.clocks)) {
        errno = ENODEV;
        return false;
    }
    char directory[PATH_MAX];
    if (!name_directory(directory, part) || !format_path(data, "%s/data", directory) ||
        mkdir(directory, CAPTURE_DIRECTORY_MODE) != 0 || mkdir(data, CAPTURE_DIRECTORY_MODE) != 0)
        return false;
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        if (!(files[i].device_only && is_host(part)) && !write_file(&files[i], &facts))
            return false;
    return true;
}

bool metadata_ended(const struct capture_part *part, uint64_t ago_ns)
{
    struct facts facts = {part, .wall_ns = clock_ns(CLOCK_REALTIME) - ago_ns,
                          .monotonic_ns = clock_ns(CLOCK_MONOTONIC_RAW) - ago_ns};
    facts.monotonic_ns -= facts.monotonic_ns % 1000;
    return write_file(&(struct metadata_file){"end_info", print_end, true, false}, &facts);
}

bool metadata_end(const struct capture_part *part)
{
    return metadata_ended(part, 0);
}
