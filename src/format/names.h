/* The names that reports give to the numbers in records. */
#pragma once

#include <stdint.h>

/* A list ends with a null name. */
struct named {
    uint32_t number;
    const char *name;
};

/* Null if the list lacks the number. */
const char *name_of(const struct named *list, uint32_t number);

extern const struct named level_names[], acl_family_names[], node_task_type_names[];
extern const struct named data_type_names[], tensor_format_names[];
extern const struct named runtime_task_names[]; /* Only the kernels: a capture names all. */
extern const struct named sqe_type_names[], ffts_subtype_names[];
extern const struct named module_names[], memcpy_operation_names[], mstx_event_names[];
extern const struct named hccl_data_type_names[], hccl_link_names[], hccl_transport_names[],
    hccl_rdma_names[];
