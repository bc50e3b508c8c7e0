/* torch_npu polls for the export's files in one thread while a forked child runs msprof. If the child ends
 * before the thread has seen them, torch_npu abandons the thread and loses its results. */
#pragma once

#include <stdbool.h>

/* If torch_npu started this export of `capture`, waits until it has seen the files. */
void outlive_torch_npu_poll(const char *capture, bool has_text);
