/* Everything that can be written of a profile: reports, database tables and the timeline. A view adds its
 * outputs here as parts, each a number of items and a function that emits the rows or events of any range of
 * them. Sinks call these functions from several threads at once. */
#pragma once

#include "views/cell.h"

struct range {
    const struct profile *profile;
    const struct device *device;
    const void *data;
    size_t from, to;
};

enum { MAX_CELLS = 96, MAX_ARGS = 24 };

struct row {
    void (*emit)(struct row *row);
    size_t count;
    const struct cell *wide; /* If set, these stand for `cells`. */
    size_t needed;           /* Unless 0, the sink reads only so many cells, and a row may end after them. */
    struct cell cells[MAX_CELLS];
};

static inline const struct cell *row_cells(const struct row *row)
{
    return row->wide ? row->wide : row->cells;
}

/* A whole row of a report, which may have more than MAX_CELLS. */
static inline void row_emit_wide(struct row *row, const struct cell *cells, size_t count)
{
    row->wide = cells;
    row->count = count;
    row->emit(row);
    row->wide = NULL;
    row->count = 0;
}

static inline void row_add(struct row *row, struct cell cell)
{
    row->cells[row->count++] = cell;
}

static inline void row_end(struct row *row)
{
    row->emit(row);
    row->count = 0;
}

/* Adds the cells and ends the row. */
#define row_emit(row, ...) \
    do { \
        const struct cell cells_[] = {__VA_ARGS__}; \
        memcpy((row)->cells + (row)->count, cells_, sizeof cells_); \
        (row)->count += COUNT_OF(cells_); \
        row_end(row); \
    } while (0)

/* As Chrome's trace format names them. */
enum phase {
    PHASE_METADATA = 'M',
    PHASE_SPAN = 'X',
    PHASE_COUNTER = 'C',
    PHASE_FLOW_START = 's',
    PHASE_CHAIN_STEP = 't', /* With the flow starts that have arguments, one chain for each thread. */
    PHASE_FLOW_END = 'f'
};

struct event {
    void (*emit)(struct event *event);
    enum phase phase;
    uint32_t pid;
    int64_t tid;
    struct text prefix; /* Goes before the name. It needs no escaping, like the category and the keys. */
    struct cell name;
    struct text category;
    int64_t start, duration;
    uint64_t flow;
    bool has_numeric_flow; /* As torch_npu writes its arrows. msprof quotes the id. */
    size_t arg_count;
    struct {
        struct text key;
        struct cell value;
    } args[MAX_ARGS];
};

typedef void rows_fn(const struct range *range, struct row *row);
typedef void events_fn(const struct range *range, struct event *event);

struct part {
    size_t size;
    const struct device *device; /* Null for the host. */
    const void *data;
    rows_fn *rows;
    events_fn *events;
    const char *topic;
};
typedef VEC(struct part) parts;

struct table {
    const char *name;
    /* Joined by commas. For the database each is "<name> <SQL type>", and text in an INTEGER column goes to
     * STRING_IDS. */
    const char *columns;
    parts parts;
    const char *why_empty; /* A report that users expect has this, for when it has no rows. */
    const char *index;     /* Database: "<name> ON <table> (<columns>)". */
    /* Database: a row of a key and one value for each of these names is stored as rows of key, name, value.
     */
    const char *const *value_names;
    size_t value_count;
};
typedef VEC(struct table *) tables;

struct catalog {
    struct arena arena;
    const struct profile *profile;
    tables reports, database;
    parts timeline;
    bool without_string_ids; /* Its database holds all text in place. */
    /* Of the events that are added next: the name by which --reports switches them off. Null if it cannot. */
    const char *topic;
};

void catalog_build(struct catalog *catalog, const struct profile *profile);
void catalog_free(struct catalog *catalog);

/* Text is not copied. A table that ends up without rows is not written. */
struct table *add_report(struct catalog *catalog, const char *title, const char *columns);
struct table *add_database_table(struct catalog *catalog, const char *title, const char *columns);
/* One that an earlier view has added. */
struct table *find_table(const tables *list, const char *title);
void add_rows(struct table *table, rows_fn *rows, size_t size, const struct device *device, const void *data);
void add_events(struct catalog *catalog, events_fn *events, size_t size, const struct device *device,
                const void *data);

static inline struct range part_range(const struct catalog *catalog, const struct part *part, size_t from,
                                      size_t to)
{
    return (struct range){catalog->profile, part->device, part->data, from, to};
}

/* The items of a range, out of a VEC. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define range_each(item, range, vec) \
    for (const __typeof__(*(vec)->items) *item = (vec)->items + (range)->from; \
         item < (vec)->items + (range)->to; item++)
/* NOLINTEND(bugprone-macro-parentheses) */
