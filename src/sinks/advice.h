/* Advice for people, for programs, and in the vendor's prof_rule file. */
#pragma once

#include "analysis/advice/advice.h"
#include "sinks/sheet.h"

/* In JSON, the members "findings", "remarks" and "unchecked". Text gives only a line to each finding
 * after the first `in_full`. */
void print_advice(struct sheet *sheet, const struct profile *profile, const struct advice *advice,
                  size_t in_full);

/* The content of one device's prof_rule file. */
json_t *prof_rule_of(const struct profile *profile, const struct advice *advice, int device);
