/* Sorts host records and dictionaries into the streams of host/data. For one thread at a time. */
#pragma once

#include "collect/ledger.h"
#include "collect/ring.h"

struct host_streams;

struct host_streams *host_streams_new(const char *directory, struct ledger *ledger);

/* A ring_visitor, whose context is a struct host_streams. */
void host_streams_add(void *context, const struct ring_entry *entry, const void *record);

/* Writes new definitions, then the records that may use them. */
void host_streams_flush(struct host_streams *streams);
void host_streams_close(struct host_streams *streams);
