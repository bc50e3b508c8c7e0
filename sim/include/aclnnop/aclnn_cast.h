#ifndef CAIRN_SIM_ACLNN_CAST_H
#define CAIRN_SIM_ACLNN_CAST_H

#include "../aclnn/aclnn_base.h"

/* Converts to another data type. */
CAIRN_SIM_OPERATOR(aclnnCast, const aclTensor *self, aclDataType type, aclTensor *out);

#endif
