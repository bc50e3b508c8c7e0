/* Time summed by a name, for evidence that lists the largest few. */
#pragma once

#include "model/profile.h"

struct tally_row {
    const char *title;
    size_t count;
    double ns;
};

/* A zeroed one is empty. */
struct tally {
    struct intern titles;
    VEC(struct tally_row) rows;
    size_t count;
    double ns;
};

/* `title` must last until the text is made. */
void tally_add(struct tally *tally, const char *title, size_t count, double ns);

/* Such as "Cast 1.2 ms (40 times), Transpose 300.0 us (once) and 2 more". Add nothing after it. */
const char *tally_text(struct tally *tally, struct arena *arena);
void tally_free(struct tally *tally);

/* What a tally calls an operator: its type, or at level 0 its name. */
static inline const char *tally_title(const struct profile *profile, const struct work *work)
{
    return name_string(profile, work->op_type > NAME_EMPTY ? work->op_type : work->op_name);
}
