/* Hides who made a capture, and where. A mask is as long as what it hides, so records, slices and their .done
 * files keep their sizes. It is x's and a serial number: what differed still differs, and nothing can be
 * worked back from it. Zeroed at first. */
#pragma once

#include "base/intern.h"

struct masking {
    struct intern words;  /* The names of hosts and users. */
    struct intern roots;  /* The top directories of the metadata's paths. */
    struct intern hidden; /* For the serial numbers. */
};

/* Learns from a metadata file what to look for elsewhere. */
void masking_learn(struct masking *masking, bytes *metadata);
void masking_learn_path(struct masking *masking, struct text path);

/* These change the text in place. Metadata is JSON, which may be damaged. */
void mask_metadata(struct masking *masking, bytes *metadata);
void mask_text(struct masking *masking, char *text, size_t size);
void mask_whole(struct masking *masking, char *text, size_t size);

/* The names of processes and threads in a sampler's text. */
void mask_programs(struct masking *masking, char *text, size_t size);

/* A whole stream of host records. */
void mask_marks(struct masking *masking, bytes *records);

void masking_free(struct masking *masking);
