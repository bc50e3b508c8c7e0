#include "analysis/doctor/schedule.h"

#include "base/file.h"
#include "base/findings.h"
#include "base/number.h"
#include "capture/capture.h"

#include <inttypes.h>
#include <strings.h>
#include <sys/mman.h>
#include <unistd.h>

static const struct {
    const char *name;
    size_t offset;
} parameters[] = {
    {"wait", offsetof(struct schedule, wait)},
    {"warmup", offsetof(struct schedule, warmup)},
    {"active", offsetof(struct schedule, active)},
    {"repeat", offsetof(struct schedule, repeat)},
    {"skip_first", offsetof(struct schedule, skip_first)},
    {"skip_first_wait", offsetof(struct schedule, skip_first_wait)},
};

static const char *const state_names[] = {"NONE", "WARMUP", "RECORD", "RECORD_AND_SAVE"};

static uint64_t *parameter(struct schedule *schedule, size_t index)
{
    return (uint64_t *)((char *)schedule + parameters[index].offset);
}

static struct text take_word(const char **at, const char *skipped)
{
    *at += strspn(*at, skipped);
    struct text word = {*at, strcspn(*at, " \t\r\n,=)")};
    *at += word.size;
    return word;
}

char *schedule_parse(const char *text, struct schedule *schedule)
{
    *schedule = (struct schedule){0};
    const char *at = strrchr(text, '(') ? strrchr(text, '(') + 1 : text;
    for (struct text key; (key = take_word(&at, " \t\r\n,")).size;) {
        size_t i = 0;
        while (i < COUNT_OF(parameters) && (key.size != strlen(parameters[i].name) ||
                                            strncasecmp(key.data, parameters[i].name, key.size) != 0))
            i++;
        if (i == COUNT_OF(parameters))
            return formatted("'%.*s' is none of wait, warmup, active, repeat, skip_first and skip_first_wait",
                             (int)key.size, key.data);
        uint64_t *value = parameter(schedule, i);
        if (!parse_unsigned(take_word(&at, " \t="), value) || *value > MOST_STEPS)
            return formatted("%s takes a number from 0 to %d", parameters[i].name, MOST_STEPS);
    }
    if (*at && *at != ')')
        return formatted("a name must stand before '%s'", at);
    return schedule->active ? NULL : formatted("active must be given, and be 1 or more");
}

bool schedule_load(const char *path, struct schedule *schedule, bool *is_absent)
{
    enum { LARGEST = 1 << 20 };
    bytes content = {0};
    json_t *info = NULL;
    if (read_file(path, LARGEST, &content) == 0) {
        struct text text = text_without_bom((struct text){content.items, content.count});
        info = json_loadb(text.data, text.size, 0, NULL);
    }
    const json_t *found =
        json_object_get(json_object_get(json_object_get(info, "config"), "common_config"), "schedule");
    for (size_t i = 0; i < COUNT_OF(parameters); i++)
        *parameter(schedule, i) = MIN(MAX(meta_integer(found, parameters[i].name, 0), 0), MOST_STEPS);
    *is_absent = found && !schedule->active;
    json_decref(info);
    vec_free(&content);
    return schedule->active > 0;
}

static uint64_t cycle_of(const struct schedule *s)
{
    return s->wait + s->warmup + s->active;
}

/* The calls of step() after which so many cycles have been saved. */
static uint64_t steps_for(const struct schedule *s, uint64_t cycles)
{
    return s->skip_first + cycles * cycle_of(s) - (s->skip_first_wait ? s->wait : 0);
}

struct stop {
    enum schedule_state state;
    uint64_t cycles;   /* That are saved. */
    uint64_t recorded; /* Whole steps of the cycle under way. */
};

static struct stop stop_after(const struct schedule *s, uint64_t steps)
{
    if (steps < s->skip_first)
        return (struct stop){0};
    uint64_t place = steps - s->skip_first + (s->skip_first_wait ? s->wait : 0);
    uint64_t cycles = place / cycle_of(s), within = place % cycle_of(s);
    if (s->repeat && cycles >= s->repeat)
        return (struct stop){STATE_NONE, s->repeat, 0};
    if (within < s->wait + s->warmup)
        return (struct stop){within < s->wait ? STATE_NONE : STATE_WARMUP, cycles, 0};
    return (struct stop){within + 1 < cycle_of(s) ? STATE_RECORD : STATE_RECORD_AND_SAVE, cycles,
                         within - s->wait - s->warmup};
}

static void add_needs(struct diagnoses *all, const struct schedule *s)
{
    uint64_t needed = steps_for(s, 1);
    add_evidence(all,
                 "This schedule needs %" PRIu64 " step%s: skip_first %" PRIu64 " + wait %" PRIu64
                 " + warmup %" PRIu64 " + active %" PRIu64 ".",
                 needed, plural(needed), s->skip_first, s->skip_first_wait ? 0 : s->wait, s->warmup,
                 s->active);
    if (s->repeat > 1)
        add_evidence(all, "All %" PRIu64 " cycles need %" PRIu64 " steps.", s->repeat,
                     steps_for(s, s->repeat));
}

static void prescribe_steps(struct diagnoses *all, const struct schedule *s)
{
    uint64_t needed = steps_for(s, MAX(s->repeat, 1));
    prescribe(all, "Run %" PRIu64 " step%s, calling prof.step() after each, or shorten the schedule.%s",
              needed, plural(needed), s->repeat ? "" : " Set repeat=1, or another cycle starts after them.");
}

