/* MSPTI: watches an Ascend program's kernels, calls and marks from inside its process. Link with -lmspti.
 * Names, values and layouts are those of CANN's library. Cairn's additions are in cairn_mspti.h. */
#ifndef MSPTI_H
#define MSPTI_H

#include "mspti_activity.h"
#include "mspti_callback.h"

#endif
