/* An operator takes two calls. aclnnXGetWorkspaceSize checks the arguments and makes an executor; aclnnX
 * queues the kernel and uses the executor up. */
#ifndef CAIRN_SIM_ACLNN_BASE_H
#define CAIRN_SIM_ACLNN_BASE_H

#include "acl_meta.h"

/* Declares both calls of an operator, given the arguments that are its own. */
#define CAIRN_SIM_OPERATOR(name, ...) \
    ACL_FUNC_VISIBILITY aclnnStatus name##GetWorkspaceSize(__VA_ARGS__, uint64_t *workspace_size, \
                                                           aclOpExecutor **executor); \
    ACL_FUNC_VISIBILITY aclnnStatus name(void *workspace, uint64_t workspace_size, aclOpExecutor *executor, \
                                         aclrtStream stream)

#endif
