#ifndef CAIRN_SIM_ACLNN_MULTINOMIAL_H
#define CAIRN_SIM_ACLNN_MULTINOMIAL_H

#include "../aclnn/aclnn_base.h"

/* Draws indices from each row of probabilities. Runs on the AI CPU. */
CAIRN_SIM_OPERATOR(aclnnMultinomial, const aclTensor *self, int64_t samples, bool replacement, int64_t seed,
                   int64_t offset, aclTensor *out);

#endif
