#pragma once

#include "views/timeline.h"

/* Adds a copy's size, bandwidth and direction to its task's event, where the capture has them. */
void add_copy_args(struct event *event, const struct device *device, const struct task *task);
