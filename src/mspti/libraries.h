/* Finds functions of ACL and HCCL, wherever and however the application has loaded them. */
#pragma once

#include "mspti.h"

/* In the library of that domain, which then stays loaded. Null if there is none. With `may_load` it is loaded
 * if need be: a linker drops it from a program whose calls libmspti.so all defines. */
__attribute__((visibility("default"))) void *cairn_mspti_find(msptiCallbackDomain domain, const char *name,
                                                              bool may_load);

/* For what not every CANN has: looks once, and keeps the answer in `*kept`, which starts null. */
void *library_function(void *_Atomic *kept, msptiCallbackDomain domain, const char *name);

/* False if the application's calls bind to CANN's functions and pass the wrappers by. */
bool wrappers_are_reached(void);
