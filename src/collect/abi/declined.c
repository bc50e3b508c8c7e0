/* The rest of libprofapi.so's names, from CANN 8.5 to 9.1. CANN's libraries do not load unless all exist.
 * Each answers at once, and where the caller thereby misses something, says so one time on stderr.
 * On both of our platforms a function may ignore its arguments, and any integer or pointer is returned
 * in the same register. */
#include "format/control_abi.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>

static const char controlled[] = "msprof's collector takes no commands from other tools";
static const char no_marks[] = "msprof's collector does not take this kind of mark";
static const char no_subscribers[] = "msprof's collector takes no subscribers";

static void explain(atomic_flag *explained, const char *function, const char *reason)
{
    if (reason && !atomic_flag_test_and_set(explained))
        fprintf(stderr, "msprof: the application's call of %s has no effect: %s\n", function, reason);
}

#define ANSWER(function, result, reason) \
    __attribute__((visibility("default"))) int64_t function(void); \
    int64_t function(void) \
    { \
        static atomic_flag explained = ATOMIC_FLAG_INIT; \
        explain(&explained, #function, reason); \
        return (result); \
    }

/* clang-format off */
ANSWER(MsprofStart, -1, controlled)
ANSWER(MsprofStop, -1, controlled)
ANSWER(MsprofSetConfig, -1, controlled)
ANSWER(profSetProfCommand, -1, controlled)

ANSWER(ProfAclRangePushEx, CONTROL_UNSUPPORTED, no_marks)
ANSWER(ProfAclRangePop, CONTROL_UNSUPPORTED, no_marks)
ANSWER(ProfRegisterMstxFunc, 0, NULL)
ANSWER(ProfEnableMstxFunc, 0, no_marks)

ANSWER(ProfAclSubscribe, CONTROL_UNSUPPORTED, no_subscribers)
ANSWER(ProfAclUnSubscribe, CONTROL_UNSUPPORTED, no_subscribers)
ANSWER(ProfOpSubscribe, CONTROL_UNSUPPORTED, no_subscribers)
ANSWER(ProfOpUnSubscribe, CONTROL_UNSUPPORTED, no_subscribers)
ANSWER(ProfAclGetOpVal, CONTROL_UNSUPPORTED, no_subscribers)
ANSWER(ProfAclGetId, 0, no_subscribers)
ANSWER(ProfAclGetOpTime, 0, no_subscribers)
ANSWER(ProfAclGetOpAttriVal, 0, no_subscribers)
ANSWER(ProfGetOpExecutionTime, 0, no_subscribers)
ANSWER(MsprofSubscribeRawData, -1, no_subscribers)
ANSWER(MsprofUnSubscribeRawData, 0, NULL)
ANSWER(MsprofRegisterProfileCallback, -1, no_subscribers)
ANSWER(profRegCtrlCallback, -1, no_subscribers)
ANSWER(profRegReporterCallback, -1, no_subscribers)
ANSWER(profRegDeviceStateCallback, -1, no_subscribers)

/* These serve switches and subscriptions that are off. */
ANSWER(MsprofCheckOpSwitch, 0, NULL)
ANSWER(AdprofCheckFeatureIsOn, 0, NULL)
ANSWER(MsprofSetDeviceIdByGeModelIdx, 0, NULL)
ANSWER(MsprofUnsetDeviceIdByGeModelIdx, 0, NULL)
ANSWER(profGetDeviceIdByGeModelIdx, -1, NULL)
/* clang-format on */
