/* The slices of a track must nest, since an end closes whichever began last. A thread's slices that overlap
 * in part go to further tracks, its layers. */
#include "base/sort.h"
#include "sinks/perfetto/plan.h"

enum {
    MAX_DEPTH = 200, /* The trace processor refuses a track that is 256 slices deep. */
    TRIED = 16,      /* Trying every layer would take quadratic time where thousands of slices overlap. */
};

struct layer {
    VEC(const struct span *) open;
    int64_t closed_at;     /* The latest end so far. */
    uint32_t closed_chunk; /* The last chunk with such an end. */
};

typedef struct span *span_pointer;
DEFINE_SORT(sort_spans, span_pointer,
            (*a)->start != (*b)->start ? (*a)->start < (*b)->start : (*a)->end > (*b)->end)

/* Events of one time take effect in the file's order. So what must happen first cannot be in a later chunk.
 */
static bool takes(struct layer *layer, const struct span *span)
{
    for (; layer->open.count && (*vec_last(&layer->open))->end <= span->start; layer->open.count--) {
        const struct span *closed = *vec_last(&layer->open);
        layer->closed_chunk =
            closed->end > layer->closed_at ? closed->chunk : MAX(closed->chunk, layer->closed_chunk);
        layer->closed_at = closed->end;
    }
    if (layer->closed_at == span->start && layer->closed_chunk > span->chunk)
        return false;
    if (layer->open.count) {
        const struct span *outer = *vec_last(&layer->open);
        if (outer->end < span->end || (outer->start == span->start && outer->chunk > span->chunk) ||
            layer->open.count == MAX_DEPTH)
            return false;
    }
    if (span->end > span->start)
        vec_push(&layer->open, span);
    return true;
}

/* The first layers, then some of the others in turn. Returns `count` if none takes it. */
static size_t find_layer(struct layer *layers, size_t count, size_t *turn, const struct span *span)
{
    for (size_t i = 0; i < MIN(count, TRIED); i++)
        if (takes(&layers[i], span))
            return i;
    for (size_t tries = TRIED; tries < MIN(count, 2 * TRIED); tries++) {
        size_t i = TRIED + (*turn)++ % (count - TRIED);
        if (takes(&layers[i], span))
            return i;
    }
    return count;
}

/* Also sorts the spans. */
void layer_spans(struct place *thread)
{
    sort_spans(thread->spans.items, thread->spans.count, NULL);
    VEC(struct layer) layers = {0};
    size_t turn = 0;
    vec_each (span, &thread->spans) {
        size_t found = find_layer(layers.items, layers.count, &turn, *span);
        if (found == layers.count) {
            vec_push(&layers, {.closed_at = -1});
            takes(vec_last(&layers), *span);
        }
        (*span)->layer = (uint32_t)found;
    }
    thread->layers = (uint32_t)layers.count;
    vec_each (layer, &layers)
        vec_free(&layer->open);
    vec_free(&layers);
}
