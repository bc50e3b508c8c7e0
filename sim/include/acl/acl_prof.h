/* Stamps: marks and ranges that `msprof --msproftx=on` records. Link with -lmsprofiler. */
#pragma once

#include <acl/acl_base.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

ACL_FUNC_VISIBILITY void *aclprofCreateStamp(void);
ACL_FUNC_VISIBILITY void aclprofDestroyStamp(void *stamp);
ACL_FUNC_VISIBILITY aclError aclprofSetStampTraceMessage(void *stamp, const char *message, uint32_t length);
ACL_FUNC_VISIBILITY aclError aclprofSetStampCategory(void *stamp, uint32_t category);
ACL_FUNC_VISIBILITY aclError aclprofSetStampPayload(void *stamp, int32_t type, void *value);
ACL_FUNC_VISIBILITY aclError aclprofSetCategoryName(uint32_t category, const char *name);

ACL_FUNC_VISIBILITY aclError aclprofMark(void *stamp);
ACL_FUNC_VISIBILITY aclError aclprofMarkEx(const char *message, size_t length, aclrtStream stream);
ACL_FUNC_VISIBILITY aclError aclprofPush(void *stamp);
ACL_FUNC_VISIBILITY aclError aclprofPop(void);
ACL_FUNC_VISIBILITY aclError aclprofRangeStart(void *stamp, uint32_t *range);
ACL_FUNC_VISIBILITY aclError aclprofRangeStop(uint32_t range);

#ifdef __cplusplus
}
#endif
