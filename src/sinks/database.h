/* Writes the catalog's database tables, and STRING_IDS, to a new SQLite file. */
#pragma once

#include "views/catalog.h"

/* The items that progress_add() is told of. */
uint64_t database_items(const struct catalog *catalog);

/* Returns null, or why it failed, which the caller frees. */
char *write_database(const struct catalog *catalog, const char *path, uint64_t *rows);
