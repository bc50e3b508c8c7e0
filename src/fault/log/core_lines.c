/* The lines that the device's error records become: one for each core that faulted, and their companions. */
#include "fault/log/reader.h"

#include <inttypes.h>

static const char *const register_names[] = {
    "pc start",
    "current",
    "vec error info",
    "mte error info",
    "ifu error info",
    "ccu error info",
    "cube error info",
    "biu error info",
    "sc error info",
    "su error info",
    "l1 error info",
    "aic error mask",
    "para base",
    "mte error",
    "aic cond",
    "first pc start",
    "first taskid",
    "first streamid",
    "second pc start",
    "second taskid",
    "second streamid",
    "isconcurrentexe",
    "fixp_error0 info",
    "fixp_error1 info",
    "fsmId",
    "tslot",
    "thread",
    "ctxid",
    "blk",
    "sublk",
    "subErrType",
};

static bool take_field(struct text *rest, struct field *field)
{
    for (size_t i = 0; i < COUNT_OF(register_names); i++) {
        struct text at = *rest;
        if (!take(&at, register_names[i]) || !take(&at, ":"))
            continue;
        *field = (struct field){.name = register_names[i]};
        do {
            if (!take_whole_number(&at, &field->values[field->count]))
                break;
            field->count++;
        } while (take(&at, ",") && field->count < COUNT_OF(field->values));
        *rest = at;
        return true;
    }
    return false;
}

/* Fields of a release that we do not know are passed over. */
static void read_fields(struct text rest, struct core_error *core)
{
    for (rest = before(rest, "[FUNC:"); rest.size;) {
        struct field field;
        if (!take_field(&rest, &field))
            text_cut(&rest, ',');
        else if (field.count && !core_field(core, field.name))
            vec_push(&core->fields, field);
    }
}

static uint64_t field_value(const struct core_error *core, const char *name)
{
    const struct field *field = core_field(core, name);
    return field ? field->values[0] : 0;
}

static bool fields_differ(const struct core_error *a, const struct core_error *b, const char *name)
{
    return core_field(a, name) && core_field(b, name) && field_value(a, name) != field_value(b, name);
}

static void free_core(struct core_error *core)
{
    vec_free(&core->numbers);
    vec_free(&core->fields);
}

/* A cut line may lack the fields that tell the chip, but only the 950 prints a code in decimal. */
static enum core_family family_of(struct text line, const struct place *place, bool is_decimal)
{
    if (mentions(line, "first pc start") || mentions(line, ". There is an"))
        return FAMILY_9201;
    if (is_decimal || mentions(line, "sc error info") || mentions(line, "su error info"))
        return FAMILY_950;
    return place->chip == UNSAID ? FAMILY_910 : FAMILY_STARS;
}

static void take_codes(struct text *rest, indices *numbers)
{
    uint64_t number;
    while (take_whole_number(rest, &number) && number <= UINT32_MAX) {
        vec_push(numbers, (uint32_t)number);
        if (!take(rest, ","))
            break;
    }
    /* A lone 0 stands for no code. Among others it is the cube's first. */
    if (numbers->count == 1 && !numbers->items[0])
        vec_free(numbers);
}

/* Returns whether it is decimal. */
static bool read_code(struct reader *reader, struct text rest, struct core_error *core)
{
    uint64_t first;
    struct text start = rest, hex = rest;
    if (!take_whole_number(&rest, &first))
        return false;
    if (take(&hex, "0x")) {
        core->words[0] = first;
        core->code = arena_text(reader->arena, "0x%" PRIx64, first);
        return false;
    }
    take_codes(&start, &core->numbers);
    bytes list = {0};
    vec_each (number, &core->numbers) {
        char *text = formatted("%s%" PRIu32, list.count ? ", " : "", *number);
        vec_append(&list, text, strlen(text));
        free(text);
    }
    core->code = list.count ? unwrapped(reader->arena, (struct text){list.items, list.count}) : "0";
    vec_free(&list);
    return core->numbers.count;
}

static struct core_error *same_core(struct draft *draft, const struct core_error *core)
{
    vec_each (known, &draft->fault.cores)
        if (known->core == core->core && known->is_vector == core->is_vector)
            return known;
    return NULL;
}

/* Cores of one fault share a serial number, but for those that overflow a record and the halves of a mixed
 * kernel, which follow under the next. */
static bool belongs_to(struct draft *draft, const struct core_error *core, enum core_family family)
{
    const struct core_error *twin = same_core(draft, core), *last = vec_last(&draft->fault.cores);
    if (twin)
        return !differ(twin->serial, core->serial) && !fields_differ(twin, core, "pc start") &&
               !fields_differ(twin, core, "current") &&
               (!twin->code || !core->code || !strcmp(twin->code, core->code));
    vec_each (known, &draft->fault.cores)
        if (!differ(known->serial, core->serial))
            return true;
    if (core->serial - 1 != last->serial || draft->is_closed || fields_differ(last, core, "para base"))
        return false;
    if (last->is_vector != core->is_vector)
        return family != FAMILY_910;
    return !fields_differ(last, core, "pc start");
}

