/* A catalog as SQLite's virtual tables: the reports in `main`, and the database's tables in `db`. */
#pragma once

#include "views/catalog.h"

#include <sqlite3.h>

/* Close it with sqlite3_close(), before the catalog is freed. */
sqlite3 *sql_open(struct catalog *catalog);

/* Adds `title`, or if SQL would take it for one that `taken` has, `title` with _2, _3 and so on. Returns it
 * for the caller to free. */
char *sql_unique_name(struct intern *taken, struct text title);
