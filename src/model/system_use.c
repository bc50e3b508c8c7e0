/* Copies of /proc/stat, /proc/meminfo and each process's stat and statm. A sample opens with the lines
 * "TimeStamp:", "Index:" and "DataLen:", and ends with an empty one. */
#include "model/system_use.h"

#include "base/number.h"
#include "base/parallel.h"
#include "capture/lines.h"
#include "model/loading.h"
#include "model/proc_text.h"
#include "model/series.h"

#include <math.h>

enum { TITLE_ROOM = 256, MOST_CPUS = 1 << 16 };

/* The reading of one stream. Streams are read side by side. */
struct job {
    const struct side *side;
    struct stream *stream;
    const struct source *source;
    struct system_use *use;
    struct findings findings;
    struct process_use process;
    uint64_t samples;
    char title[TITLE_ROOM];
};

struct source {
    const char *kind, *effect; /* The kind of a process's stream has "<pid>-" in front. */
    void (*read)(struct job *job, struct lines *lines);
};

static bool is_framing(struct text line)
{
    return !line.size || text_starts(line, "TimeStamp:") || text_starts(line, "Index:") ||
           text_starts(line, "DataLen:");
}

static bool lists_cpu(const struct side *side, const char *key, uint64_t cpu)
{
    uint64_t listed = 0;
    for (struct text rest = text_of(meta_text(side_device_info(side), key)); rest.size;)
        if (parse_unsigned(text_cut(&rest, ','), &listed) && listed == cpu)
            return true;
    return false;
}

enum cpu_group device_cpu_group(const struct side *side, uint64_t cpu)
{
    return lists_cpu(side, "ctrl_cpu", cpu) ? CPUS_CONTROL
           : lists_cpu(side, "ai_cpu", cpu) ? CPUS_AI
                                            : CPU_GROUPS;
}

static void read_system_cpu(struct job *job, struct lines *lines)
{
    /* The line for all CPUs, and then each one's. */
    VEC(struct cpu_line {
        bool is_seen;
        enum cpu_group group;
        uint64_t last[CPU_STATES];
    })
    cpus = {0};
    for (struct text line; lines_next(lines, &line);) {
        if (is_framing(line))
            continue;
        struct text title = next_word(&line);
        uint64_t number = 0, ticks[CPU_STATES];
        if (!take_prefix(&title, "cpu") || (title.size && !parse_unsigned(title, &number)) ||
            number >= MOST_CPUS || next_numbers(&line, ticks, CPU_STATES) < CPU_STATES) {
            lines->malformed++;
            continue;
        }
        size_t index = title.size ? number + 1 : 0;
        while (cpus.count <= index)
            vec_push(&cpus, {0});
        struct cpu_line *cpu = &cpus.items[index];
        if (!cpu->is_seen)
            cpu->group = job->side->device == HOST_SIDE ? CPUS_HOST
                         : index                        ? device_cpu_group(job->side, number)
                                                        : CPU_GROUPS;
        for (size_t i = 0; cpu->group != CPU_GROUPS && i < CPU_STATES; i++) {
            job->use->ticks[SINCE_BOOT][cpu->group][i] += (double)ticks[i];
            job->use->ticks[WHILE_COLLECTING][cpu->group][i] +=
                cpu->is_seen ? (double)(int64_t)(ticks[i] - cpu->last[i]) : 0;
        }
        memcpy(cpu->last, ticks, sizeof ticks);
        cpu->is_seen = true;
    }
    vec_free(&cpus);
}

static void read_system_memory(struct job *job, struct lines *lines)
{
    static const struct text keys[SYSTEM_MEMORY_FIELDS] = {
#define KEY(text) {text, sizeof(text) - 1}
        KEY("MemTotal"),    KEY("MemFree"),      KEY("Buffers"),         KEY("Cached"),         KEY("Shmem"),
        KEY("CommitLimit"), KEY("Committed_AS"), KEY("HugePages_Total"), KEY("HugePages_Free"),
#undef KEY
    };
    uint64_t sums[SYSTEM_MEMORY_FIELDS] = {0}, counts[SYSTEM_MEMORY_FIELDS] = {0};
    for (struct text line; lines_next(lines, &line);) {
        struct text key = text_cut(&line, ':');
        for (size_t i = 0; i < SYSTEM_MEMORY_FIELDS; i++) {
            uint64_t value = 0;
            if (key.size != keys[i].size || memcmp(key.data, keys[i].data, key.size) != 0)
                continue;
            bool is_number = next_numbers(&line, &value, 1);
            sums[i] += is_number ? value : 0;
            counts[i] += is_number;
            lines->malformed += !is_number;
        }
    }
    for (size_t i = 0; i < SYSTEM_MEMORY_FIELDS; i++) {
        job->use->memory[i] = counts[i] ? sums[i] / counts[i] : UINT64_MAX;
        job->use->memory_samples = MAX(job->use->memory_samples, counts[i]);
    }
}

/* Keeps the first name. The vendor's reports have it without colons. */
static bool take_title(struct job *job, struct text line)
{
    if (!take_prefix(&line, "ProcessName:"))
        return false;
    if (*job->title)
        return true;
    line = without_blanks(line);
    for (size_t i = 0, size = 0; i < line.size && size < TITLE_ROOM - 1; i++)
        if (line.data[i] != ':')
            job->title[size++] = line.data[i];
    return true;
}