static struct draft *draft_for_core(struct reader *reader, const struct core_error *core,
                                    const struct place *place, enum core_family family)
{
    /* The device that a 910's line names need not be the one that the kernel line names. */
    each_recent (draft, reader)
        if (draft->fault.cores.count && (draft->is_closed || !differ(draft->fault.device, place->device)) &&
            !differ(draft->fault.chip, place->chip) && !differ(draft->fault.die, place->die) &&
            belongs_to(draft, core, family))
            return draft;
    struct draft *last = draft_at(reader, speaker_of(reader)->core);
    bool is_last_task_new =
        speaker_of(reader)->last != NONE && draft_at(reader, speaker_of(reader)->last)->is_bare_task;
    if (last && !last->fault.cores.count && !is_last_task_new && !last->is_closed)
        return last; /* Its status came first. */
    if (last && last->fault.ret_code == UNSAID && !last->is_closed &&
        last->block == speaker_of(reader)->block)
        last->is_batched = true;
    return open_draft(reader, FAULT_AICORE);
}

static void add_core(struct reader *reader, struct core_error *core, const struct place *place,
                     enum core_family family)
{
    enum { MOST_CORES = 1024 };
    struct draft *draft = draft_for_core(reader, core, place, family);
    struct fault *fault = &draft->fault;
    if (fault->cores.count && fault->cores.items->core == UNSAID)
        free_core(&fault->cores.items[--fault->cores.count]);
    if (!fault->cores.count) {
        fault->line = reader->line;
        if (reader->is_in_plog)
            set_time(reader, draft, &reader->now);
        else
            adopt_headline(reader, draft);
        draft->block = reader->is_in_plog ? 0 : speaker_of(reader)->block;
    }
    draft->is_reported = true;
    fault->family = MAX(fault->family, family);
    add_place(fault, place);
    focus_on(reader, draft);
    struct core_error *known = same_core(draft, core);
    if (!known && fault->cores.count < MOST_CORES) {
        vec_push(&fault->cores, *core);
        known = vec_last(&fault->cores);
    } else {
        fault->repeats += known == fault->cores.items;
        if (known && !known->has_extend && core->fields.count > known->fields.count) {
            struct core_error shorter = *known;
            *known = *core;
            *core = shorter;
        }
        free_core(core);
    }
    if (known && draft != &reader->spare)
        speaker_of(reader)->last_core = (uint32_t)(known - fault->cores.items);
}

static void read_core_line(struct reader *reader, struct text line, struct text opening)
{
    struct core_error core = {
        .core = number_after(line, "core id is"),
        .serial = number_after(line, "serial number is"),
        .is_vector = mentions(opening, "aivec"),
        .is_ffts = mentions(opening, "fftsplus"),
    };
    struct place place = read_place(opening);
    struct text rest = line;
    bool is_decimal = seek(&rest, "error code =") && read_code(reader, rest, &core);
    if (seek(&rest, "error string ="))
        core.text = unwrapped(reader->arena, before(rest, "dump info:"));
    if (seek(&rest, "dump info:"))
        read_fields(before(rest, "errorStr:"), &core);
    if (seek(&rest, "errorStr:"))
        core.text =
            unwrapped(reader->arena, mentions(rest, "[FUNC:") ? before(rest, "[FUNC:") : first_line(rest));
    add_core(reader, &core, &place, family_of(line, &place, is_decimal));
}

static int64_t waited_seconds(struct text line)
{
    int64_t waited = number_after(line, ", timeout");
    return waited == 30 && mentions(line, "30min") ? 30 * 60 : waited;
}

void on_device_line(struct reader *reader, struct text rest)
{
    (void)rest;
    struct text line = reader->whole, opening = before(line, "core id is");
    bool is_core = mentions(opening, "aicore") || mentions(opening, "aivec");
    if (mentions(line, "timeout dfx")) {
        struct place place = read_place(line);
        struct fault *fault = &core_draft(reader)->fault;
        add_place(fault, &place);
        FILL(fault->ret_code, 0x25);
    } else if (is_core && number_after(line, "core id is") != UNSAID) {
        read_core_line(reader, line, opening);
    } else if (mentions(line, "AICPU") || mentions(line, "aicpu e")) {
        struct fault *fault = &report_other(reader, FAULT_AICPU, line)->fault;
        FILL_TEXT(fault->error_code, value_after(reader->arena, line, "errcode:", ","));
    } else if (mentions(line, "sdma error")) {
        report_other(reader, FAULT_SDMA, line);
    } else if (mentions(line, "timeout occurred") && !mentions(line, "event wait")) {
        struct fault *fault = &report_other(reader, FAULT_HCCL, line)->fault;
        FILL(fault->waited_s, waited_seconds(line));
    } else if (mentions(line, "serial number is") && !mentions(line, "fusion kernel")) {
        report_other(reader, FAULT_OTHER, line);
    }
}

