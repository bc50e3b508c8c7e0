/* PyTorch's side of a command's input. */
#pragma once

#include "cli/cairn/input.h"
#include "views/torch/views.h"

/* With PyTorch's views if the profile has its records, which it first narrows to the selection.
 * End with torch_catalog_free() either way. */
void input_catalog(const struct command_input *input, struct torch_catalog *catalog);

/* If the loaded capture at `path` lies in a *_ascend_pt with FRAMEWORK, adds those records to the profile.
 * Close `directory` after freeing the profile, either way. */
void load_torch_around(struct profile *profile, const char *path, struct torch_directory *directory,
                       struct findings *findings);

/* A run that profiled only the CPU has no PROF_*. Lists such directories as the captures, and says if there
 * are any. */
bool find_torch_records(struct sources *sources);
