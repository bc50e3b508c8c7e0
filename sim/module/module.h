/* What makes a library one of CANN's profiling modules: it obeys the collector's commands and reports its
 * calls. Each library links its own copy, and so has its own switches. */
#pragma once

#include "format/profiler_abi.h"

struct type_name {
    uint32_t type;
    const char *name;
};

struct module {
    uint32_t id;
    uint16_t level;                /* Of its API records and of `names`. */
    uint64_t api_switch;           /* The bit that asks for API records. */
    const struct type_name *names; /* Ends with a null name. */
    /* Optional. Called when a device's switches have grown, and before they shrink. */
    void (*on_start)(uint32_t device, uint64_t earlier_switches);
    void (*on_stop)(uint32_t device, uint64_t later_switches);
};

/* Each library defines this. It is registered when the library is loaded. */
extern const struct module this_module;

uint64_t module_switches(uint32_t device);

struct host_head host_head(uint16_t level, uint32_t type);
uint64_t text_id(const char *text);

/* Now, for a span that must hold the records that follow. */
uint64_t span_begin_time(void);

struct api_span {
    uint32_t type;
    uint64_t begin; /* 0 when switched off. */
};

struct api_span api_span_begin(uint32_t type);
void api_span_end(const struct api_span *span);

/* Reports the rest of the enclosing block as a call of this type. */
#define API_SPAN(type) \
    __attribute__((cleanup(api_span_end), unused)) const struct api_span api_span = api_span_begin(type)
