#ifndef CAIRN_SIM_ACLNN_PROMPT_FLASH_ATTENTION_H
#define CAIRN_SIM_ACLNN_PROMPT_FLASH_ATTENTION_H

#include "../aclnn/aclnn_base.h"

/* Fused attention. The layout is "BSH": batch, sequence, hidden. Shift, mask and lengths may be null. */
CAIRN_SIM_OPERATOR(aclnnPromptFlashAttention, const aclTensor *query, const aclTensor *key,
                   const aclTensor *value, const aclTensor *shift, const aclTensor *mask,
                   const aclIntArray *lengths, int64_t heads, double scale, int64_t tokens_before,
                   int64_t tokens_after, char *layout, int64_t key_value_heads, const aclTensor *out);

#endif