/* The speaker's last core or, where the two lines have different prefixes, the text's. */
static struct core_error *core_to_extend(struct reader *reader, struct fault **fault)
{
    const struct speaker *speaker = speaker_of(reader);
    if (speaker->last_core != NONE) {
        *fault = &draft_at(reader, speaker->core)->fault;
        return &(*fault)->cores.items[speaker->last_core];
    }
    if (speaker->core != NONE || speaker->is_pid_stated || !reader->drafts.count)
        return NULL;
    struct draft *last = vec_last(&reader->drafts);
    *fault = &last->fault;
    return last->fault.cores.count && !reader->speakers.items[last->speaker].is_prefixed
               ? vec_last(&last->fault.cores)
               : NULL;
}

static bool read_extend_codes(struct text rest, struct core_error *extend, enum core_family *family)
{
    struct text hex = before(rest, ")"), list = rest;
    if (hex.size == rest.size && !mentions(rest, ","))
        return false;
    size_t count = 0;
    while (count < 3 && take_whole_number(&rest, &extend->words[count])) {
        count++;
        take(&rest, ",");
    }
    bool is_mask =
        mentions(hex, "0x") || (count == 3 && !(extend->words[0] | extend->words[1] | extend->words[2]));
    *family = is_mask ? FAMILY_STARS : FAMILY_950;
    if (!is_mask) {
        memset(extend->words, 0, sizeof extend->words);
        take_codes(&list, &extend->numbers);
    }
    return is_mask ? count == 3 : count > 0 && mentions(list, ")");
}

void on_extend_line(struct reader *reader, struct text rest)
{
    struct core_error extend = {.core = UNSAID, .serial = UNSAID};
    enum core_family family = FAMILY_UNSAID;
    bool is_whole = read_extend_codes(rest, &extend, &family);
    struct fault *fault = NULL;
    struct core_error *core = core_to_extend(reader, &fault);
    /* A paste may lack the line that this one extends. Until a core's line comes, it stands for one. */
    if (is_whole && !core && speaker_of(reader)->core == NONE) {
        fault = &open_draft(reader, FAULT_AICORE)->fault;
        vec_push(&fault->cores, (struct core_error){.core = UNSAID, .serial = UNSAID});
        core = fault->cores.items;
    }
    if (!is_whole || !core || core->has_extend || (core->code && core->words[0] != extend.words[0])) {
        free_core(&extend);
        return;
    }
    fault->family = MAX(fault->family, family);
    core->has_extend = true;
    memcpy(core->words, extend.words, sizeof core->words);
    vec_free(&core->numbers);
    core->numbers = extend.numbers;
    if (!seek(&rest, "errorStr:"))
        return;
    struct text words = before(before(rest, "fixp_error0"), "subErrType");
    core->text = unwrapped(reader->arena, words.size < rest.size ? words : first_line(rest));
    read_fields(text_from(rest, words.size), core);
}

void on_hardware_event(struct reader *reader, struct text rest)
{
    struct draft *draft = draft_at(reader, speaker_of(reader)->core);
    if (draft)
        FILL_TEXT(draft->fault.hardware, unwrapped(reader->arena, first_line(rest)));
}

/* Device logs of 2020 have a record of many lines, a register on each. */
void on_old_task(struct reader *reader, struct text rest)
{
    struct place place = read_place(first_line(rest));
    struct draft *draft = open_draft(reader, FAULT_AICORE);
    add_place(&draft->fault, &place);
    draft->is_reported = true;
    struct moment moment;
    if (take_time(&rest, &moment))
        set_time(reader, draft, &moment);
}

void on_old_core(struct reader *reader, struct text rest)
{
    static const char *const registers[][2] = {
        {"PC_START=", "pc start"},           {"CURRENT_PC=", "current"},
        {"PARA_BASE=", "para base"},         {"VEC_ERR_INFO=", "vec error info"},
        {"MTE_ERR_INFO=", "mte error info"}, {"IFU_ERR_INFO=", "ifu error info"},
        {"CCU_ERR_INFO=", "ccu error info"}, {"CUBE_ERR_INFO=", "cube error info"},
        {"BIU_ERR_INFO=", "biu error info"},
    };
    struct draft *draft = draft_at(reader, speaker_of(reader)->core);
    if (!draft)
        return;
    struct fault *fault = &draft->fault;
    struct core_error fresh = {.core = number_after(rest, "AICORE_INFO_START: core_id"), .serial = UNSAID};
    if (fresh.core != UNSAID && !same_core(draft, &fresh)) {
        fault->family = FAMILY_910;
        vec_push(&fault->cores, fresh);
    }
    if (!fault->cores.count)
        return;
    struct core_error *core = vec_last(&fault->cores);
    if (take(&rest, "AIC_ERROR=") && take_number(&rest, &core->words[0]))
        core->code = arena_text(reader->arena, "0x%" PRIx64, core->words[0]);
    for (size_t i = 0; i < COUNT_OF(registers); i++) {
        struct field field = {.name = registers[i][1], .count = 1};
        if (take(&rest, registers[i][0]) && take_number(&rest, field.values) && !core_field(core, field.name))
            vec_push(&core->fields, field);
    }
}
