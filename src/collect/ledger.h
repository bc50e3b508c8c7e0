/* What the user must know about a capture: records dropped, by cause, and notes. It is kept in
 * host/cairn_info.json, which the export reports. Any thread may call. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define LEDGER_FILE "host/cairn_info.json"

struct ledger;

struct ledger *ledger_new(const char *capture, bool simulated);

/* For when there is no capture: each new line of this one goes to stderr. */
struct ledger *ledger_spoken(void);

void ledger_drop(struct ledger *ledger, const char *stream, const char *cause, uint64_t records);
/* A note that is there already is not repeated. */
__attribute__((format(printf, 2, 3))) void ledger_note(struct ledger *ledger, const char *format, ...);

/* Writes the file if anything changed. */
bool ledger_save(struct ledger *ledger);
/* What the file should say, as when the disk is full; or else an empty string. */
void ledger_copy_if_unsaved(struct ledger *ledger, char *text, size_t room);
/* Saves and frees. What cannot be saved goes to stderr. */
void ledger_close(struct ledger *ledger);

/* For a ledger that is to be merged with a saved one, while no other thread uses it. */
void ledger_print(FILE *out, const struct ledger *ledger);
void ledger_free(struct ledger *ledger);
