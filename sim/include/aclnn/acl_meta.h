/* The arguments of aclnn operators, for Cairn's simulated device. Names and values are CANN's. */
#ifndef CAIRN_SIM_ACL_META_H
#define CAIRN_SIM_ACL_META_H

#include "../acl/acl_base.h"

#include <stdbool.h>

typedef struct aclTensor aclTensor;
typedef struct aclScalar aclScalar;
typedef struct aclIntArray aclIntArray;
typedef struct aclOpExecutor aclOpExecutor;

typedef int32_t aclnnStatus;

#define ACLNN_SUCCESS 0
#define ACLNN_ERR_PARAM_NULLPTR 161001
#define ACLNN_ERR_PARAM_INVALID 161002
#define ACLNN_ERR_RUNTIME_ERROR 361001
#define ACLNN_ERR_INNER 561000

/* A view of `data`, of at most 8 dimensions. Strides and offset count elements; null strides mean dense. */
ACL_FUNC_VISIBILITY aclTensor *aclCreateTensor(const int64_t *dims, uint64_t rank, aclDataType type,
                                               const int64_t *strides, int64_t offset, aclFormat format,
                                               const int64_t *storage_dims, uint64_t storage_rank,
                                               void *data);
ACL_FUNC_VISIBILITY aclnnStatus aclDestroyTensor(const aclTensor *tensor);

ACL_FUNC_VISIBILITY aclScalar *aclCreateScalar(void *value, aclDataType type);
ACL_FUNC_VISIBILITY aclnnStatus aclDestroyScalar(const aclScalar *scalar);

#endif
