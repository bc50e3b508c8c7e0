/* The functions that mstx's marks and ranges are routed to. */
#include "collect/marks/marks.h"
#include "collect/settings.h"
#include "format/mark_abi.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { MSPROF_TOOL_ID = 0x1000, ID_BITS = 46, STREAM_PLACES = 1 << 16 };

/* A range ends on the stream that it started on. The top of its handle is that stream's place here, or 0. */
static void *_Atomic streams[STREAM_PLACES];

static uint64_t place_of(void *stream)
{
    uint64_t first = (uintptr_t)stream * UINT64_C(0x9E3779B97F4A7C15) >> 48;
    for (uint64_t i = 0; i < STREAM_PLACES; i++) {
        uint64_t place = (first + i) % STREAM_PLACES;
        void *held = streams[place];
        if (place && !held && atomic_compare_exchange_strong(&streams[place], &held, stream))
            return place;
        if (held == stream)
            return place;
    }
    return 0;
}

/* The bits that a new mark's id gets. With MARK_ID_UNCAPTURED alone, nobody wants the mark. */
static inline uint64_t readers_of(const struct mark_domain *domain)
{
    bool for_capture = marks_wanted() && domain && domain->is_chosen;
    bool for_mspti = marks_for_mspti && domain && !domain->is_disabled && !domain->is_destroyed;
    return (for_capture ? 0 : MARK_ID_UNCAPTURED) | (for_mspti ? MARK_ID_MSPTI : 0);
}

/* Returns a range's handle. MSPTI's users join records to it, so for them the id is the whole handle. */
static __attribute__((noinline)) uint64_t put(const struct mark_domain *domain, enum mark_phase phase,
                                              uint64_t handle, const char *text, void *stream)
{
    if (phase != PHASE_END)
        handle |= mark_new_id();
    if (phase == PHASE_START && stream)
        handle |= place_of(stream) << ID_BITS;
    uint64_t without_stream = handle & ((UINT64_C(1) << ID_BITS) - 1);
    struct mark_event event = {.id = handle & MARK_ID_MSPTI ? handle : without_stream,
                               .domain = domain,
                               .kind = phase == PHASE_WHOLE ? MARK_INSTANT : MARK_RANGE,
                               .phase = phase,
                               .skips_capture = handle & MARK_ID_UNCAPTURED,
                               .for_mspti = handle & MARK_ID_MSPTI && marks_for_mspti};
    if (phase != PHASE_WHOLE)
        stream = streams[(handle >> ID_BITS) % STREAM_PLACES];
    mark_put(&event, text, text ? strlen(text) : 0, stream);
    return event.on_stream ? handle : event.id;
}

static inline uint64_t begin(const struct mark_domain *domain, enum mark_phase phase, const char *text,
                             void *stream)
{
    uint64_t readers = readers_of(domain);
    return readers != MARK_ID_UNCAPTURED && text ? put(domain, phase, readers, text, stream) : 0;
}

static void domain_mark(const struct mark_domain *domain, const char *text, void *stream)
{
    begin(domain, PHASE_WHOLE, text, stream);
}

static uint64_t domain_start(const struct mark_domain *domain, const char *text, void *stream)
{
    return begin(domain, PHASE_START, text, stream);
}

/* Those who got the start get the end, whatever has become of the domain. */
static void domain_end(const struct mark_domain *domain, uint64_t range)
{
    if (range % MARK_ID_UNCAPTURED && domain)
        put(domain, PHASE_END, range, NULL, NULL);
}

static struct mark_domain *create_domain(const char *name)
{
    struct mark_domain *domain = name && *name ? mark_domain_named(name) : NULL;
    if (domain)
        domain->is_destroyed = false;
    return domain;
}

static void destroy_domain(struct mark_domain *domain)
{
    if (domain && domain != &default_domain)
        domain->is_destroyed = true;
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
        [MSTX_CREATE] = (mstx_function)create_domain,    [MSTX_DESTROY] = (mstx_function)destroy_domain,
        [MSTX_DOMAIN_MARK] = (mstx_function)domain_mark, [MSTX_DOMAIN_START] = (mstx_function)domain_start,
        [MSTX_DOMAIN_END] = (mstx_function)domain_end,
    };
    if (!get_table || !fill(get_table, MSTX_CORE, core, MSTX_CORE_SLOTS))
        return 1;
    fill(get_table, MSTX_DOMAINS, domains, MSTX_DOMAIN_SLOTS);
    /* Where libmspti.so and not msprof brought us in, a mark is to cost nothing until somebody asks for it.
     */
    if (!secure_getenv(OUTPUT_VARIABLE) && dlopen("libmspti.so", RTLD_LAZY | RTLD_NOLOAD))
        marks_expect_no_capture();
    dlerror();
    return 0;
}
