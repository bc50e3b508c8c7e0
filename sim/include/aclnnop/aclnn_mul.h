#ifndef CAIRN_SIM_ACLNN_MUL_H
#define CAIRN_SIM_ACLNN_MUL_H

#include "../aclnn/aclnn_base.h"

/* out = self * other, with broadcasting. */
CAIRN_SIM_OPERATOR(aclnnMul, const aclTensor *self, const aclTensor *other, aclTensor *out);

#endif
