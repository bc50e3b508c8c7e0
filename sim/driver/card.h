#pragma once

#include "driver/hardware.h"

bool card_has_device(uint32_t device);
