/* The iterations of each model, from the step points that a device passed. */
#pragma once

#include "model/profile.h"

enum step_part { PART_ALL_REDUCE, PART_GET_NEXT, STEP_PARTS };

/* How much of an iteration's tasks the capture still holds. */
enum __attribute__((packed)) survival { SURVIVES_WHOLE, SURVIVES_IN_PART, SURVIVES_NOT };

struct iteration {
    int64_t start, end;
    int64_t forward_start, backward_end; /* 0 where the graph has no such point. */
    int64_t gap;    /* From the last end of any model's iteration to forward_start, or 0. */
    uint32_t model; /* NONE for a step that the program marked itself. */
    uint32_t number;
    struct {
        uint32_t first, count;
    } parts[STEP_PARTS];
    enum survival survival;
};

struct steps_of_device {
    VEC(struct iteration) iterations; /* By model, then by end. */
    indices by_end;
    intervals parts[STEP_PARTS];
};

/* From device->ts_track alone. Both serve without a profile, too. */
void find_steps(struct device *device);
void free_steps(struct device *device);

/* Sorts the iterations, and fills by_end and the gaps. */
void order_steps(struct device *device);

/* survival.c. It reads records only where slices are missing or cut. */
void find_survival(const struct capture *capture, struct device *device);

/* One model's, in order. */
struct iteration_list {
    const struct iteration *items;
    size_t count;
};

struct iteration_list iterations_of(const struct device *device, uint32_t model);

/* The list after `list`, or with an empty one the first. The last is followed by an empty one. */
struct iteration_list next_model(const struct device *device, struct iteration_list list);

/* The model's first iteration that has not ended before `time`, or null. */
const struct iteration *iteration_at(const struct device *device, uint32_t model, int64_t time);

/* The last end of an iteration before `time`, or 0. */
int64_t last_end_before(const struct device *device, int64_t time);

/* The numbers of those that survive at least so well, as "3-7,9", or "none". The caller frees it. */
char *surviving_numbers(struct iteration_list list, enum survival least);
