#pragma once

#include "analysis/doctor/diagnosis.h"
#include "model/profile.h"

/* Why the kernels of a PyTorch capture have no operators. Nothing for another capture. */
void diagnose_torch(struct diagnoses *all, const struct profile *profile);
