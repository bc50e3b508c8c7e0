/* What a capture says of the process that it was made in. Hold collection_lock(). */
#pragma once

#include "collect/ledger.h"

/* From aclInit and aclFinalize. */
void remarks_on_init(bool device_is_open);
void remarks_on_finalize(void);

/* May be repeated. */
void remarks_note(struct ledger *ledger);
