/* Hands the doctor what it examines: the machine, or logs and captures. */
#pragma once

#include "analysis/doctor/schedule.h"

void examine_machine(struct diagnoses *all);

/* `words` ends in a null. False, after saying why, if one cannot be read. */
bool examine_paths(struct diagnoses *all, char *const *words, struct scheduling run);
