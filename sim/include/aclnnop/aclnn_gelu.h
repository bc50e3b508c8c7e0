#ifndef CAIRN_SIM_ACLNN_GELU_H
#define CAIRN_SIM_ACLNN_GELU_H

#include "../aclnn/aclnn_base.h"

/* The GELU activation. */
CAIRN_SIM_OPERATOR(aclnnGelu, const aclTensor *self, aclTensor *out);

#endif
