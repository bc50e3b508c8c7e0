#include "analysis/advice/advice.h"
#include "analysis/breakdown.h"
#include "analysis/calls.h"
#include "base/parallel.h"
#include "model/from_csv.h"
#include "sinks/html/report_parts.h"

#include <math.h>

static const unsigned char timeline_script[] = {
#include "timeline.js.inc"
};
static const unsigned char cores_script[] = {
#include "report_cores.js.inc"
};
static const unsigned char report_script[] = {
#include "report.js.inc"
};

enum { MOST_STEPS = 3000, MOST_NAMED_OPERATORS = 8 };

json_t *with_spread(json_t *row, const struct spread *spread)
{
    json_object_update_new(row, json_pack("{sI sI sf sI sI sI sI sI}", "count", (json_int_t)spread->count,
                                          "total", (json_int_t)fmin(spread->total, 9e18), "mean",
                                          spread->mean, "least", (json_int_t)spread->least, "p50",
                                          (json_int_t)spread->p50, "p90", (json_int_t)spread->p90, "p99",
                                          (json_int_t)spread->p99, "most", (json_int_t)spread->most));
    return row;
}

static json_t *breakdown_parts(struct breakdown breakdown)
{
    const int64_t *ns = breakdown.ns;
    return json_pack("[IIII]", (json_int_t)ns[OVERLAP_COMPUTING], (json_int_t)ns[OVERLAP_EXPOSED],
                     (json_int_t)ns[OVERLAP_FREE], (json_int_t)ns[OVERLAP_COMMUNICATION]);
}

static int64_t length_of(const struct step *step)
{
    return step->time.end - step->time.start;
}

/* Of too many steps, each run of `stride` gives its slowest, so that no outlier is lost. */
static json_t *steps_part(const struct report_input *input, const struct device *device,
                          const struct steps *steps)
{
    if (!steps->all.count)
        return json_null();
    size_t devices = input->profile->devices.count,
           stride = (steps->all.count * devices - 1) / MOST_STEPS + 1;
    struct page_rows rows = {.room = ROOM_FOR_STEPS / devices};
    for (size_t first = 0; first < steps->all.count; first += stride) {
        const struct step *step = &steps->all.items[first];
        for (size_t i = first; i < MIN(first + stride, steps->all.count); i++)
            step = length_of(&steps->all.items[i]) > length_of(step) ? &steps->all.items[i] : step;
        page_rows_add(&rows, json_pack("{sI sI sI so}", "number", (json_int_t)step->number, "start",
                                       (json_int_t)(step->time.start - input->origin), "length",
                                       (json_int_t)length_of(step), "parts",
                                       breakdown_parts(breakdown_within(device, step->time))));
    }
    return with_spread(json_pack("{so sI so}", "origin", page_text(text_of(steps->origin)), "stride",
                                 (json_int_t)stride, "list", page_rows_end(&rows, steps->all.count)),
                       &steps->spread);
}

static json_t *devices_part(const struct report_input *input, const struct steps *steps)
{
    json_t *devices = json_array();
    vec_each (device, &input->profile->devices)
        json_array_append_new(
            devices, json_pack("{si sI so so}", "id", device->id, "tasks", (json_int_t)device->tasks.count,
                               "parts", breakdown_parts(breakdown_of(device)), "steps",
                               steps_part(input, device, &steps[device - input->profile->devices.items])));
    return devices;
}

static json_t *sentences(const char *text)
{
    json_t *whole = strlen(text) < ROOM_FOR_A_LIST / 50 ? json_string(text) : NULL;
    return whole ? whole : page_text(text_of(text));
}

static json_t *advice_part(const struct profile *profile)
{
    struct advice advice = advise(profile);
    struct page_rows rows = {.room = ROOM_FOR_A_LIST};
    size_t told = 0;
    vec_each (finding, &advice.findings) {
        if (!is_worth_reading(&advice, finding))
            continue;
        told++;
        json_t *operators = json_array();
        for (size_t i = 0; i < MIN(finding->operator_count, (size_t)MOST_NAMED_OPERATORS); i++)
            json_array_append_new(operators, page_text(name_text(profile, finding->operators[i])));
        page_rows_add(&rows, json_pack("{ss ss si so so so sI}", "title", finding->rule->title, "action",
                                       finding->rule->action, "device", finding->device, "saving",
                                       page_number(finding->saving_ns), "evidence",
                                       sentences(finding->evidence), "operators", operators, "operatorCount",
                                       (json_int_t)finding->operator_count));
    }
    json_t *unchecked = json_array();
    vec_each (rule, &advice.unchecked)
        json_array_append_new(unchecked,
                              json_pack("{ss ss}", "title", rule->rule->title, "flag", rule->flag));
    json_t *part = json_pack("{so so sb}", "findings", page_rows_end(&rows, told), "unchecked", unchecked,
                             "hasKernels", advice.has_kernels);
    advice_free(&advice);
    return part;
}

