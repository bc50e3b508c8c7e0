/* Models as the graph engine (GE) loads and runs them. On a card its compiler makes them; here a program
 * builds one from its own launches. These calls exist on the simulated device only. */
#ifndef CAIRN_SIM_MODEL_H
#define CAIRN_SIM_MODEL_H

#include "acl/acl_rt.h"

#include <stdbool.h>

/* Weak, so that a program which uses them still starts on CANN, and finds them null. */
#define CAIRN_SIM_CALL ACL_FUNC_VISIBILITY __attribute__((weak))

typedef struct cairn_sim_model cairn_sim_model;

/* Each start of an all-reduce or a get-next is followed by the point that is one higher. */
enum {
    CAIRN_SIM_FORWARD_START = 2,
    CAIRN_SIM_BACKWARD_END = 3,
    CAIRN_SIM_ITERATION_END = 4,
    CAIRN_SIM_ALL_REDUCE = 10000,
    CAIRN_SIM_GET_NEXT = 20000,
};

/* A static model takes the tasks that `stream` is given until cairn_sim_model_loaded(). A dynamic one gets
 * its tasks anew in each run. */
CAIRN_SIM_CALL aclError cairn_sim_model_load(const char *name, bool is_static, aclrtStream stream,
                                             cairn_sim_model **model);
/* While loading. `originals` ends with a null; `bytes` are those of input, output, weights and workspace. */
CAIRN_SIM_CALL aclError cairn_sim_model_fuse(cairn_sim_model *model, const char *name,
                                             const char *const *originals, const uint64_t bytes[4]);
CAIRN_SIM_CALL aclError cairn_sim_model_loaded(cairn_sim_model *model);

CAIRN_SIM_CALL aclError cairn_sim_model_point(cairn_sim_model *model, uint16_t point);

/* A static model's tasks run in the first of these. A dynamic model's are launched between them. */
CAIRN_SIM_CALL aclError cairn_sim_model_begin_run(cairn_sim_model *model);
CAIRN_SIM_CALL aclError cairn_sim_model_end_run(cairn_sim_model *model);

CAIRN_SIM_CALL aclError cairn_sim_model_unload(cairn_sim_model *model);

#endif