/* A sample has the process's stat, its name, and the first line of /proc/stat. */
static void read_process_cpu(struct job *job, struct lines *lines)
{
    struct moment {
        double used, passed;
    } first = {0}, now = {0}, last = {0};
    double shares = 0;
    bool has_stat = false;
    for (struct text line; lines_next(lines, &line);) {
        struct task_stat stat;
        uint64_t ticks[CPU_STATES];
        if (is_framing(line)) {
            has_stat = false;
        } else if (take_prefix(&line, "cpu")) {
            size_t count = has_stat ? next_numbers(&line, ticks, CPU_STATES) : 0;
            now.passed = 0;
            for (size_t i = 0; i < count; i++)
                now.passed += (double)ticks[i];
            has_stat = false;
            if (now.passed == 0)
                continue;
            shares += now.used / now.passed;
            first = job->samples++ ? first : now;
            last = now;
        } else if (!take_title(job, line)) {
            has_stat = parse_task_stat(line, &stat, false);
            now.used = has_stat ? (double)(stat.own_ticks + stat.children_ticks) : 0;
            lines->malformed += !has_stat;
        }
    }
    job->process.cpu_percent[SINCE_BOOT] = job->samples ? 100 * shares / (double)job->samples : NAN;
    job->process.cpu_percent[WHILE_COLLECTING] =
        last.passed > first.passed ? 100 * (last.used - first.used) / (last.passed - first.passed) : NAN;
}

static void read_process_memory(struct job *job, struct lines *lines)
{
    enum { STATM_FIELDS = 7 };
    for (struct text line; lines_next(lines, &line);) {
        uint64_t pages[STATM_FIELDS];
        if (is_framing(line) || take_title(job, line))
            continue;
        if (next_numbers(&line, pages, STATM_FIELDS) < STATM_FIELDS) {
            lines->malformed++;
            continue;
        }
        for (size_t i = 0; i < PROCESS_MEMORY_FIELDS; i++)
            job->process.pages[i] += pages[i];
        job->samples++;
    }
    for (size_t i = 0; job->samples && i < PROCESS_MEMORY_FIELDS; i++)
        job->process.pages[i] /= job->samples;
}

static const struct source host_sources[] =
    {
        {"host_sys_cpu.data", "samples of cpu_usage are missing", read_system_cpu},
        {"host_sys_mem.data", "samples of sys_mem are missing", read_system_memory},
},
                           device_sources[] =
                               {
                                   {"SystemCpuUsage.data", "samples of cpu_usage are missing",
                                    read_system_cpu},
                                   {"Memory.data", "samples of sys_mem are missing", read_system_memory},
},
                           process_sources[] = {
                               {"CpuUsage.data", "samples of process_cpu_usage are missing",
                                read_process_cpu},
                               {"Memory.data", "samples of process_mem are missing", read_process_memory},
};

typedef VEC(struct job) jobs;

static void add_jobs(jobs *all, const struct side *side, struct system_use *use)
{
    vec_each (stream, &side->streams) {
        struct job job = {side, stream, .use = use};
        struct text kind = text_of(stream->kind);
        bool is_process = parse_unsigned(text_cut(&kind, '-'), &job.process.pid);
        const struct source *sources = is_process                  ? process_sources
                                       : side->device == HOST_SIDE ? host_sources
                                                                   : device_sources;
        for (size_t i = 0; i < COUNT_OF(process_sources); i++)
            if (text_is(is_process ? kind : text_of(stream->kind), sources[i].kind))
                job.source = &sources[i];
        /* Two streams of one kind would add to the same sums at once. */
        if (job.source && (is_process || stream == side_stream(side, stream->kind)))
            vec_push(all, job);
    }
}

static void run_job(void *context, size_t index, unsigned worker)
{
    (void)worker;
    struct job *job = (struct job *)context + index;
    struct lines lines;
    lines_open(&lines, job->side, job->stream, job->source->effect, &job->findings);
    job->source->read(job, &lines);
}

static void finish(struct host_loading *host)
{
    struct profile *profile = host->profile;
    jobs all = {0};
    profile->system_use = arena_zeroed(&profile->arena, 1, sizeof *profile->system_use);
    add_jobs(&all, host->side, &profile->system_use->use);
    vec_each (device, &profile->devices) {
        device->system_use = arena_zeroed(&device->arena, 1, sizeof *device->system_use);
        add_jobs(&all, device->side, &device->system_use->use);
    }
    parallel_for(all.count, run_job, all.items);
    vec_each (job, &all) {
        findings_take(host->findings, &job->findings);
        if (!job->samples)
            continue;
        job->process.title = intern_utf8(&profile->strings, text_of(job->title));
        process_uses *list = job->source->read == read_process_cpu ? &job->use->by_cpu : &job->use->by_memory;
        vec_push(list, job->process);
    }
    vec_free(&all);
}

static bool is_sampled(const struct system_use *use)
{
    bool found = use->memory_samples + use->by_cpu.count + use->by_memory.count > 0;
    for (size_t group = 0; group < CPU_GROUPS; group++)
        for (size_t state = 0; state < CPU_STATES; state++)
            found |= use->ticks[SINCE_BOOT][group][state] > 0;
    return found;
}

static bool has_samples(const struct profile *profile)
{
    bool found = is_sampled(&profile->system_use->use);
    vec_each (device, &profile->devices)
        found |= is_sampled(&device->system_use->use);
    return found;
}

static void free_use(struct system_use *use)
{
    vec_free(&use->by_cpu);
    vec_free(&use->by_memory);
}

static void release(struct profile *profile)
{
    free_use(&profile->system_use->use);
    vec_each (device, &profile->devices)
        free_use(&device->system_use->use);
}

const struct subject system_use_subject = {.finish = finish, .has_records = has_samples, .release = release};
