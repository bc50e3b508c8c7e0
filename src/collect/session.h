/* One capture, from the first device that the application opens to its end. For one thread at a time. */
#pragma once

#include "collect/ledger.h"
#include "collect/settings.h"

struct session;

/* Makes the capture's directory and starts taking host records. Takes over `settings`. Null if it refuses. */
struct session *session_begin(struct settings settings, uint32_t first_device, struct refusal *refusal);

const char *session_capture(const struct session *session);
struct ledger *session_ledger(const struct session *session);

/* Notices may repeat, and a device may be opened again. */
void session_open_device(struct session *session, uint32_t id);
void session_close_device(struct session *session, uint32_t id);

/* Stops the modules and the devices, completes the capture and frees the session. */
void session_end(struct session *session, bool at_exit);

/* In a forked child, which has no poller and must leave its parent's capture alone. */
void session_abandon(struct session *session);
