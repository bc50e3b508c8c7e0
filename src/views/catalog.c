#include "views/narrowing.h"
#include "views/views.h"

void catalog_build(struct catalog *catalog, const struct profile *profile)
{
    *catalog = (struct catalog){.profile = profile};
#define BUILD_VIEW(name) \
    catalog->topic = NULL; \
    view_##name(catalog);
    VIEWS(BUILD_VIEW)
    narrow_timeline(catalog);
    narrow_tables(catalog, &catalog->reports);
    narrow_tables(catalog, &catalog->database);
}

static struct table *add_table(struct catalog *catalog, tables *list, const char *title, const char *columns)
{
    struct table *table =
        arena_copy(&catalog->arena, &(struct table){.name = title, .columns = columns}, sizeof *table);
    vec_push(list, table);
    return table;
}

struct table *add_report(struct catalog *catalog, const char *title, const char *columns)
{
    return add_table(catalog, &catalog->reports, title, columns);
}

struct table *add_database_table(struct catalog *catalog, const char *title, const char *columns)
{
    return add_table(catalog, &catalog->database, title, columns);
}

struct table *find_table(const tables *list, const char *title)
{
    vec_each (table, list)
        if (strcmp((*table)->name, title) == 0)
            return *table;
    fatal("no view has added %s", title);
}

void add_rows(struct table *table, rows_fn *rows, size_t size, const struct device *device, const void *data)
{
    if (size)
        vec_push(&table->parts, {size, device, data, .rows = rows});
}

void add_events(struct catalog *catalog, events_fn *events, size_t size, const struct device *device,
                const void *data)
{
    if (size)
        vec_push(&catalog->timeline, {size, device, data, .events = events, .topic = catalog->topic});
}

static void free_tables(tables *list)
{
    vec_each (table, list)
        vec_free(&(*table)->parts);
    vec_free(list);
}

void catalog_free(struct catalog *catalog)
{
    free_tables(&catalog->reports);
    free_tables(&catalog->database);
    vec_free(&catalog->timeline);
    arena_free(&catalog->arena);
}
