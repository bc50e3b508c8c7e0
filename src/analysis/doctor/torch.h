#pragma once

#include "analysis/doctor/diagnosis.h"
#include "model/profile.h"

/* Why the kernels of a PyTorch capture have no operators. Nothing for another capture. */
void diagnose_torch(struct diagnoses *all, const struct profile *profile);

/* Says so if the directory of this profiler_info*.json has no PROF_*. */
void diagnose_torch_directory(struct diagnoses *all, const char *info_path);
