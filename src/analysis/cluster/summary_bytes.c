/* A summary as bytes, for processes of one build: its identity, then each list and string behind a count. */
#include "analysis/cluster/summary.h"

static void put_list(bytes *packed, const void *items, uint64_t count, size_t size)
{
    vec_append(packed, &count, sizeof count);
    vec_append(packed, items, count * size);
}

void summary_pack(const struct rank_summary *summary, bytes *packed)
{
    vec_append(packed, &summary->is, sizeof summary->is);
#define PUT(type, member) put_list(packed, summary->member.items, summary->member.count, sizeof(type));
    SUMMARY_LISTS(PUT)
    uint64_t strings = intern_count(&summary->strings);
    vec_append(packed, &strings, sizeof strings);
    for (uint32_t id = 0; id < strings; id++)
        put_list(packed, interned(&summary->strings, id), interned_text(&summary->strings, id).size, 1);
}

/* After a failure `rest` has no data, and all else fails too. */
static const char *take(struct text *rest, uint64_t count, size_t size)
{
    const char *front = count <= rest->size / size ? rest->data : NULL;
    *rest = front ? (struct text){front + count * size, rest->size - count * size} : (struct text){0};
    return front;
}

static uint64_t take_count(struct text *rest)
{
    uint64_t count = 0;
    const char *from = take(rest, 1, sizeof count);
    if (from)
        memcpy(&count, from, sizeof count);
    return count;
}

static void *take_list(struct text *rest, size_t *count, size_t size)
{
    uint64_t declared = take_count(rest);
    const char *from = take(rest, declared, size);
    *count = from ? declared : 0;
    return *count ? memcpy(resize(NULL, *count, size), from, *count * size) : NULL;
}

bool summaries_unpack(struct text packed, rank_summaries *summaries)
{
    while (packed.size) {
        struct rank_summary summary = {0};
        const char *identity = take(&packed, 1, sizeof summary.is);
        if (identity)
            memcpy(&summary.is, identity, sizeof summary.is);
#define TAKE(type, member) \
    summary.member.items = take_list(&packed, &summary.member.count, sizeof(type)); \
    summary.member.room = summary.member.count;
        SUMMARY_LISTS(TAKE)
        for (uint64_t left = take_count(&packed); left && packed.data; left--) {
            uint64_t size = take_count(&packed);
            const char *string = take(&packed, size, 1);
            if (string)
                intern(&summary.strings, string, size);
        }
        if (!packed.data) {
            summary_free(&summary);
            return false;
        }
        vec_push(summaries, summary);
    }
    return true;
}

void summary_free(struct rank_summary *summary)
{
    intern_free(&summary->strings);
#define FREE(type, member) vec_free(&summary->member);
    SUMMARY_LISTS(FREE)
}
