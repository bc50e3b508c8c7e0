/* AI Core Errors on demand. These calls exist on the simulated device only. */
#ifndef CAIRN_SIM_FAULT_H
#define CAIRN_SIM_FAULT_H

#include "cairn_sim_model.h"

/* Makes the next AI Core operator that this thread launches outside a graph fail. `cause` is address, assert,
 * misaligned, overrun, conflict, nan, ecc or timeout. */
CAIRN_SIM_CALL aclError cairn_sim_fault_next(const char *cause);

/* A line that names the kernel, cause and offset of this thread's last fault, or null. */
CAIRN_SIM_CALL const char *cairn_sim_last_fault(void);

#endif
