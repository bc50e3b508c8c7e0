#ifndef CAIRN_SIM_ACLNN_ADD_H
#define CAIRN_SIM_ACLNN_ADD_H

#include "../aclnn/aclnn_base.h"

/* out = self + alpha * other, with broadcasting. */
CAIRN_SIM_OPERATOR(aclnnAdd, const aclTensor *self, const aclTensor *other, const aclScalar *alpha,
                   aclTensor *out);

#endif
