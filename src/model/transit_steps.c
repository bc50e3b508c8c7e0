#include "model/transit_steps.h"

#include "base/number.h"
#include "base/sort.h"

#include <inttypes.h>
#include <strings.h>

const char *const transit_class_names[TRANSIT_CLASSES] = {"p2p", "collective"};

static bool begins(const char *text, const char *prefix)
{
    return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_p2p(const char *title)
{
    return begins(title, "hcom_send") || begins(title, "hcom_receive") || begins(title, "hcom_batchsendrecv");
}

/* The first of these words in the name. So readers know reduceScatter as "reduce", and alltoallv as
 * "alltoall". */
static struct text type_of(const char *title)
{
    static const char *const words[] = {"send",    "reduce",    "invalid", "broadcast", "allreduce",
                                        "receive", "allgather", "scatter", "alltoall",  "batchsendrecv"};
    for (const char *at = title; *at; at++)
        for (size_t i = 0; i < COUNT_OF(words); i++)
            if ((*at | ' ') == *words[i] && begins(at, words[i]))
                return text_of(words[i]);
    const char *end = strstr(title, "__");
    return (struct text){title, end ? (size_t)(end - title) : strlen(title)};
}

/* What one operator moved over one link. */
struct sample {
    uint64_t family; /* Its type and group, numbered as they appear. */
    double bandwidth;
    const struct op_analysis *op;
    const struct transit *link;
};

DEFINE_SORT(sort_samples, struct sample,
            a->family != b->family         ? a->family < b->family
            : a->link->key != b->link->key ? a->link->key < b->link->key
                                           : a->bandwidth > b->bandwidth)

enum place { TOP, MIDDLE, BOTTOM_1, TOTAL, BOTTOM_2, BOTTOM_3, PLACES };

/* Of the samples of one link, fastest first. */
static void add_place(struct transit_class *class, struct ranked_link ranked, enum place place,
                      const struct sample *samples, size_t count)
{
    if (place == TOTAL) {
        ranked.link = (struct transit){samples->link->key, .medium = samples->link->medium};
        for (size_t i = 0; i < count; i++) {
            ranked.link.size += samples[i].link->size;
            ranked.link.duration += samples[i].link->duration;
        }
    } else {
        const size_t at[PLACES] = {0, count / 2, count - 1, [BOTTOM_2] = count - 2, count - 3};
        if (at[place] >= count)
            return;
        ranked.op = samples[at[place]].op;
        ranked.link = *samples[at[place]].link;
    }
    vec_push(&class->links, ranked);
}

static void rank_family(const struct profile *profile, struct transit_class *class,
                        const struct sample *first, const struct sample *end, struct arena *arena)
{
    static const char *const suffixes[PLACES] = {"top1", "middle", "bottom1", "total", "bottom2", "bottom3"};
    struct text type = type_of(name_string(profile, first->op->title));
    for (enum place place = 0; place < PLACES; place++) {
        struct ranked_link ranked = {arena_text(arena, "%.*s-%s", (int)type.size, type.data, suffixes[place]),
                                     .group = &first->op->group};
        for (const struct sample *from = first, *to = first; from < end; from = to) {
            while (to < end && to->link->key == from->link->key)
                to++;
            add_place(class, ranked, place, from, to - from);
        }
    }
}

static void rank_links(const struct profile *profile, struct transit_class *class, struct arena *arena)
{
    VEC(struct sample) samples = {0};
    struct intern types = {0}, families = {0};
    vec_each (each, &class->ops) {
        const struct op_analysis *op = *each;
        struct text type = type_of(name_string(profile, op->title));
        uint64_t key[] = {intern(&types, type.data, type.size), op->group.key};
        uint32_t family = intern(&families, key, sizeof key);
        vec_each (link, &op->links) /* Ties are those of the bandwidths as shown. */
            vec_push(&samples,
                     {family, rounded(quotient((double)link->size, (double)link->duration), 4), op, link});
    }
    sort_samples(samples.items, samples.count, NULL);
    for (size_t from = 0, to = 0; from < samples.count; from = to) {
        while (to < samples.count && samples.items[to].family == samples.items[from].family)
            to++;
        rank_family(profile, class, samples.items + from, samples.items + to, arena);
    }
    vec_free(&samples);
    intern_free(&types);
    intern_free(&families);
}

DEFINE_SEARCH(count_before, int64_t, int64_t, *item < key)

struct transit_steps transits_by_step(const struct profile *profile, const struct analysis *analysis,
                                      const step_spans *spans)
{
    struct transit_steps found = {0};
    VEC(int64_t) reaches = {0}; /* The latest end so far: spans may overlap. */
    vec_each (span, spans) {
        vec_push(&reaches, reaches.count ? MAX(*vec_last(&reaches), span->time.end) : span->time.end);
        vec_push(&found.steps,
                 {.title = span->number == NO_STEP ? "step"
                                                   : arena_text(&found.arena, "step%" PRId64, span->number)});
    }
    vec_each (op, &analysis->ops) {
        if (!op->has_times)
            continue;
        size_t at = count_before(reaches.items, reaches.count, op->times.start);
        if (at >= found.steps.count || op->times.start < spans->items[at].time.start) {
            found.strays++;
            continue;
        }
        int kind = is_p2p(name_string(profile, op->title)) ? TRANSIT_P2P : TRANSIT_COLLECTIVE;
        struct transit_class *class = &found.steps.items[at].classes[kind];
        vec_push(&class->ops, op);
        op_analysis_add(&class->total, op);
    }
    vec_each (step, &found.steps)
        for (int kind = 0; kind < TRANSIT_CLASSES; kind++) {
            op_analysis_merge(&step->classes[kind].total);
            rank_links(profile, &step->classes[kind], &found.arena);
        }
    vec_free(&reaches);
    return found;
}

void transit_steps_free(struct transit_steps *steps)
{
    vec_each (step, &steps->steps)
        for (int kind = 0; kind < TRANSIT_CLASSES; kind++) {
            struct transit_class *class = &step->classes[kind];
            vec_free(&class->ops);
            vec_free(&class->links);
            vec_free(&class->total.packets);
            vec_free(&class->total.links);
        }
    vec_free(&steps->steps);
    arena_free(&steps->arena);
}
