/* libmsprofiler.so: the stamp calls, which belong to the collector. */
#include "format/mark_abi.h"

#include <acl/acl_prof.h>

void *aclprofCreateStamp(void)
{
    return ProfAclCreateStamp();
}

void aclprofDestroyStamp(void *stamp)
{
    ProfAclDestroyStamp(stamp);
}

aclError aclprofSetStampTraceMessage(void *stamp, const char *message, uint32_t length)
{
    return ProfAclSetStampTraceMessage(stamp, message, length);
}

aclError aclprofSetStampCategory(void *stamp, uint32_t category)
{
    return ProfAclSetStampCategory(stamp, category);
}

aclError aclprofSetStampPayload(void *stamp, int32_t type, void *value)
{
    return ProfAclSetStampPayload(stamp, type, value);
}

aclError aclprofSetCategoryName(uint32_t category, const char *name)
{
    return ProfAclSetCategoryName(category, name);
}

aclError aclprofMark(void *stamp)
{
    return ProfAclMark(stamp);
}

aclError aclprofMarkEx(const char *message, size_t length, aclrtStream stream)
{
    return ProfAclMarkEx(message, length, stream);
}

aclError aclprofPush(void *stamp)
{
    return ProfAclPush(stamp);
}

aclError aclprofPop(void)
{
    return ProfAclPop();
}

aclError aclprofRangeStart(void *stamp, uint32_t *range)
{
    return ProfAclRangeStart(stamp, range);
}

aclError aclprofRangeStop(uint32_t range)
{
    return ProfAclRangeStop(range);
}
