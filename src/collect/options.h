/* Settings that come as JSON. Each key is turned into a switch of the one table. */
#pragma once

#include "collect/settings.h"

#include <limits.h>

struct options {
    struct settings settings; /* Checked, and without an output. */
    char output[PATH_MAX];    /* As given; may be empty. */
    bool is_on;
    char launcher[16]; /* The pid of the vendor's msprof. */
};

/* acl.json's "profiler" object. */
bool options_from_acl_json(struct options *options, const char *text, size_t size, struct refusal *refusal);
/* PROFILING_OPTIONS, which the graph engine also hands over. */
bool options_from_graph_engine(struct options *options, const char *text, size_t size,
                               struct refusal *refusal);
/* PROFILER_SAMPLECONFIG, as the vendor's msprof sets it. */
bool options_from_launcher(struct options *options, const char *text, size_t size, struct refusal *refusal);

/* Sets the switch of a key such as "dvpp_freq". A sampler's frequency also turns the sampler on. */
bool options_set(struct settings *settings, const char *key, const char *value, struct refusal *refusal);
/* Checks them. Unlike on the command line, a detail of something that is off is no fault. */
bool options_check(struct settings *settings, struct refusal *refusal);
