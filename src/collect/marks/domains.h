/* The named groups of marks. A domain lasts as long as the process, so events may point at it. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

struct mark_domain {
    struct mark_domain *next;
    const char *name;
    atomic_bool is_chosen;                 /* For a capture. */
    atomic_bool is_disabled, is_destroyed; /* Either keeps its marks from MSPTI. */
};

extern __attribute__((visibility("hidden"))) struct mark_domain default_domain;

/* The one domain of that name. Null without memory. */
struct mark_domain *mark_domain_named(const char *name);

/* Chooses only, or all but, the domains in a list with commas. It holds for later domains too. */
void mark_domains_choose(const char *list, bool only_those);
