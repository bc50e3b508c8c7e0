#ifndef CAIRN_SIM_ACLNN_MATMUL_H
#define CAIRN_SIM_ACLNN_MATMUL_H

#include "../aclnn/aclnn_base.h"

/* The matrix product of self and other, over their last two dimensions. */
CAIRN_SIM_OPERATOR(aclnnMatmul, const aclTensor *self, const aclTensor *other, aclTensor *out,
                   int8_t cube_math_type);

#endif
