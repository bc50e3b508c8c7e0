/* Finds the messages in a passage by their phrases, and hands each to the function that reads it. */
#pragma once

#include "fault/log/passage.h"
#include "fault/log/reader.h"

/* Unless the source has ended, the last lines stay in the passage: their message may go on. */
void read_passage(struct reader *reader, struct passage *passage, bool has_ended);
