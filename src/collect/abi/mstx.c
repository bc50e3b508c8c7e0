/* The functions that mstx's marks and ranges are routed to. */
#include "collect/marks/marks.h"
#include "format/mark_abi.h"

#include <string.h>

enum { MSPROF_TOOL_ID = 0x1000, ID_BITS = 48, STREAM_PLACES = 1 << 16 };

/* A range ends on the stream that it started on. The top of its handle is that stream's place here, or 0. */
static void *_Atomic streams[STREAM_PLACES];

static uint64_t place_of(void *stream)
{
    uint64_t first = (uintptr_t)stream * UINT64_C(0x9E3779B97F4A7C15) >> ID_BITS;
    for (uint64_t i = 0; stream && i < STREAM_PLACES; i++) {
        uint64_t place = (first + i) % STREAM_PLACES;
        void *held = streams[place];
        if (place && !held && atomic_compare_exchange_strong(&streams[place], &held, stream))
            return place;
        if (held == stream)
            return place;
    }
    return 0;
}

static bool is_recorded(const struct mark_domain *domain)
{
    return marks_wanted() && domain && atomic_load_explicit(&domain->is_chosen, memory_order_relaxed);
}

static void domain_mark(const struct mark_domain *domain, const char *text, void *stream)
{
    if (is_recorded(domain) && text)
        mark_put(&(struct mark_event){.id = mark_new_id(), .domain = domain, .kind = MARK_INSTANT}, text,
                 strlen(text), stream);
}

static uint64_t domain_start(const struct mark_domain *domain, const char *text, void *stream)
{
    if (!is_recorded(domain) || !text)
        return 0;
    struct mark_event event = {
        .id = mark_new_id(), .domain = domain, .kind = MARK_RANGE, .phase = PHASE_START};
    uint64_t place = place_of(stream);
    mark_put(&event, text, strlen(text), streams[place]);
    return event.id | (event.on_stream ? place << ID_BITS : 0);
}

static void domain_end(const struct mark_domain *domain, uint64_t range)
{
    uint64_t id = range & ((UINT64_C(1) << ID_BITS) - 1);
    if (marks_wanted() && domain && id)
        mark_put(&(struct mark_event){.id = id, .domain = domain, .kind = MARK_RANGE, .phase = PHASE_END},
                 NULL, 0, streams[range >> ID_BITS]);
}

static struct mark_domain *create_domain(const char *name)
{
    return name && *name ? mark_domain_named(name) : NULL;
}

static void mark(const char *text, void *stream)
{
    domain_mark(&default_domain, text, stream);
}

static uint64_t start(const char *text, void *stream)
{
    return domain_start(&default_domain, text, stream);
}

static void end(uint64_t range)
{
    domain_end(&default_domain, range);
}

static void get_tool_id(uint64_t *id)
{
    if (id)
        *id = MSPROF_TOOL_ID;
}

/* An older mstx has fewer slots, or lacks the module. A slot that is left alone does nothing. */
static bool fill(mstx_table_getter get_table, int module, const mstx_function *functions, unsigned count)
{
    mstx_function **table = NULL;
    unsigned size = 0;
    if (get_table(module, &table, &size) != 0 || !table)
        return false;
    for (unsigned slot = 1; slot < count && slot < size; slot++)
        if (table[slot] && functions[slot])
            *table[slot] = functions[slot];
    return true;
}

int InitInjectionMstx(mstx_table_getter get_table)
{
    static const mstx_function core[MSTX_CORE_SLOTS] = {
        [MSTX_MARK] = (mstx_function)mark,
        [MSTX_START] = (mstx_function)start,
        [MSTX_END] = (mstx_function)end,
        [MSTX_TOOL_ID] = (mstx_function)get_tool_id,
    };
    static const mstx_function domains[MSTX_DOMAIN_SLOTS] = {
        [MSTX_CREATE] = (mstx_function)create_domain,
        [MSTX_DOMAIN_MARK] = (mstx_function)domain_mark,
        [MSTX_DOMAIN_START] = (mstx_function)domain_start,
        [MSTX_DOMAIN_END] = (mstx_function)domain_end,
    };
    if (!get_table || !fill(get_table, MSTX_CORE, core, MSTX_CORE_SLOTS))
        return 1;
    fill(get_table, MSTX_DOMAINS, domains, MSTX_DOMAIN_SLOTS);
    return 0;
}