static json_t *calls_part(const struct profile *profile)
{
    call_groups groups = group_api_calls(profile);
    struct page_rows rows = {.room = ROOM_FOR_A_LIST};
    for (size_t i = 0; i < groups.count && rows.room; i++)
        page_rows_add(&rows,
                      with_spread(json_pack("{so so}", "title", report_name(profile, groups.items[i].title),
                                            "level", report_name(profile, groups.items[i].kind)),
                                  &groups.items[i].spread));
    json_t *part = page_rows_end(&rows, groups.count);
    vec_free(&groups);
    return part;
}

static json_t *losses_part(const struct findings *findings)
{
    struct page_rows rows = {.room = ROOM_FOR_A_LIST};
    vec_each (loss, &findings->losses)
        page_rows_add(&rows,
                      json_pack("{so so so so}", "file", sentences(loss->file ? loss->file : ""), "cause",
                                sentences(loss->cause), "effect", sentences(loss->effect ? loss->effect : ""),
                                "records",
                                loss->records == UNKNOWN_COUNT ? json_null()
                                                               : json_integer((json_int_t)loss->records)));
    return page_rows_end(&rows, findings->losses.count);
}

static json_t *notes_part(const struct findings *findings)
{
    struct page_rows rows = {.room = ROOM_FOR_A_LIST};
    vec_each (note, &findings->notes)
        page_rows_add(&rows, sentences(*note));
    return page_rows_end(&rows, findings->notes.count);
}

/* The parts that take time. They are made side by side. */
enum { TIMELINE, OPERATORS, ADVICE, CALLS, SLOW_PARTS };

struct reporting {
    const struct report_input *input;
    struct steps *steps;
    json_t *parts[SLOW_PARTS];
};

/* Those of the first device that has any. The array ends in an empty one. */
static const struct steps *first_steps(const struct reporting *r)
{
    size_t at = 0;
    while (at < r->input->profile->devices.count && !r->steps[at].all.count)
        at++;
    return &r->steps[at];
}

static void make_part(void *context, size_t part, unsigned worker)
{
    (void)worker;
    struct reporting *r = context;
    const struct profile *profile = r->input->profile;
    if (part == TIMELINE) {
        for (size_t i = 0; i < profile->devices.count; i++)
            r->steps[i] = steps_of(profile, &profile->devices.items[i], r->input->step_range);
        r->parts[part] = report_timeline(r->input, first_steps(r));
    } else if (part == OPERATORS) {
        r->parts[part] = report_operators(profile);
    } else {
        r->parts[part] = part == ADVICE ? advice_part(profile) : calls_part(profile);
    }
}

void write_html_report(FILE *out, const struct report_input *input)
{
    const struct profile *profile = input->profile;
    json_t *data =
        json_pack("{so so ss? sb sb sb sb}", "title", page_text(text_of(input->title)), "selected",
                  input->selected ? page_text(text_of(input->selected)) : json_null(), "chip",
                  profile->chip ? profile->chip->product : NULL, "simulated", input->simulated, "fromCsv",
                  profile->csv != NULL, "hasStarts", !profile->csv || profile->csv->has_starts, "hasGaps",
                  !profile->csv || profile->csv->has_gaps);
    struct reporting r = {input, zeroed(profile->devices.count + 1, sizeof *r.steps), {0}};
    parallel_for(SLOW_PARTS, make_part, &r);
    json_object_set_new(data, "devices", devices_part(input, r.steps));
    json_object_set_new(data, "losses", losses_part(input->findings));
    json_object_set_new(data, "notes", notes_part(input->findings));
    json_object_set_new(data, "advice", r.parts[ADVICE]);
    json_object_set_new(data, "operators", r.parts[OPERATORS]);
    json_object_set_new(data, "torch", report_torch(profile));
    json_object_set_new(data, "calls", r.parts[CALLS]);
    json_object_set_new(data, "memory", report_memory(input));
    json_object_set_new(data, "communication", report_communication(profile));
    json_object_set_new(data, "timeline", r.parts[TIMELINE]);
    const char *const scripts[] = {(const char *)timeline_script, (const char *)cores_script,
                                   (const char *)report_script, NULL};
    page_write(out, scripts, data);
    json_decref(data);
    for (size_t i = 0; i < profile->devices.count; i++)
        steps_free(&r.steps[i]);
    free(r.steps);
}
