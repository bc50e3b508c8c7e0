/* What the views of torch_npu's databases share. */
#pragma once

#include "model/torch.h"
#include "views/cell.h"

static inline struct cell global_thread(const struct torch *torch, uint32_t thread)
{
    return cell_unsigned((uint64_t)torch->pid << 32 | thread);
}
