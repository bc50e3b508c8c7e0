#pragma once

#include "views/catalog.h"

/* Adds PyTorch's operators, queue, Python calls and arrows to a built catalog, if its profile has them. */
void add_torch_timeline(struct catalog *catalog);
