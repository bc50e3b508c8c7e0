/* A *_ascend_pt directory, as torch_npu's profiler leaves it: its metadata and where its records are. */
#pragma once

#include "capture/capture.h"

enum torch_level { TORCH_LEVEL_NONE = -1, TORCH_LEVEL_0, TORCH_LEVEL_1, TORCH_LEVEL_2 };

struct torch_directory {
    struct arena arena;
    const char *path;
    const char *capture;   /* The path of its PROF_*, or null. */
    const char *framework; /* The path of FRAMEWORK, or null. */
    /* profiler_info[_<rank>].json, which a killed run lacks, and profiler_metadata.json. Either may be null.
     */
    json_t *info, *metadata;
    const json_t *common, *experimental; /* The two parts of info's config, or null. */
    const char *version;                 /* Of torch_npu, or "". */
    int rank;                            /* Or -1. */
    enum torch_level level;              /* Without `info`, torch_profile_load() takes the capture's. */
};

/* By its name, or by its content if it was renamed. */
bool is_torch_directory(const char *path);

/* Looks at and below `root`, and lists them in search->captures. Returns 0 or a negative errno. */
int find_torch_directories(const char *root, struct search *search);

/* The one that holds the capture at `path`, to be freed, or null. */
char *torch_directory_around(const char *path);

/* What is missing or damaged goes to `findings`. */
void torch_directory_open(struct torch_directory *directory, const char *path, struct findings *findings);
void torch_directory_close(struct torch_directory *directory);

/* The clock of the records in FRAMEWORK. False if nothing says how it relates to the time of day. */
bool torch_clock(const struct torch_directory *directory, const struct capture *capture, struct clock *clock);

/* A switch of either part of the config, such as "with_stack" or "_l2_cache". */
bool torch_switch(const struct torch_directory *directory, const char *key);

/* Whether it is known to come from a release before 26.0.0, whose reports say Block Dim for Block Num. */
bool torch_predates_26(const struct torch_directory *directory);
