/* Looking up a device's iterations. */
#include "base/sort.h"
#include "model/steps.h"

struct end_key {
    const struct iteration *iterations;
    int64_t time;
};

DEFINE_SEARCH(models_below, struct iteration, uint64_t, item->model < key)
DEFINE_SEARCH(ended_before, struct iteration, int64_t, item->end < key)
DEFINE_SEARCH(any_ended_before, uint32_t, struct end_key, key.iterations[*item].end < key.time)

struct iteration_list iterations_of(const struct device *device, uint32_t model)
{
    const struct iteration *all = device->steps->iterations.items;
    size_t count = device->steps->iterations.count, first = models_below(all, count, model);
    size_t own = models_below(all, count, (uint64_t)model + 1) - first;
    return (struct iteration_list){own ? all + first : NULL, own};
}

struct iteration_list next_model(const struct device *device, struct iteration_list list)
{
    const struct iteration *all = device->steps->iterations.items;
    size_t next = list.count ? (size_t)(list.items - all) + list.count : 0;
    return next < device->steps->iterations.count ? iterations_of(device, all[next].model)
                                                  : (struct iteration_list){0};
}

const struct iteration *iteration_at(const struct device *device, uint32_t model, int64_t time)
{
    struct iteration_list list = iterations_of(device, model);
    size_t at = ended_before(list.items, list.count, time);
    return at < list.count ? &list.items[at] : NULL;
}

int64_t last_end_before(const struct device *device, int64_t time)
{
    const struct steps_of_device *steps = device->steps;
    size_t count = any_ended_before(steps->by_end.items, steps->by_end.count,
                                    (struct end_key){steps->iterations.items, time});
    return count ? steps->iterations.items[steps->by_end.items[count - 1]].end : 0;
}

char *surviving_numbers(struct iteration_list list, enum survival least)
{
    char *text = NULL;
    for (size_t first = 0, last; first < list.count; first = last + 1) {
        last = first;
        if (list.items[first].survival > least)
            continue;
        while (last + 1 < list.count && list.items[last + 1].survival <= least &&
               list.items[last + 1].number == list.items[last].number + 1)
            last++;
        enum { LONGEST = 200 };
        bool is_cut = text && strlen(text) > LONGEST;
        char *longer = is_cut ? formatted("%s,...", text)
                              : formatted(last > first ? "%s%s%u-%u" : "%s%s%u", text ? text : "",
                                          text ? "," : "", list.items[first].number, list.items[last].number);
        free(text);
        text = longer;
        if (is_cut)
            break;
    }
    return text ? text : formatted("none");
}
