/* host_{cpu,mem,disk,network}.data: copies of /proc files and iotop's output. */
#include "model/host_usage.h"

#include "base/number.h"
#include "capture/lines.h"
#include "model/loading.h"
#include "model/proc_text.h"

#include <math.h>

enum { PERCENT_PLACES = 6, PAGE_KIB = 4, BYTES_PER_MBIT = 125000 };

/* A counter's last value, and the sample that it is from. Samples count from 2, so that 0 is never the last.
 */
struct last_seen {
    uint64_t sample, values[2];
};

/* The samples of a stream that opens each with "time <ns>". */
struct timing {
    uint64_t sample;
    uint32_t gaps;
    int64_t time, time_before;
    double seconds, seconds_before; /* Since boot. Rates from these match the vendor's to the last digit. */
};

static bool is_time_line(struct text line)
{
    return text_starts(line, "time ");
}

static void begin_sample(struct timing *timing, struct lines *lines, struct text line)
{
    uint64_t ns = 0;
    next_word(&line);
    timing->time_before = timing->time;
    timing->time = next_numbers(&line, &ns, 1) ? monotonic_time(&lines->side, ns) : BAD_TIME;
    timing->seconds_before = timing->seconds;
    timing->seconds = (double)ns / 1e9;
    lines->malformed += timing->time == BAD_TIME;
    /* No interval reaches over a gap, or begins or ends at an unknown time. */
    bool follows = timing->gaps == lines->gaps && timing->time != BAD_TIME && timing->time_before != BAD_TIME;
    timing->sample += follows ? 1 : 2;
    timing->gaps = lines->gaps;
}

static bool is_in_sample(const struct timing *timing, const struct lines *lines)
{
    return timing->time != BAD_TIME && timing->gaps == lines->gaps;
}

/* The ticks that the process's threads used in one interval. A thread's go to the CPU that it last ran on. */
struct cpu_interval {
    double ticks; /* Its length. 0 if there is no such interval. */
    VEC(struct cpu_share {
        uint64_t sample;
        double ticks;
    })
    shares; /* By CPU. */
    indices cpus;
};

static void end_cpu_interval(struct host_usage_of_host *usage, struct cpu_interval *interval, int64_t start)
{
    double total = 0;
    vec_each (cpu, &interval->cpus) {
        double used = interval->shares.items[*cpu].ticks;
        total += used;
        if (used > interval->ticks) /* Threads have moved, and it is not known from where. */
            continue;
        *series_add(&usage->cpus, start, *cpu) = rounded(used * 100 / interval->ticks, PERCENT_PLACES);
        usage->cpu_0_leads |= *cpu == 0 && !usage->cpu_mean.count;
    }
    double capacity = interval->ticks * (double)usage->cpu_count;
    if (interval->ticks > 0)
        *series_add(&usage->cpu_mean, start, 0) =
            capacity > 0 ? rounded(total * 100 / capacity, PERCENT_PLACES) : 0;
    interval->cpus.count = 0;
    interval->ticks = 0;
}

static void add_cpu_share(struct cpu_interval *interval, uint64_t sample, uint32_t cpu, uint64_t ticks)
{
    while (interval->shares.count <= cpu)
        vec_push(&interval->shares, {0});
    struct cpu_share *share = &interval->shares.items[cpu];
    if (share->sample != sample) {
        *share = (struct cpu_share){sample, 0};
        vec_push(&interval->cpus, cpu);
    }
    share->ticks += fmin((double)ticks, interval->ticks);
}

