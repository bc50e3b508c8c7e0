/* Ascend RC has no agent on the device: the application runs there, so our own /proc is the device's. */
#pragma once

#include "collect/ledger.h"
#include "collect/settings.h"

struct board;

/* `directory` is the device's `data`. Null where the device is a card, or nothing of this kind is wanted. */
struct board *board_new(uint32_t device, const char *directory, const struct settings *settings,
                        struct ledger *ledger);

/* Each takes null too. */
void board_sample(struct board *board, bool is_wanted);
void board_free(struct board *board);
