/* MARKER records, from the events of mstx's calls and from their points on streams. */
#pragma once

#include "mspti/reader.h"

extern const struct listener markers_listener;
