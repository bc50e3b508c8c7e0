#include "base/sort.h"
#include "model/npu_memory.h"
#include "model/op_memory.h"
#include "sinks/html/report_parts.h"

#include <math.h>

enum { MOST_POINTS = 600 }; /* Of a curve, with one device. */

struct point {
    int64_t time;
    double bytes;
};
typedef VEC(struct point) points;

/* Each run of points gives its highest, so that the peak is kept. Empties `curve`. */
static void add_curve(struct page_rows *rows, const struct report_input *input, const struct device *device,
                      const char *title, points *curve)
{
    if (!curve->count)
        return;
    size_t stride = (curve->count * input->profile->devices.count - 1) / MOST_POINTS + 1;
    json_t *list = json_array();
    for (size_t first = 0; first < curve->count; first += stride) {
        double most = 0;
        for (size_t i = first; i < MIN(first + stride, curve->count); i++)
            most = fmax(most, curve->items[i].bytes);
        json_array_append_new(list, json_pack("[II]", (json_int_t)(curve->items[first].time - input->origin),
                                              (json_int_t)fmin(most, 9e18)));
    }
    page_rows_add(rows, json_pack("{ss si so}", "title", title, "device", device->id, "points", list));
    curve->count = 0;
}

static bool is_shown(const struct device *device, const struct memory_event *event)
{
    return event->device == (uint32_t)device->id && in_window(device, event->time, event->time);
}

static json_t *curves_part(const struct report_input *input)
{
    static const char *const users[MEMORY_USERS] = {
        [USER_APPLICATION] = "The application", [USER_DEVICE] = "The whole device"};
    const struct profile *profile = input->profile;
    struct page_rows rows = {.room = ROOM_FOR_A_LIST};
    points curve = {0};
    vec_each (device, &profile->devices) {
        for (int user = 0; device->npu_memory && user < MEMORY_USERS; user++) {
            series_each (sample, &device->npu_memory->used[user])
                if (in_window(device, sample->time, sample->time))
                    vec_push(&curve, {sample->time, sample->values[MEMORY_TOTAL]});
            add_curve(&rows, input, device, users[user], &curve);
        }
        for (int reserved = 0; profile->op_memory && reserved < 2; reserved++) {
            vec_each (event, &profile->op_memory->events)
                if (is_shown(device, event))
                    vec_push(&curve, {event->time, (double)(reserved ? event->reserved : event->allocated)});
            add_curve(&rows, input, device, reserved ? "Reserved for operators" : "Allocated by operators",
                      &curve);
        }
    }
    vec_free(&curve);
    return page_rows_end(&rows, json_array_size(rows.rows));
}

struct taker {
    name op;
    int64_t count, most;
    double total;
};
DEFINE_SORT(sort_takers, struct taker, a->most > b->most)

static json_t *operators_part(const struct profile *profile)
{
    VEC(struct taker) takers = {0};
    struct intern names = {0};
    for (size_t i = 0; profile->op_memory && i < profile->devices.count; i++)
        vec_each (event, &profile->op_memory->events) {
            if (event->size <= 0 || !is_shown(&profile->devices.items[i], event))
                continue;
            uint32_t id = intern(&names, &event->op, sizeof event->op);
            if (id >= takers.count)
                vec_push(&takers, {.op = event->op});
            struct taker *taker = &takers.items[id];
            *taker = (struct taker){event->op, taker->count + 1, MAX(taker->most, event->size),
                                    taker->total + (double)event->size};
        }
    sort_takers(takers.items, takers.count, NULL);
    struct page_rows rows = {.room = ROOM_FOR_A_LIST};
    for (size_t i = 0; i < takers.count && rows.room; i++)
        page_rows_add(&rows,
                      json_pack("{so sI sI so}", "title", report_name(profile, takers.items[i].op), "count",
                                (json_int_t)takers.items[i].count, "most", (json_int_t)takers.items[i].most,
                                "total", page_number(takers.items[i].total)));
    json_t *part = page_rows_end(&rows, takers.count);
    vec_free(&takers);
    intern_free(&names);
    return part;
}

json_t *report_memory(const struct report_input *input)
{
    return json_pack("{so so}", "curves", curves_part(input), "operators", operators_part(input->profile));
}