/* A sample is "time <ns>", /proc/uptime, and each thread's stat. */
static void read_cpu(struct host_usage_of_host *usage, struct lines *lines)
{
    enum { MOST_CPUS = 1 << 16 };
    double ticks_per_second = meta_real(lines->side.info, "sysClockFreq", 100);
    struct timing timing = {.time = BAD_TIME};
    struct cpu_interval interval = {0};
    struct last_seen uptime = {0};
    struct intern ids = {0};
    VEC(struct last_seen) threads = {0};
    bool awaits_uptime = false;
    for (struct text line; lines_next(lines, &line);) {
        struct task_stat stat;
        if (is_time_line(line)) {
            end_cpu_interval(usage, &interval, timing.time_before);
            begin_sample(&timing, lines, line);
            awaits_uptime = true;
        } else if (!line.size || !is_in_sample(&timing, lines)) {
            continue;
        } else if (awaits_uptime) {
            uint64_t now = 0; /* In hundredths of a second. */
            awaits_uptime = false;
            if (!parse_fixed(next_word(&line), 2, &now)) {
                lines->malformed++;
                continue;
            }
            if (uptime.sample + 1 == timing.sample && now > uptime.values[0])
                interval.ticks = (double)(now - uptime.values[0]) * ticks_per_second / 100;
            uptime = (struct last_seen){timing.sample, {now}};
        } else if (parse_task_stat(line, &stat, true) && stat.cpu < MOST_CPUS) {
            uint32_t index = intern(&ids, &stat.id, sizeof stat.id);
            if (index == threads.count)
                vec_push(&threads, {0});
            struct last_seen *last = &threads.items[index];
            if (interval.ticks > 0 && last->sample + 1 == timing.sample && stat.own_ticks >= last->values[0])
                add_cpu_share(&interval, timing.sample, stat.cpu, stat.own_ticks - last->values[0]);
            *last = (struct last_seen){timing.sample, {stat.own_ticks}};
        } else {
            lines->malformed++;
        }
    }
    end_cpu_interval(usage, &interval, timing.time_before);
    vec_free(&interval.shares);
    vec_free(&interval.cpus);
    vec_free(&threads);
    intern_free(&ids);
}

/* A line is the time and the process's statm. */
static void read_memory(struct host_usage_of_host *usage, struct lines *lines)
{
    enum { TIME, SIZE, RESIDENT, FIELDS };
    int64_t start = BAD_TIME;
    uint32_t gaps = 0;
    for (struct text line; lines_next(lines, &line);) {
        uint64_t fields[FIELDS];
        if (!line.size)
            continue;
        int64_t time = next_numbers(&line, fields, FIELDS) == FIELDS
                           ? monotonic_time(&lines->side, fields[TIME])
                           : BAD_TIME;
        lines->malformed += time == BAD_TIME;
        if (time != BAD_TIME && start != BAD_TIME && gaps == lines->gaps)
            *series_add(&usage->memory, start, 0) = rounded(
                (double)fields[RESIDENT] * PAGE_KIB * 100 / (double)usage->memory_kib, PERCENT_PLACES);
        start = time;
        gaps = lines->gaps;
    }
}

/* Takes a number and its unit. */
static double take_disk_rate(struct text *line)
{
    static const char *const units[] = {"B/s", "K/s", "M/s", "G/s", "T/s"};
    uint64_t millionths = 0;
    bool is_number = parse_fixed(next_word(line), 6, &millionths);
    struct text unit = next_word(line);
    for (int i = 0; is_number && i < (int)COUNT_OF(units); i++)
        if (text_is(unit, units[i]))
            return ldexp((double)millionths / 1e6, 10 * (i - 1));
    return NAN;
}

/* "start_time <ns>", and then iotop's output, with a line for the process in each period:
 * <clock> <pid> <priority> <user> <read rate> <write rate> <swap in> % <waiting> % <command> */
static void read_disk(struct host_usage_of_host *usage, struct lines *lines)
{
    double period_ns = 1e9 / fmax(meta_real(lines->side.sample, "host_disk_freq", 50), 1);
    int64_t start = BAD_TIME;
    uint64_t periods = 0;
    uint32_t gaps = 0;
    for (struct text line; lines_next(lines, &line);) {
        struct text first = next_word(&line);
        uint64_t number = 0, waiting = 0;
        if (!next_numbers(&line, &number, 1)) /* Totals and headings. */
            continue;
        if (text_is(first, "start_time")) {
            start = monotonic_time(&lines->side, number);
            periods = 0;
            gaps = lines->gaps;
            continue;
        }
        next_word(&line);
        next_word(&line);
        double read_rate = take_disk_rate(&line), write_rate = take_disk_rate(&line);
        int64_t since_start = (int64_t)((double)periods++ * period_ns);
        if (start == BAD_TIME || gaps != lines->gaps || isnan(read_rate + write_rate)) {
            lines->malformed++;
            continue;
        }
        /* Without the kernel's delay accounting, "?unavailable?" stands for both percentages. */
        next_word(&line);
        bool has_waiting = text_is(next_word(&line), "%") && parse_fixed(next_word(&line), 6, &waiting);
        double *values = series_add(&usage->disk, start + since_start, 0);
        values[USAGE_PERCENT] = has_waiting ? (double)waiting / 1e6 : 0;
        values[DISK_READ] = read_rate;
        values[DISK_WRITE] = write_rate;
    }
}

struct traffic {
    double bytes;
    uint32_t cards;
    double last_speed; /* In bytes a second. The vendor holds the cards' mean against the last one's speed. */
};

