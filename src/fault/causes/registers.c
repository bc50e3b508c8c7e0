/* What the units' registers say of a fault. A register is noise unless its unit has an error. */
#include "fault/causes/tables.h"

#include <inttypes.h>

enum { BIT_FETCH = 20, BIT_AIPP = 21, BIT_MTE_BUS = 23, BIT_UNPACK = 25, BIT_PACK = 34, BIT_UNZIP = 46 };
enum { BIT_SCALAR_BUS = 79 };

/* `width` bits of a register from bit `low` on, which stand for an address's bits from `shift` on. */
struct slice {
    const char *field;
    unsigned low, width, shift;
};

static bool read_slice(const struct core_error *core, struct slice slice, uint64_t *value)
{
    const struct field *field = slice.field ? core_field(core, slice.field) : NULL;
    if (!field || !field->count)
        return false;
    *value = (field->values[0] >> slice.low & ((UINT64_C(1) << slice.width) - 1)) << slice.shift;
    return true;
}

static const struct slice mte_type = {"mte error info", 24, 3, 0}, fetch_type = {"ifu error info", 48, 3, 0};

static const char *const bus_replies[8] = {
    "read of poisoned data: the memory marks it as corrupt",
    "read past the end of the L2 buffer",
    "read, bus error: access was refused or got no answer",
    "read, decode error: nothing is mapped at that address",
    NULL,
    "write past the end of the L2 buffer",
    "write, bus error: access was refused or got no answer",
    "write, decode error: nothing is mapped at that address",
};

static const char *mte_subtype(uint64_t bit, uint64_t type)
{
    static const char *const aipp[8] = {"it ran off the end of global memory", "it ran off the end of L1",
                                        "a setting is Inf or NaN"};
    static const char *const pack[8] = {"the read wrapped around", "there are no blocks"};
    static const char *const unpack[8] = {"the write wrapped around", "there are no blocks",
                                          "the index does not cover the blocks", "a header or index is bad",
                                          "the data is bad"};
    switch (bit) {
    case BIT_MTE_BUS:
        return bus_replies[type];
    case BIT_AIPP:
        return aipp[type];
    case BIT_PACK:
        return pack[type];
    case BIT_UNPACK:
    case BIT_UNZIP:
        return unpack[type];
    default:
        return NULL;
    }
}

bool read_poison(const struct core_error *core, uint64_t bit)
{
    uint64_t type, rest;
    /* Poison is type 0, which a register that holds nothing, or was cut short in a paste, would also give. */
    return bit == BIT_MTE_BUS && read_slice(core, mte_type, &type) && type == 0 &&
           read_slice(core, (struct slice){mte_type.field, 0, 63, 0}, &rest) && rest &&
           core_field(core, fetch_type.field);
}

static const char *buffer_address(struct arena *arena, const struct core_error *core,
                                  const struct meaning *meaning)
{
    static const struct slice addresses[UNIT_L1 + 1] = {
        [UNIT_BIU] = {"biu error info", 0, 25, 0},     [UNIT_SCALAR] = {"ccu error info", 8, 15, 3},
        [UNIT_CUBE] = {"cube error info", 8, 9, 9},    [UNIT_MTE] = {"mte error info", 8, 15, 5},
        [UNIT_VECTOR] = {"vec error info", 16, 13, 5},
    };
    bool has_address = meaning->unit == UNIT_BIU || meaning->kind == CAUSE_BUFFER_RANGE ||
                       meaning->kind == CAUSE_ALIGNMENT || meaning->kind == CAUSE_CONFLICT;
    uint64_t address, repeat;
    /* Units leave the address at 0 for many errors, so that says nothing. */
    if (!has_address || !read_slice(core, addresses[meaning->unit], &address) || !address)
        return NULL;
    if (meaning->unit == UNIT_VECTOR && read_slice(core, (struct slice){"vec error info", 8, 8, 0}, &repeat))
        return arena_text(arena, "near buffer address 0x%" PRIx64 ", repeat count %" PRIu64, address, repeat);
    return arena_text(arena, "near buffer address 0x%" PRIx64, address);
}

