/* What an export does differently when torch_npu has started it. */
#pragma once

#include "views/catalog.h"

/* Releases up to 7.3.1 look for the column Block Dim, and leave their own empty if it is called Block Num. */
void name_columns_for_torch_npu(struct catalog *catalog, const char *capture);

/* torch_npu polls for the export's files in one thread while a forked child runs msprof. If the child ends
 * before the thread has seen them, torch_npu abandons the thread and loses its results. So this waits. */
void outlive_torch_npu_poll(const char *capture, bool has_text);
