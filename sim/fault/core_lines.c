/* The line for each failed core, in the form of the chip's family. */
#include "fault/incident.h"
#include "fault/plog.h"

#include <inttypes.h>
#include <stdatomic.h>

static const uint64_t PC_START = 0x12C100014000;

enum { FAILED_CORES = 2, NO_TRAP = 4 };

struct core_line {
    unsigned core, serial;
    bool is_vector;
    const struct sim_cause *cause;
    uint64_t words[3], registers[UNITS];
};

static void set_mask(struct core_line *line)
{
    enum { BUS_DECODE_ERROR = 3 << 24, MTE_ADDRESS_BIT = 23 };
    const struct sim_cause *cause = line->cause;
    if (cause->unit == UNIT_NONE)
        return;
    line->words[cause->bit / 64] = UINT64_C(1) << cause->bit % 64;
    /* The unit's register keeps bits 17:2 of the failed instruction's address, in two bytes. */
    static const uint8_t high_byte[UNITS] = {
        [UNIT_MTE] = 32, [UNIT_VECTOR] = 32, [UNIT_CUBE] = 24, [UNIT_SCALAR] = 23};
    uint64_t pc = (PC_START + FAULT_OFFSET) >> 2;
    line->registers[cause->unit] = (pc & 0xFF) | (pc >> 8 & 0xFF) << high_byte[cause->unit] |
                                   (cause->bit == MTE_ADDRESS_BIT ? BUS_DECODE_ERROR : 0);
}

static const char *mask_fields(struct incident *incident, const struct core_line *line, uint64_t pc_flags)
{
    return arena_text(&incident->arena,
                      "core id is %u, error code = %#" PRIx64 ", dump info: pc start: %#" PRIx64
                      ", current: %#" PRIx64 ", vec error info: %#" PRIx64 ", mte error info: %#" PRIx64
                      ", ifu error info: 0, ccu error info: %#" PRIx64 ", cube error info: %#" PRIx64
                      ", biu error info: 0, aic error mask: 0x6500020bd00028c, para base: %#" PRIx64,
                      line->core, line->words[0], PC_START | pc_flags, PC_START + STOP_OFFSET,
                      line->registers[UNIT_VECTOR], line->registers[UNIT_MTE], line->registers[UNIT_SCALAR],
                      line->registers[UNIT_CUBE], incident->argument_address);
}

/* 2 and 0 are a trap on a read, in a vector and in a cube core. */
static unsigned trap_type(const struct core_line *line)
{
    return line->cause->is_assertion ? 2 * line->is_vector : NO_TRAP;
}

static const char *device_text(struct incident *incident, const struct core_line *line)
{
    uint32_t device = incident->task->device, dies = 1 + cairn_sim_card()->two_dies;
    return arena_text(&incident->arena, "The error from device(chipId:%u, dieId:%u), serial number is %u",
                      device / dies, device % dies, line->serial);
}

static void log_910(struct incident *incident, struct core_line line)
{
    set_mask(&line);
    uint32_t device = incident->task->device;
    plog(LOG_REPORTED, "PrintCoreErrorInfo",
         "The error from device(%u), serial number is %u, there is an error of aicore, %s, errorStr: %s",
         device, line.serial, mask_fields(incident, &line, UINT64_C(1) << 59), line.cause->text);
    plog(LOG_REPORTED, "PrintCoreErrorInfo",
         "The extend info from device(%u), serial number is %u, there is aicore error, core id is %u, "
         "aicore int: 0x10, aicore error2: 0, axi clamp ctrl: 0, axi clamp state: 0, "
         "biu status0: 0, biu status1: 0, clk gate mask: 0",
         device, line.serial, line.core);
}

static void log_stars(struct incident *incident, struct core_line line)
{
    set_mask(&line);
    bool is_ffts = incident->task->work.kind == TASK_MIXED && cairn_sim_chip()->split_cores;
    plog(LOG_REPORTED, "PrintCoreInfo", "%s, there is an exception of %s%s error, %s.",
         device_text(incident, &line), is_ffts ? "fftsplus " : "", line.is_vector ? "aivec" : "aicore",
         mask_fields(incident, &line, 0));
    plog(LOG_REPORTED, "PrintCoreInfo",
         "The extend info: errcode:(%#" PRIx64 ", %#" PRIx64 ", %#" PRIx64
         ") errorStr: %s fixp_error0 info: 0, fixp_error1 info: 0, fsmId:0, tslot:0, thread:0, ctxid:0, "
         "blk:%u, sublk:0, subErrType:%u.",
         line.words[0], line.words[1], line.words[2], line.cause->text, line.core, trap_type(&line));
}

static void log_950(struct incident *incident, struct core_line line)
{
    const struct sim_cause *cause = line.cause;
    uint64_t pc = PC_START + FAULT_OFFSET;
    const uint64_t kept[UNITS] = {
        [UNIT_MTE] = pc >> 2 & 0xFFFF, [UNIT_VECTOR] = pc << 32, [UNIT_CUBE] = (pc >> 2 & 0xFFFF) << 32};
    line.registers[cause->unit] = kept[cause->unit];
    enum { MTE_BASE = 64 };
    plog(LOG_REPORTED, "ProcessDavidStarsCoreErrorInfo",
         "%s, there is an %s error exception, core id is %u, error code = %u, dump info: pc start: %#" PRIx64
         ", current: %#" PRIx64 ", sc error info: 0, su error info: 0,0, mte error info: %#" PRIx64
         ", vec error info: %#" PRIx64 ", cube error info: %#" PRIx64
         ", l1 error info: 0, aic error mask: 0x395856, para base: %#" PRIx64 ", mte error: %#x.",
         device_text(incident, &line), line.is_vector ? "aivec" : "aicore", line.core, cause->code, PC_START,
         PC_START + STOP_OFFSET, line.registers[UNIT_MTE], line.registers[UNIT_VECTOR],
         line.registers[UNIT_CUBE], incident->argument_address,
         cause->unit == UNIT_MTE ? 1U << (cause->code - MTE_BASE) : 0);
    plog(LOG_REPORTED, "ProcessDavidStarsCoreErrorInfo",
         "The extend info: errcode:(%u) errorStr: %s subErrType: %#x.", cause->code, cause->text,
         trap_type(&line));
}

void log_core_errors(struct incident *incident)
{
    static void (*const forms[])(struct incident *, struct core_line) = {
        [ERRORS_STARS] = log_stars, [ERRORS_910] = log_910, [ERRORS_950] = log_950};
    static atomic_uint last_serial;
    const struct sim_card *card = cairn_sim_card();
    struct core_line line = {
        .serial = ++last_serial, .is_vector = incident->on_vector_core, .cause = incident->kernel->fault};
    uint32_t cores = MIN(MIN(incident->task->work.blocks, card->cube_cores), FAILED_CORES);
    for (; line.core < cores; line.core++)
        forms[card->error_form](incident, line);
    /* The 950 stops a mixed kernel's other half too, and gives it the next serial number and no code. */
    if (card->error_form == ERRORS_950 && incident->task->work.kind == TASK_MIXED)
        log_950(incident, (struct core_line){.serial = ++last_serial,
                                             .is_vector = true,
                                             .cause = cairn_sim_cause("timeout")});
}
