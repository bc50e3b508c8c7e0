/* AscendCL, as far as Cairn's simulated device offers it. */
#ifndef CAIRN_SIM_ACL_H
#define CAIRN_SIM_ACL_H

#include "acl_base.h"
#include "acl_rt.h"

/* `config_path` names an acl.json, or is null. */
ACL_FUNC_VISIBILITY aclError aclInit(const char *config_path);
ACL_FUNC_VISIBILITY aclError aclFinalize(void);

/* The messages of the process's errors since the last call, or null. Valid until the next call. */
ACL_FUNC_VISIBILITY const char *aclGetRecentErrMsg(void);

#endif
