#include "cli/cairn/choosing.h"

#include "analysis/steps.h"
#include "base/number.h"
#include "base/print.h"
#include "model/from_csv.h"
#include "sinks/sheet.h"

#include <errno.h>
#include <inttypes.h>

enum { STEP, STEP_RANGE, FROM, TO, DEVICE };

static const struct flag flags[INPUT_FLAGS] = {
    [STEP] = {"step", "N[-M]", .help = "Only this step, or these, as cairn stats numbers them.",
              .is_list = true},
    [STEP_RANGE] = {"step-range", "NAME", .help = "Take each mstx range of this name as a step."},
    [FROM] = {"from", "TIME",
              .help = "Only tasks that start at or after TIME: 1.5s, 20ms or 300us into\n"
                      "the capture, or a Task Start Time(us) of op_summary."},
    [TO] = {"to", "TIME", .help = "Only tasks that start before TIME."},
    [DEVICE] = {"device", "N", .help = "Only this device."},
};

struct flag_group input_flags(const char *given[INPUT_FLAGS])
{
    return (struct flag_group){"Selection", flags, INPUT_FLAGS, given};
}

/* In whole numbers, since a double cannot hold the nanoseconds of a time since 1970. */
static bool parse_moment(const char *given, struct moment *moment)
{
    static const struct {
        const char *name;
        int64_t ns;
    } units[] = {{"", 1000},   {"ns", 1},       {"us", 1000},     {"µs", 1000},
                 {"μs", 1000}, {"ms", 1000000}, {"s", 1000000000}};
    const int64_t year = 31557600000000000;
    given += strspn(given, " \t");
    struct text fraction = {given, strspn(given, "0123456789.")};
    const char *suffix = given + fraction.size + strspn(given + fraction.size, " \t");
    struct text whole = text_cut(&fraction, '.');
    size_t unit = 0, size = strcspn(suffix, " \t\r");
    while (unit < COUNT_OF(units) &&
           (strlen(units[unit].name) != size || strncasecmp(suffix, units[unit].name, size) != 0))
        unit++;
    uint64_t count = 0;
    if (unit == COUNT_OF(units) || suffix[size + strspn(suffix + size, " \t\r")] ||
        memchr(fraction.data, '.', fraction.size) ||
        !(whole.size ? parse_unsigned(whole, &count) : fraction.size) ||
        count >= (uint64_t)(INT64_MAX / units[unit].ns))
        return false;
    int64_t scale = units[unit].ns, ns = (int64_t)count * scale;
    for (size_t i = 0; i < fraction.size; i++) {
        scale /= 10;
        ns += (fraction.data[i] - '0') * scale;
    }
    *moment = (struct moment){true, ns >= year, ns};
    return size || !ns || moment->is_absolute; /* A bare 5 could be seconds or microseconds. */
}

static bool read_moment(const char *const *given, int flag, struct moment *moment)
{
    return !given[flag] || parse_moment(given[flag], moment) ||
           refuse("--%s=%s is not valid; give a time with its unit, as 1.5s, 20ms or 300us", flags[flag].name,
                  given[flag]);
}

bool read_steps(const char *given, struct choice *choice)
{
    struct text last = text_of(given), first = text_cut(&last, '-');
    return (parse_unsigned(first, &choice->first_step) &&
            parse_unsigned(strchr(given, '-') ? last : first, &choice->last_step) &&
            choice->first_step <= choice->last_step) ||
           refuse("--step=%s is not valid; give a step's number, or the first and the last, as 3-5", given);
}

bool read_choice(struct choice *choice, struct command_input *input, const char *const *given)
{
    *choice = (struct choice){0};
    if (!given)
        return true;
    input->step_range = given[STEP_RANGE];
    for (size_t i = 0; i < INPUT_FLAGS; i++)
        if (given[i] && i != STEP_RANGE) {
            char *before = input->selected;
            input->selected =
                formatted("%s%s--%s=%s", before ? before : "", before ? " " : "", flags[i].name, given[i]);
            free(before);
        }
    choice->has_step = given[STEP];
    choice->has_device = given[DEVICE];
    const struct moment *from = &choice->from, *to = &choice->to;
    return (!given[STEP] || read_steps(given[STEP], choice)) &&
           flag_number(&flags[DEVICE], given[DEVICE], 0, INT32_MAX, &choice->device) &&
           read_moment(given, FROM, &choice->from) && read_moment(given, TO, &choice->to) &&
           (!from->is_given || !to->is_given || from->is_absolute != to->is_absolute || from->ns < to->ns ||
            refuse("--from must be before --to"));
}

/* The others stay loaded behind it, and input_close() brings them back to free them. */
static char *choose_device(struct profile *profile, uint64_t id)
{
    char *known = formatted("%s", profile->devices.count ? "" : "none");
    vec_each (device, &profile->devices) {
        char *before = known;
        known = formatted("%s%s%d", before, *before ? ", " : "", device->id);
        free(before);
        if ((uint64_t)device->id == id) {
            profile->devices.items = device;
            profile->devices.count = 1;
            free(known);
            return NULL;
        }
    }
    char *fault = formatted("it has no device %" PRIu64 ". Its devices are %s", id, known);
    free(known);
    return fault;
}