static void add_stop(struct diagnoses *all, const struct schedule *s, struct stop stop)
{
    const char *cycle = stop.cycles ? "a further cycle" : "the first cycle";
    if (stop.cycles)
        add_evidence(all, "%" PRIu64 " whole cycle%s saved.", stop.cycles, stop.cycles > 1 ? "s are" : " is");
    if (stop.state >= STATE_RECORD)
        add_evidence(all,
                     "It stops in %s, with a warning, and saves %" PRIu64 " of the %" PRIu64
                     " active steps of %s.",
                     state_names[stop.state], stop.recorded, s->active, cycle);
    else if (stop.state == STATE_WARMUP)
        add_evidence(all, "It stops in WARMUP, with a warning, and saves nothing of %s.", cycle);
    else if (!stop.cycles)
        add_evidence(all, "It stops before recording starts: nothing is saved, and no warning says so.");
}

static bool is_enough(const struct scheduling *run)
{
    return run->steps >= steps_for(&run->schedule, MAX(run->schedule.repeat, 1));
}

void diagnose_schedule(struct diagnoses *all, const struct scheduling *run)
{
    const struct schedule *s = &run->schedule;
    if (!run->has_steps) {
        add_diagnosis(all, SEVERITY_OK, "schedule", NULL, "The schedule is valid");
        add_needs(all, s);
        return;
    }
    struct stop stop = stop_after(s, run->steps);
    if (!is_enough(run))
        add_diagnosis(all, SEVERITY_PROBLEM, "schedule-too-long", NULL,
                      "The loop ends after %" PRIu64 " step%s, before the schedule does", run->steps,
                      plural(run->steps));
    else if (stop.state != STATE_NONE)
        add_diagnosis(all, SEVERITY_NOTE, "schedule-repeats", NULL,
                      "The loop is long enough, but ends inside a further cycle");
    else
        add_diagnosis(all, SEVERITY_OK, "schedule", NULL, "The loop is long enough for the schedule");
    add_needs(all, s);
    add_stop(all, s, stop);
    if (!is_enough(run))
        prescribe_steps(all, s);
    else if (stop.state != STATE_NONE)
        prescribe(all, "Set repeat=%" PRIu64 " to be rid of the warning and of the unfinished cycle.",
                  stop.cycles);
}

void diagnose_stop(struct diagnoses *all, const char *where, enum schedule_state state,
                   const struct scheduling *run)
{
    static const char *const outcomes[] = {
        [STATE_WARMUP] = "Data was lost: nothing of this cycle is saved. Earlier cycles, if any, are whole.",
        [STATE_RECORD] = "What was recorded is saved, but the loop ended before the cycle's active steps "
                         "did, so the data is incomplete. It is empty if no active step had run.",
        [STATE_RECORD_AND_SAVE] = "Nothing recorded was lost. The last active step is in the data only if "
                                  "the loop ran it and then left without calling prof.step().",
    };
    if (state == STATE_RECORD && run->is_absent) {
        add_diagnosis(all, SEVERITY_NOTE, "stopped-in-record", where,
                      "PyTorch's schedule warning is harmless here");
        add_evidence(all, "The run had no schedule object, so every stop is in RECORD. No data was lost.");
        return;
    }
    static const char *const ids[] = {NULL, "stopped-in-warmup", "stopped-in-record",
                                      "stopped-in-record-and-save"};
    bool is_spare = run->is_known && run->has_steps && is_enough(run);
    add_diagnosis(
        all, is_spare || state == STATE_RECORD_AND_SAVE ? SEVERITY_NOTE : SEVERITY_PROBLEM, ids[state], where,
        "PyTorch's profiler was stopped in %s, before its schedule's cycle ended", state_names[state]);
    add_evidence(all, "%s",
                 is_spare ? "No data was lost: a whole cycle had been saved before." : outcomes[state]);
    if (!is_spare && state != STATE_WARMUP && !(run->is_known && run->schedule.repeat))
        add_evidence(all, "With repeat=0, the default, this may be a further cycle: earlier ones are whole.");
    if (run->is_known) {
        add_needs(all, &run->schedule);
        prescribe_steps(all, &run->schedule);
        return;
    }
    if (state == STATE_RECORD)
        add_evidence(all, "A run without a schedule always gives this warning, and loses nothing.");
    prescribe(all, "Run skip_first + wait + warmup + active steps, calling prof.step() after each, and set "
                   "repeat=1. For the number, add --schedule wait=W,warmup=U,active=A,skip_first=S.");
}

/* Each step, even one that the stop cut short, leaves one range of this name. */
static uint64_t count_step_ranges(const char *path)
{
    static const char range[] = "ProfilerStep#";
    int fd = open_regular(path);
    if (fd < 0)
        return 0;
    off_t size = lseek(fd, 0, SEEK_END);
    char *data = size > 0 ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0) : MAP_FAILED;
    close(fd);
    if (data == MAP_FAILED)
        return 0;
    uint64_t count = 0;
    for (const char *at = data; (at = memmem(at, data + size - at, range, strlen(range))); at++)
        count++;
    munmap(data, size);
    return count;
}

void diagnose_recorded_steps(struct diagnoses *all, const char *path, const struct schedule *schedule)
{
    const char *slash = strrchr(path, '/');
    char *ranges = formatted("%.*sFRAMEWORK/torch.op_range", slash ? (int)(slash + 1 - path) : 0, path);
    uint64_t count = count_step_ranges(ranges);
    free(ranges);
    if (!count || count >= schedule->active)
        return;
    add_diagnosis(all, SEVERITY_PROBLEM, "schedule-too-long", path,
                  "The capture has begun only %" PRIu64 " of the schedule's %" PRIu64 " active steps", count,
                  schedule->active);
    add_needs(all, schedule);
    prescribe_steps(all, schedule);
}
