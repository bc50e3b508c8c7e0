#include "fault/log/reader.h"

void set_time(struct reader *reader, struct draft *draft, const struct moment *moment)
{
    if (!*moment->text || draft == &reader->spare)
        return;
    draft->fault.time = arena_text(reader->arena, "%s", moment->text);
    draft->fault.microseconds = moment->microseconds;
    draft->order = moment->microseconds;
}

void adopt_headline(struct reader *reader, struct draft *draft)
{
    const struct draft *headline = draft_at(reader, speaker_of(reader)->last);
    if (!headline || reader->offset >= headline->headline_end || !headline->fault.time)
        return;
    draft->fault.time = headline->fault.time;
    draft->fault.error_id = headline->fault.error_id;
    draft->order = draft->fault.microseconds = headline->fault.microseconds;
}

void focus_on(struct reader *reader, const struct draft *draft)
{
    struct speaker *speaker = speaker_of(reader);
    speaker->core = draft == &reader->spare ? NONE : (uint32_t)(draft - reader->drafts.items);
    speaker->last_core = NONE;
}

static struct fault unsaid_fault(enum fault_class class)
{
    struct fault fault = {.class = class, .kernel = {.block_dim = UNSAID, .args_size = UNSAID}};
    fault.microseconds = fault.pid = fault.rank = fault.physical_id = UNSAID;
    fault.device = fault.chip = fault.die = fault.stream = fault.task = fault.flip = UNSAID;
    fault.ret_code = fault.status = fault.logged_offset = fault.waited_s = UNSAID;
    return fault;
}

struct draft *new_draft(struct reader *reader, enum fault_class class)
{
    struct speaker *speaker = speaker_of(reader);
    const struct draft *latest =
        reader->drafts.items && reader->drafts.count ? vec_last(&reader->drafts) : NULL;
    struct draft fresh = {
        .fault = unsaid_fault(class),
        .speaker = reader->speaker,
        .previous = speaker->last,
        .block = reader->is_in_plog ? 0 : speaker->block,
        .order = latest ? latest->order : UNSAID,
    };
    fresh.fault.file = reader->file;
    fresh.fault.line = reader->line;
    /* Lesser errors must not use up the room for those that matter. */
    if (reader->drafts.count >= MOST_FAULTS_IN_SOURCE / (class == FAULT_OTHER ? 2 : 1)) {
        reader->left_out++;
        fault_free(&reader->spare.fault);
        reader->spare = fresh;
        return &reader->spare;
    }
    if (fresh.block)
        fresh.fault.error_id = unwrapped(reader->arena, text_of(speaker->error_id));
    speaker->last = (uint32_t)reader->drafts.count;
    vec_push(&reader->drafts, fresh);
    if (reader->is_in_plog)
        set_time(reader, vec_last(&reader->drafts), &reader->now);
    return vec_last(&reader->drafts);
}

struct draft *open_draft(struct reader *reader, enum fault_class class)
{
    struct speaker *speaker = speaker_of(reader);
    struct draft *draft = draft_at(reader, speaker->last);
    bool is_headline = draft && reader->offset < draft->headline_end && !draft->is_reported;
    if (is_headline || (draft && draft->is_bare_task)) {
        draft->fault.class = class;
        draft->is_bare_task = false;
        if (class == FAULT_AICORE)
            draft->fault.message = NULL;
    } else {
        /* A block starts with the process's oldest error that nobody has fetched, whatever that was. */
        bool is_carried = draft && draft->headline_end && draft->block == speaker->block &&
                          !reader->is_in_plog && class == FAULT_AICORE && !is_core_fault(&draft->fault) &&
                          (!draft->is_reported || draft->fault.class == FAULT_OOM);
        if (is_carried)
            draft->fault.is_stale = true;
        draft = new_draft(reader, class);
        if (is_carried) {
            draft->fault.error_id = NULL;
            set_time(reader, draft, &speaker->noticed);
        }
    }
    if (class == FAULT_AICORE)
        focus_on(reader, draft);
    return draft;
}

struct draft *latest_draft(struct reader *reader, enum fault_class class)
{
    each_recent (draft, reader)
        if (draft->fault.class == class)
            return draft;
    return NULL;
}

struct draft *core_draft(struct reader *reader)
{
    struct draft *draft = draft_at(reader, speaker_of(reader)->core);
    return draft ? draft : open_draft(reader, FAULT_AICORE);
}

static int64_t number_after_any(struct text message, const char *const *keys)
{
    int64_t number = UNSAID;
    for (; *keys && number == UNSAID; keys++)
        number = number_after(message, *keys);
    return number;
}

struct place read_place(struct text message)
{
    message = before(message, "[FUNC:");
    return (struct place){
        .device = number_after_any(message, (const char *const[]){"device_id", "dev_id", "device(", NULL}),
        .chip = number_after(message, "chipId"),
        .die = number_after(message, "dieId"),
        .stream = number_after_any(message, (const char *const[]){"stream_id", "streamId", NULL}),
        .task = number_after_any(message, (const char *const[]){"task_id", "taskId", NULL}),
        .flip = number_after(message, "flip_num"),
    };
}

bool is_elsewhere(const struct fault *fault, const struct place *place)
{
    /* Some lines count the laps of the 16-bit task id in with it. */
    bool is_other_task = differ(fault->task, place->task) && (uint16_t)fault->task != (uint16_t)place->task;
    return differ(fault->chip, place->chip) || differ(fault->die, place->die) ||
           differ(fault->stream, place->stream) || is_other_task || differ(fault->flip, place->flip) ||
           differ(fault->device, place->device);
}

void add_place(struct fault *fault, const struct place *place)
{
    FILL(fault->device, place->device);
    FILL(fault->chip, place->chip);
    FILL(fault->die, place->die);
    FILL(fault->stream, place->stream);
    FILL(fault->task, place->task);
    FILL(fault->flip, place->flip);
}
