#include "collect/remarks.h"

#include "collect/ways.h"

#include <link.h>
#include <string.h>

static enum { NOT_INITIALIZED, INIT_FIRST, DEVICE_FIRST } order;

void remarks_on_init(bool device_is_open)
{
    if (order == NOT_INITIALIZED)
        order = device_is_open ? DEVICE_FIRST : INIT_FIRST;
}

void remarks_on_finalize(void)
{
    order = NOT_INITIALIZED;
}

static int is_torch_npu(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size, (void)context;
    return strstr(library->dlpi_name, "libtorch_npu.so") != NULL;
}

void remarks_note(struct ledger *ledger)
{
    if (order == DEVICE_FIRST)
        ledger_note(ledger,
                    "the program called aclrtSetDevice before aclInit. Cairn's collector starts the AI "
                    "Core metrics in either order; CANN's may give none, so call aclInit first");
    const char *in_charge = ways_in_charge();
    if (in_charge && dl_iterate_phdr(is_torch_npu, NULL))
        ledger_note(ledger,
                    "the program uses torch_npu. %s switches torch_npu.profiler off and sees no framework "
                    "operators; to get those, use torch_npu.profiler without %s",
                    in_charge, in_charge);
}