const char *register_detail(struct arena *arena, const struct core_error *core, uint64_t bit)
{
    uint64_t type, address;
    if (bit == BIT_FETCH && read_slice(core, fetch_type, &type) && bus_replies[type] &&
        read_slice(core, (struct slice){fetch_type.field, 2, 46, 2}, &address))
        return arena_text(arena, "%s (0x%" PRIx64 ")", bus_replies[type], address);
    if (read_slice(core, mte_type, &type) && mte_subtype(bit, type))
        return bit != BIT_MTE_BUS || type || read_poison(core, bit) ? mte_subtype(bit, type) : NULL;
    return buffer_address(arena, core, bit_meaning(bit));
}

/* Where a unit keeps the low bits of the faulting instruction's address. */
static const struct slice bit_pcs[UNIT_L1 + 1][2] = {
    [UNIT_SCALAR] = {{"ccu error info", 0, 8, 2}, {"ccu error info", 23, 8, 10}},
    [UNIT_CUBE] = {{"cube error info", 0, 8, 2}, {"cube error info", 24, 8, 10}},
    [UNIT_VECTOR] = {{"vec error info", 0, 8, 2}, {"vec error info", 32, 8, 10}},
    [UNIT_MTE] = {{"mte error info", 0, 8, 2}, {"mte error info", 32, 8, 10}},
    [UNIT_FIXP] = {{"fixp_error0 info", 0, 8, 2}, {"fixp_error1 info", 0, 8, 10}},
};

static const struct {
    int64_t first, last;
    struct slice pc;
} code_pcs[] = {
    {0, 15, {"cube error info", 32, 16, 2}},   {32, 41, {"cube error info", 32, 16, 2}},
    {64, 127, {"mte error info", 0, 16, 2}},   {128, 181, {"l1 error info", 32, 16, 2}},
    {256, 287, {"su error info", 0, 16, 2}},   {320, 345, {"vec error info", 32, 32, 0}},
    {352, 353, {"vec error info", 32, 32, 0}},
};

/* Returns how many low bits of the address are known, or 0. */
static unsigned low_pc(enum core_family family, const struct core_error *core, const struct cause *cause,
                       uint64_t *low)
{
    if (family == FAMILY_950)
        for (size_t i = 0; i < COUNT_OF(code_pcs); i++)
            if (cause->code >= code_pcs[i].first && cause->code <= code_pcs[i].last &&
                read_slice(core, code_pcs[i].pc, low))
                return code_pcs[i].pc.shift + code_pcs[i].pc.width;
    const struct meaning *meaning = bit_meaning(cause->bit);
    /* The scalar unit has moved on by the time that the bus answers. */
    if (!meaning || cause->bit == BIT_SCALAR_BUS || !read_slice(core, bit_pcs[meaning->unit][0], low))
        return 0;
    uint64_t high;
    if (family != FAMILY_STARS || !read_slice(core, bit_pcs[meaning->unit][1], &high))
        return family == FAMILY_910 ? 10 : 0;
    *low |= high;
    return 18;
}

void locate(struct diagnosis *diagnosis, enum core_family family, const struct core_error *core,
            const struct cause *cause)
{
    const uint64_t largest_kernel = 1 << 28; /* Beyond it, the core has left the kernel or the line is cut. */
    uint64_t start, current, low;
    /* The 910 and 310P keep flags above bit 47. */
    if (!read_slice(core, (struct slice){"pc start", 0, 48, 0}, &start) ||
        !read_slice(core, (struct slice){"current", 0, 48, 0}, &current) || !start)
        return;
    if (current - start < largest_kernel)
        diagnosis->offset = (int64_t)(current - start);
    unsigned known = cause ? low_pc(family, core, cause, &low) : 0;
    if (!known)
        return;
    /* The address with those low bits that lies last before `current`. Where the bits span more than a loop
     * does, the nearest is taken, since the core may have jumped back. */
    uint64_t period = UINT64_C(1) << known, latest = current + (known > 10 ? period / 2 : 0);
    uint64_t pc = latest - ((latest - low) & (period - 1));
    if (pc - start < largest_kernel) {
        diagnosis->offset = (int64_t)(pc - start);
        diagnosis->is_offset_exact = true;
    }
}
