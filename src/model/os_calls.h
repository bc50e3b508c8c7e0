/* The profiled process's system calls and pthread calls (--host-sys=osrt). */
#pragma once

#include "model/profile.h"

/* The calls of one function on one thread. */
struct os_site {
    uint32_t thread;
    name function;
    uint64_t count;
    int64_t total, shortest, longest;
};

struct __attribute__((packed, aligned(4))) os_call {
    int64_t start, end;
    uint32_t site;
};

struct os_calls_of_host {
    VEC(struct os_call) calls;
    VEC(struct os_site) sites;
};