static void end_network_interval(struct host_usage_of_host *usage, struct traffic *traffic,
                                 const struct timing *timing)
{
    if (traffic->cards && timing->seconds > timing->seconds_before) {
        double rate = traffic->bytes / (timing->seconds - timing->seconds_before);
        double *values = series_add(&usage->network, timing->time_before, 0);
        values[USAGE_PERCENT] = rounded(rate / traffic->cards * 100 / traffic->last_speed, PERCENT_PLACES);
        values[NETWORK_RATE] = rate / 1024;
    }
    *traffic = (struct traffic){0};
}

/* A sample is "time <ns>" and the lines of /proc/net/dev. Only the cards whose speed info.json has count. */
static void read_network(struct host_usage_of_host *usage, struct lines *lines)
{
    enum { RECEIVED = 0, SENT = 8, FIELDS };
    const json_t *listed = json_object_get(lines->side.info, "netCard");
    struct card {
        double speed;
        struct last_seen last;
    } *cards = zeroed(json_array_size(listed) + 1, sizeof *cards);
    struct intern names = {0};
    for (size_t i = 0; i < json_array_size(listed); i++) {
        const json_t *card = json_array_get(listed, i);
        double speed = meta_real(card, "speed", -1) * BYTES_PER_MBIT;
        if (speed <= 0)
            continue;
        cards[intern_string(&names, meta_text(card, "netCardName"))].speed = speed;
        usage->network_capacity += speed / 1024;
    }
    struct timing timing = {.time = BAD_TIME};
    struct traffic traffic = {0};
    for (struct text line; lines_next(lines, &line);) {
        if (is_time_line(line)) {
            end_network_interval(usage, &traffic, &timing);
            begin_sample(&timing, lines, line);
            continue;
        }
        struct text title = without_blanks(text_cut(&line, ':'));
        uint32_t index = intern_find(&names, title.data, title.size);
        uint64_t fields[FIELDS];
        if (index == NONE || !is_in_sample(&timing, lines))
            continue;
        if (next_numbers(&line, fields, FIELDS) < FIELDS) {
            lines->malformed++;
            continue;
        }
        struct last_seen *last = &cards[index].last;
        if (last->sample + 1 == timing.sample && fields[RECEIVED] >= last->values[0] &&
            fields[SENT] >= last->values[1]) {
            traffic.bytes += (double)(fields[RECEIVED] - last->values[0] + fields[SENT] - last->values[1]);
            traffic.cards++;
        }
        traffic.last_speed = cards[index].speed;
        *last = (struct last_seen){timing.sample, {fields[RECEIVED], fields[SENT]}};
    }
    end_network_interval(usage, &traffic, &timing);
    intern_free(&names);
    free(cards);
}

static void read_host(struct host_loading *host)
{
    static const struct {
        const char *kind, *effect;
        void (*read)(struct host_usage_of_host *usage, struct lines *lines);
    } streams[] = {
        {"host_cpu.data", "samples of host_cpu_usage are missing", read_cpu},
        {"host_mem.data", "samples of host_mem_usage are missing", read_memory},
        {"host_disk.data", "samples of host_disk_usage are missing", read_disk},
        {"host_network.data", "samples of host_network_usage are missing", read_network},
    };
    struct host_usage_of_host *usage = arena_zeroed(&host->profile->arena, 1, sizeof *usage);
    *usage = (struct host_usage_of_host){
        .cpus = {.width = 1},
        .cpu_mean = {.width = 1},
        .memory = {.width = 1},
        .disk = {.width = DISK_WRITE + 1},
        .network = {.width = NETWORK_RATE + 1},
        .cpu_count = meta_integer(host->side->info, "cpuNums", 0),
        .memory_kib = meta_integer(host->side->info, "memoryTotal", 0),
    };
    host->profile->host_usage = usage;
    for (size_t i = 0; i < COUNT_OF(streams); i++) {
        struct lines lines;
        lines_open(&lines, host->side, side_stream(host->side, streams[i].kind), streams[i].effect,
                   host->findings);
        streams[i].read(usage, &lines);
    }
}

static bool has_samples(const struct profile *profile)
{
    const struct host_usage_of_host *usage = profile->host_usage;
    return usage->cpu_mean.count + usage->memory.count + usage->disk.count + usage->network.count > 0;
}

static void release(struct profile *profile)
{
    struct host_usage_of_host *usage = profile->host_usage;
    series_free(&usage->cpus);
    series_free(&usage->cpu_mean);
    series_free(&usage->memory);
    series_free(&usage->disk);
    series_free(&usage->network);
}

const struct subject host_usage_subject = {
    .read_host = read_host, .has_records = has_samples, .release = release};
