/* A scan folds the copies of a fault within its place. These are the others: a log gathered twice, and the
 * console's text of what a plog elsewhere holds. */
#include "base/sort.h"
#include "fault/inputs/internal.h"

static bool agree(int64_t a, int64_t b)
{
    return a == b || a == UNSAID || b == UNSAID;
}

static bool is_from_plog(const struct fault *fault)
{
    return fault->file && text_starts(text_of(last_part(fault->file)), "plog-");
}

/* Ranks of one program can fault alike and at once, so two plogs must agree to the microsecond. The console
 * stamps its copy of a message a little later. */
static bool is_same_time(const struct fault *a, const struct fault *b)
{
    if (!is_timed(a) || !is_timed(b))
        return true;
    return llabs(a->microseconds - b->microseconds) <= (is_from_plog(a) == is_from_plog(b) ? 0 : SECOND);
}

/* Folders that were taken for two hosts may hold the very same file. */
static bool is_same_host(const struct fault *a, const struct fault *b)
{
    return !a->host || !b->host || same_text(a->host, b->host) ||
           (is_from_plog(a) && is_from_plog(b) && a->line == b->line &&
            same_text(last_part(a->file), last_part(b->file)));
}

static bool is_copy(const struct fault *a, const struct fault *b)
{
    return a->class == b->class && agree(a->pid, b->pid) && agree(a->rank, b->rank) &&
           agree(a->chip, b->chip) && agree(a->die, b->die) && agree(a->stream, b->stream) &&
           agree(a->task, b->task) && is_same_time(a, b) && is_same_host(a, b);
}

static size_t detail_of(const struct fault *fault)
{
    return fault->cores.count + fault->kernel.tensors.count + fault->kernel.after.count +
           (fault->kernel.name != NULL);
}

static void absorb(struct sighting *kept, struct sighting *copy)
{
    if (detail_of(&copy->fault) > detail_of(&kept->fault)) {
        struct fault richer = copy->fault;
        copy->fault = kept->fault;
        kept->fault = richer;
    }
    struct fault *a = &kept->fault, *b = &copy->fault;
    if (!is_timed(a)) {
        a->time = b->time;
        a->microseconds = b->microseconds;
    }
    a->pid = MAX(a->pid, b->pid);
    a->rank = MAX(a->rank, b->rank);
    a->physical_id = MAX(a->physical_id, b->physical_id);
    a->host = a->host ? a->host : b->host;
    a->blamed = a->blamed ? a->blamed : b->blamed;
    kept->clock = a->host == b->host ? copy->clock : kept->clock;
    fault_free(b);
    copy->place = NONE;
}

struct candidate {
    int64_t key, position;
    struct sighting *sighting;
};

typedef VEC(struct candidate) candidates;

DEFINE_SORT(sort_candidates, struct candidate, a->key != b->key ? a->key < b->key : a->position < b->position)

/* Compares those of one key whose positions are close, and frees the list. */
static void drop_among(candidates *list)
{
    enum { MOST_COMPARED = 256 };
    sort_candidates(list->items, list->count, NULL);
    vec_each (a, list) {
        const struct candidate *end = a + MIN(MOST_COMPARED, list->items + list->count - a);
        for (const struct candidate *b = a + 1;
             b < end && b->key == a->key && b->position - a->position <= SECOND; b++) {
            struct sighting *kept = a->sighting, *other = b->sighting;
            if (kept->place != NONE && other->place != NONE && kept->place != other->place &&
                is_copy(&kept->fault, &other->fault))
                absorb(kept, other);
        }
    }
    vec_free(list);
}

/* Text without a time or a pid still has the core's line. */
static uint32_t core_key(struct intern *keys, const struct fault *fault)
{
    const struct core_error *core = fault->cores.items;
    const struct field *pc = core_field(core, "current");
    uint64_t key[] = {fault->chip, core->serial, core->core, core->words[0], pc ? pc->values[0] : 0};
    return intern(keys, key, sizeof key);
}

void drop_copies(sightings *all)
{
    candidates by_time = {0}, by_core = {0};
    struct intern keys = {0};
    vec_each (s, all) {
        if (is_timed(&s->fault) && s->fault.pid != UNSAID)
            vec_push(&by_time, {s->fault.pid, s->fault.microseconds, s});
        if (s->fault.cores.count)
            vec_push(&by_core, {core_key(&keys, &s->fault), s->clock, s});
    }
    intern_free(&keys);
    drop_among(&by_time);
    drop_among(&by_core);
    size_t count = 0;
    vec_each (s, all)
        if (s->place != NONE)
            all->items[count++] = *s;
    all->count = count;
}
