/* Tells an archive bomb from an archive, by how much it has grown over the part that is read so far. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Records pack about twentyfold, and one line over and over 300-fold. Deflate's best is 1,032. */
enum { MOST_GROWTH = 500, FREE_GROWTH = 64 << 20, ENTRY_COST = 4 << 10 };

#define GROWS_TOO_MUCH "unpacks to more than 500 times its size, which is the limit: unpack it yourself"

struct archive_entry;

struct growth {
    struct archive *outermost; /* Archives within it share the account. */
    uint64_t unpacked;
    bool is_too_much;
};

/* What so many packed bytes may unpack to. */
uint64_t growth_allowed(uint64_t packed);

/* False once it is too much. */
bool growth_add(struct growth *growth, uint64_t size);

/* Passes over the rest of the current entry, which libarchive would unpack unseen. False once it is too much.
 * Damage is left for the next header to report. */
bool growth_skip(struct growth *growth, struct archive *archive, struct archive_entry *entry);
