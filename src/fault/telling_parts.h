/* Phrases and lists that the text and the JSON are made of. */
#pragma once

#include "fault/causes/causes.h"

typedef VEC(int64_t) numbers;

enum core_choice { CORES_ALL, CORES_AI, CORES_VECTOR };

/* Ascending, and each once. With a cause, only the cores that have it. */
numbers core_ids(const struct fault *fault, const struct cause *cause, enum core_choice choice);

void sort_distinct(numbers *list);

/* Such as "ranks 0-4, 7" for the noun "rank". Null for an empty list. */
const char *ranges_text(struct arena *arena, const char *noun, const numbers *list);

/* Such as "AI Core 0, vector cores 3, 4", or null. */
const char *cores_text(struct arena *arena, const struct fault *fault, const struct cause *cause);

/* The host, rank, card, stream and task as far as they are known, or null. */
const char *place_text(struct arena *arena, const struct fault *fault);

const char *loss_text(struct arena *arena, const struct loss *loss);

/* Either part may be null. */
const char *joined(struct arena *arena, const char *first, const char *separator, const char *second);