/* From the first call or task to the end of the last task. */
static struct interval extent_of(const struct profile *profile)
{
    struct interval extent = {INT64_MAX, 0};
    for (size_t i = 0; i < profile->calls.count && extent.start == INT64_MAX; i++)
        if (!profile->calls.items[i].early)
            extent.start = profile->calls.items[i].start;
    vec_each (device, &profile->devices)
        if (device->tasks.count)
            extent = (struct interval){MIN(extent.start, device->tasks.items->start),
                                       MAX(extent.end, vec_last(&device->tasks)->end)};
    extent.start = extent.start == INT64_MAX ? 0 : extent.start;
    return extent;
}

static int64_t time_of(struct moment moment, int64_t origin, int64_t otherwise)
{
    return !moment.is_given ? otherwise : moment.ns + (moment.is_absolute ? 0 : origin);
}

/* Narrows `time` to the steps that were asked for, or returns why not. */
static char *find_steps_time(const struct choice *choice, const struct steps *steps, int device,
                             struct interval *time)
{
    if (!steps->all.count)
        return formatted(
            "device %d has no steps. Name an mstx range with --step-range, or use --from and --to", device);
    struct interval found = {INT64_MAX, 0};
    bool has_first = false, has_last = false;
    vec_each (step, &steps->all) {
        has_first |= step->number == choice->first_step;
        has_last |= step->number == choice->last_step;
        if (step->number >= choice->first_step && step->number <= choice->last_step)
            found = (struct interval){MIN(found.start, step->time.start),
                                      MAX(found.end, starts_end(steps, step))};
    }
    if (!has_first || !has_last)
        return formatted("device %d has no whole step %" PRIu64 ". Its steps are %u to %u, from %s", device,
                         has_first ? choice->last_step : choice->first_step, steps->all.items->number,
                         vec_last(&steps->all)->number, steps->origin);
    *time = (struct interval){MAX(time->start, found.start), MIN(time->end, found.end)};
    return NULL;
}

/* A device without the steps is left out aloud, unless all are. */
static char *find_times(const struct choice *choice, const struct command_input *input,
                        struct interval *times)
{
    const struct profile *profile = &input->profile;
    VEC(char *) faults = {0};
    vec_each (device, &profile->devices) {
        *times = (struct interval){time_of(choice->from, input->origin, 0),
                                   time_of(choice->to, input->origin, INT64_MAX)};
        /* They keep their numbers, which could not be found again in a part. */
        struct steps steps = steps_of(profile, device, input->step_range);
        keep_steps(device, &steps);
        char *fault = choice->has_step ? find_steps_time(choice, &steps, device->id, times) : NULL;
        if (fault) {
            vec_push(&faults, fault);
            *times = (struct interval){0, 0};
        }
        steps_free(&steps);
        times++;
    }
    char *refusal =
        faults.count && faults.count == profile->devices.count ? formatted("%s", faults.items[0]) : NULL;
    vec_each (fault, &faults) {
        if (!refusal)
            print_line(stderr, "%s: %s: %s. That device is left out.", program_invocation_short_name,
                       input->capture.title, *fault);
        free(*fault);
    }
    vec_free(&faults);
    return refusal;
}

static bool has_range_steps(const struct profile *profile, const char *range)
{
    bool has_any = false;
    vec_each (device, &profile->devices) {
        struct steps steps = steps_of(profile, device, range);
        has_any |= steps.all.count > 0;
        steps_free(&steps);
    }
    return has_any;
}

char *apply_choice(const struct choice *choice, struct command_input *input)
{
    struct profile *profile = &input->profile;
    struct interval extent = extent_of(profile);
    input->origin = extent.start;
    char *fault = choice->has_device ? choose_device(profile, choice->device) : NULL;
    if (!fault && input->step_range && !has_range_steps(profile, input->step_range))
        fault = formatted("no mstx range named \"%s\" holds a task. Ranges are collected with --msproftx=on",
                          input->step_range);
    bool has_time = choice->from.is_given || choice->to.is_given;
    if (fault || !(choice->has_step || has_time))
        return fault;
    if (has_time && profile->csv && !profile->csv->has_starts)
        return formatted("its start times are missing or rounded, so leave out --from and --to");
    struct interval *times = zeroed(profile->devices.count + 1, sizeof *times);
    fault = find_times(choice, input, times);
    if (!fault)
        narrow_to_times(profile, times);
    free(times);
    bool has_tasks = false;
    vec_each (device, &profile->devices)
        has_tasks |= device->tasks.count > 0;
    if (!fault && !has_tasks)
        fault = formatted("no task starts within %s. The last one ends %s into the capture", input->selected,
                          shown(SHOW_TIME, (double)MAX(extent.end - extent.start, 0)).text);
    return fault;
}
