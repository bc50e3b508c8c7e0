/* Device time by the PyTorch operator and the module that launched it. It is that of the rows of op_summary
 * which the profile holds: kernels and communication operators. */
#pragma once

#include "model/torch.h"

enum torch_key { BY_TORCH_OPERATOR, BY_MODULE, TORCH_KEYS };

/* Nanoseconds. */
struct torch_group {
    name title;
    name inside;          /* The module that first called this one, or NAME_NA. */
    double self, total;   /* Without and with the operators or modules inside it. */
    double backward;      /* The part of `self` in the backward pass. */
    double communication; /* The part of `self` in communication operators. */
    size_t runs;          /* Those of `self`. */
};
typedef VEC(struct torch_group) torch_ranking;

struct torch_groups {
    torch_ranking by[TORCH_KEYS]; /* The most `self` first. */
    double total;                 /* Also what no group has. */
    struct {
        double time;
        size_t runs;
    } joins[TORCH_JOINS];
};

/* All is zero without PyTorch's records. */
struct torch_groups group_by_torch(const struct profile *profile);
void torch_groups_free(struct torch_groups *groups);
