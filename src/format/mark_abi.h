/* How an application's marks reach a collector: libprofapi.so's functions behind the aclprof stamp calls
 * (prof_inner_api.h of hicann/runtime), and mstx's injection (mstx_detail/mstx_types.h of Ascend/mstx). */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A copy of mstx has, for each module, a table of the addresses of its function pointers. */
enum mstx_module { MSTX_CORE = 1, MSTX_DOMAINS = 2 };
enum { MSTX_MARK = 1, MSTX_START, MSTX_END, MSTX_TOOL_ID, MSTX_CORE_SLOTS };
enum {
    MSTX_CREATE = 1,
    MSTX_DESTROY,
    MSTX_DOMAIN_MARK,
    MSTX_DOMAIN_START,
    MSTX_DOMAIN_END,
    MSTX_DOMAIN_SLOTS
};

typedef void (*mstx_function)(void);
typedef int (*mstx_table_getter)(int module, mstx_function ***table, unsigned *size);

#pragma GCC visibility push(default)

/* Each copy of mstx calls this before its first mark. With any result but 0 its calls do nothing. */
int InitInjectionMstx(mstx_table_getter get_table);

void *ProfAclCreateStamp(void);
void ProfAclDestroyStamp(void *handle);
int32_t ProfAclSetStampTraceMessage(void *handle, const char *message, uint32_t length);
int32_t ProfAclSetStampCategory(void *handle, uint32_t category);
int32_t ProfAclSetStampPayload(void *handle, int32_t type, void *value);
int32_t ProfAclSetCategoryName(uint32_t category, const char *name);
int32_t ProfAclMark(void *handle);
int32_t ProfAclMarkEx(const char *message, size_t length, void *stream);
int32_t ProfAclPush(void *handle);
int32_t ProfAclPop(void);
int32_t ProfAclRangeStart(void *handle, uint32_t *range);
int32_t ProfAclRangeStop(uint32_t range);

#pragma GCC visibility pop
