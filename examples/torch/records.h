/* Writes the FRAMEWORK directory. Any thread may call these between records_open and records_close. */
#pragma once

#include "job.h"

/* The host counter's rate; 0 if times are monotonic ns. */
int64_t counter_khz(void);
uint64_t now(void);
uint64_t this_thread(void);

void records_open(const char *capture);
void records_close(void);

/* Null texts are left out. */
void record_range(const struct torch_range_record *range, const char *const texts[TORCH_TEXTS]);
void record_mark(enum torch_mark_kind kind, uint64_t correlation, const char *name);
void record_memory(const struct torch_memory_record *memory);
/* A return has no name. */
void record_call(enum torch_call_tag tag, const char *name);
void record_gc(uint64_t start);
