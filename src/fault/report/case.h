/* Programs in C that run one operator on a device. */
#pragma once

#include "fault/report/analysis.h"

/* Builds and runs the case in `folder`, where its output stays as run.log. */
struct run run_case(struct arena *arena, const char *folder, uint32_t device);

/* Writes a case that adds two vectors and checks the sum. */
void write_sample(struct findings *findings, struct arena *arena, const char *folder);
