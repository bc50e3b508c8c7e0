/* The arithmetic and the traffic of one run of an operator, from its tensors. Each is 0 where it is not
 * known. */
#pragma once

#include "model/profile.h"

/* The bytes of its inputs and outputs. */
double tensor_traffic(const struct profile *profile, const struct work *work);

/* Of a matrix product: 2 M N K for each batch. */
double product_operations(const struct profile *profile, const struct work *work);

/* FP16 operations a second, of all cube cores of a device at their rated clock. */
double cube_peak(const struct profile *profile);
