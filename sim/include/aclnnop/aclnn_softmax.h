#ifndef CAIRN_SIM_ACLNN_SOFTMAX_H
#define CAIRN_SIM_ACLNN_SOFTMAX_H

#include "../aclnn/aclnn_base.h"

/* Softmax along one dimension. */
CAIRN_SIM_OPERATOR(aclnnSoftmax, const aclTensor *self, int64_t dim, aclTensor *out);

#endif
