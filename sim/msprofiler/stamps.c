/* libmsprofiler.so: the stamp calls, which belong to the collector. Unless one is loaded, they do nothing. */
#include "format/mark_abi.h"

#include <acl/acl_prof.h>

#pragma weak ProfAclCreateStamp
#pragma weak ProfAclDestroyStamp
#pragma weak ProfAclSetStampTraceMessage
#pragma weak ProfAclSetStampCategory
#pragma weak ProfAclSetStampPayload
#pragma weak ProfAclSetCategoryName
#pragma weak ProfAclMark
#pragma weak ProfAclMarkEx
#pragma weak ProfAclPush
#pragma weak ProfAclPop
#pragma weak ProfAclRangeStart
#pragma weak ProfAclRangeStop

void *aclprofCreateStamp(void)
{
    static char unused;
    return ProfAclCreateStamp ? ProfAclCreateStamp() : &unused;
}

void aclprofDestroyStamp(void *stamp)
{
    if (ProfAclDestroyStamp)
        ProfAclDestroyStamp(stamp);
}

aclError aclprofSetStampTraceMessage(void *stamp, const char *message, uint32_t length)
{
    return ProfAclSetStampTraceMessage ? ProfAclSetStampTraceMessage(stamp, message, length) : ACL_SUCCESS;
}

aclError aclprofSetStampCategory(void *stamp, uint32_t category)
{
    return ProfAclSetStampCategory ? ProfAclSetStampCategory(stamp, category) : ACL_SUCCESS;
}

aclError aclprofSetStampPayload(void *stamp, int32_t type, void *value)
{
    return ProfAclSetStampPayload ? ProfAclSetStampPayload(stamp, type, value) : ACL_SUCCESS;
}

aclError aclprofSetCategoryName(uint32_t category, const char *name)
{
    return ProfAclSetCategoryName ? ProfAclSetCategoryName(category, name) : ACL_SUCCESS;
}

aclError aclprofMark(void *stamp)
{
    return ProfAclMark ? ProfAclMark(stamp) : ACL_SUCCESS;
}

aclError aclprofMarkEx(const char *message, size_t length, aclrtStream stream)
{
    return ProfAclMarkEx ? ProfAclMarkEx(message, length, stream) : ACL_SUCCESS;
}

aclError aclprofPush(void *stamp)
{
    return ProfAclPush ? ProfAclPush(stamp) : ACL_SUCCESS;
}

aclError aclprofPop(void)
{
    return ProfAclPop ? ProfAclPop() : ACL_SUCCESS;
}

aclError aclprofRangeStart(void *stamp, uint32_t *range)
{
    return ProfAclRangeStart ? ProfAclRangeStart(stamp, range) : ACL_SUCCESS;
}

aclError aclprofRangeStop(uint32_t range)
{
    return ProfAclRangeStop ? ProfAclRangeStop(range) : ACL_SUCCESS;
}
