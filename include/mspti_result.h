/* What MSPTI's functions return. */
#ifndef MSPTI_RESULT_H
#define MSPTI_RESULT_H

typedef enum {
    MSPTI_SUCCESS = 0,
    MSPTI_ERROR_INVALID_PARAMETER = 1,
    MSPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED = 2, /* Never from Cairn. */
    MSPTI_ERROR_MAX_LIMIT_REACHED = 3,                  /* Also a buffer's end. */
    MSPTI_ERROR_DEVICE_OFFLINE = 4,
    MSPTI_ERROR_QUEUE_EMPTY = 5,
    MSPTI_ERROR_WITHOUT_LD_PRELOAD = 6,
    MSPTI_ERROR_INNER = 999,
    MSPTI_ERROR_FORCE_INT = 0x7fffffff
} msptiResult;

#endif
