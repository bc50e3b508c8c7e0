/* One switch mask for the modules, from the wishes of a capture and of the second reader. Neither's stop ends
 * what the other needs. Hold collection_lock(). With `at_exit`, the runtime alone is told. */
#pragma once

#include "format/profiler_abi.h"

/* Each takes the capture's command, with its devices and its settings. */
void commands_start_capture(const struct profiler_command *start);
void commands_stop_capture(const struct profiler_command *stop, bool at_exit);

/* Replaces the reader's switches on a device. */
void commands_for_reader(uint32_t device, uint64_t switches, bool at_exit);
/* No STOP is sent to a closed device, but it needs a START when it is opened again. */
void commands_note_closed(uint32_t device);

/* Whether the runtime reports its tasks. */
bool commands_track_tasks(void);

/* In a forked child. */
void commands_forget(void);
