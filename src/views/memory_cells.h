/* What the memory reports share. */
#pragma once

#include "base/number.h"
#include "views/cell.h"

enum { NPU_LABEL_ROOM = 4 + NUMBER_ROOM };

/* "NPU:<device>", written to `room`. */
static inline struct cell npu_label(uint32_t device, char room[NPU_LABEL_ROOM])
{
    const char *end = put_unsigned(stpcpy(room, "NPU:"), device);
    return (struct cell){CELL_TEXT, (uint32_t)(end - room), .text = room};
}
