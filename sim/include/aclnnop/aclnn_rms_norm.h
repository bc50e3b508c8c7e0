#ifndef CAIRN_SIM_ACLNN_RMS_NORM_H
#define CAIRN_SIM_ACLNN_RMS_NORM_H

#include "../aclnn/aclnn_base.h"

/* Root-mean-square normalisation, scaled by gamma. */
CAIRN_SIM_OPERATOR(aclnnRmsNorm, const aclTensor *x, const aclTensor *gamma, double epsilon,
                   const aclTensor *out, const aclTensor *rstd_out);

#endif
