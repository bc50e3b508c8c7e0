#ifndef CAIRN_SIM_ACLNN_EMBEDDING_H
#define CAIRN_SIM_ACLNN_EMBEDDING_H

#include "../aclnn/aclnn_base.h"

/* The rows of weight that indices name. */
CAIRN_SIM_OPERATOR(aclnnEmbedding, const aclTensor *weight, const aclTensor *indices, const aclTensor *out);

#endif
