#include "mspti/activity.h"

_Atomic uint32_t cairn_mspti_kinds;
