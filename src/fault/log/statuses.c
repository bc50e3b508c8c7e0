/* Status codes, and the reports of what is no AI Core Error. */
#include "fault/log/reader.h"

static const struct status {
    int64_t status, ret_code;
    const char *reason;
    enum fault_class class;
} statuses[] = {
    {507014, 0x25, "aicore timeout", FAULT_TIMEOUT},
    {507015, 0x26, "aicore exception", FAULT_AICORE},
    {507016, 0x27, "aicore trap exception", FAULT_AICORE},
    {507042, UNSAID, "aicore trap read overflow", FAULT_AICORE},
    {507043, UNSAID, "aicore trap write overflow", FAULT_AICORE},
    {507034, 0x30, "vector core timeout", FAULT_TIMEOUT},
    {507035, 0x31, "vector core exception", FAULT_AIVEC},
    {507036, 0x32, "vector core trap exception", FAULT_AIVEC},
    {507044, UNSAID, "vector core trap read overflow", FAULT_AIVEC},
    {507045, UNSAID, "vector core trap write overflow", FAULT_AIVEC},
    {507017, 0x28, "aicpu timeout", FAULT_AICPU},
    {507018, 0x2A, "aicpu exception", FAULT_AICPU},
    {507048, UNSAID, "fftsplus timeout", FAULT_HCCL},
    {507013, UNSAID, "sdma copy error", FAULT_SDMA},
    {207001, UNSAID, "driver error:out of memory", FAULT_OOM},
    {207018, UNSAID, NULL, FAULT_OOM},
    {507011, 0x91, "the model stream execute failed", FAULT_OTHER},
};

static const struct status *status_of(int64_t status, int64_t ret_code)
{
    for (size_t i = 0; i < COUNT_OF(statuses); i++)
        if ((status != UNSAID && statuses[i].status == status) ||
            (ret_code != UNSAID && statuses[i].ret_code == ret_code))
            return &statuses[i];
    return NULL;
}

static const struct status *status_of_reason(struct text rest)
{
    take(&rest, "[");
    for (size_t i = 0; i < COUNT_OF(statuses); i++)
        if (statuses[i].reason && take(&rest, statuses[i].reason))
            return &statuses[i];
    return NULL;
}

enum fault_class class_by_status(const struct fault *fault)
{
    const struct status *known = status_of(UNSAID, fault->ret_code);
    if (!known || known->class > FAULT_TIMEOUT)
        known = status_of(fault->status, UNSAID);
    return known && known->class <= FAULT_TIMEOUT ? known->class : FAULT_OTHER;
}

/* A wrapper's or a follow-up's status gives way to the fault's own, and any to one that blames the hardware.
 */
static int weight_of(int64_t status, int64_t ret_code)
{
    enum { FIRST_HARDWARE = 507053, LAST_HARDWARE = 507057 };
    if (status >= FIRST_HARDWARE && status <= LAST_HARDWARE)
        return 3;
    const struct status *known = status_of(status, ret_code);
    return known && known->class != FAULT_OTHER ? 2 : status != UNSAID || ret_code != UNSAID;
}

void add_status(struct fault *fault, int64_t status, int64_t ret_code)
{
    if (weight_of(status, UNSAID) > weight_of(fault->status, UNSAID))
        fault->status = status;
    if (weight_of(UNSAID, ret_code) > weight_of(UNSAID, fault->ret_code))
        fault->ret_code = ret_code;
}

/* The line so far, for a phrase in the middle of one. */
static const char *whole_line(struct reader *reader)
{
    const char *start = reader->whole.data;
    while (start > reader->behind.data && start[-1] != '\n')
        start--;
    struct text line = first_line((struct text){start, reader->ahead.data + reader->ahead.size - start});
    if (reader->is_in_plog && seek(&line, ") :####-"))
        seek(&line, "]");
    return unwrapped(reader->arena, line);
}

static void hear_status(struct reader *reader, enum fault_class class, int64_t status, int64_t ret_code)
{
    class = class <= FAULT_TIMEOUT ? FAULT_AICORE : class;
    struct draft *draft = latest_draft(reader, class), *last = draft_at(reader, speaker_of(reader)->last);
    if (class == FAULT_OTHER) {
        /* It follows from the last real fault, if there is one. */
        draft = last;
        each_recent (earlier, reader)
            if (earlier->fault.class != FAULT_OTHER && earlier->fault.class != FAULT_OOM) {
                draft = earlier;
                break;
            }
    } else if (last && last->is_bare_task && ret_code != UNSAID) {
        draft = NULL;
    }
    if (!draft) {
        draft = open_draft(reader, class);
        draft->is_framework_status = !reader->is_in_plog && !draft->headline_end;
    }
    if (!draft->fault.time && class != FAULT_OTHER)
        adopt_headline(reader, draft);
    /* A block's first message that only repeats a fault's status is no error of its own. */
    last = draft_at(reader, speaker_of(reader)->last);
    if (last && class != FAULT_OTHER && last->fault.class == FAULT_OTHER &&
        reader->offset < last->headline_end)
        last->fault.message = NULL;
    if (class != FAULT_AICORE && !is_core_fault(&draft->fault) && draft != &reader->spare)
        FILL_TEXT(draft->fault.message, whole_line(reader));
    add_status(&draft->fault, status, ret_code);
    while ((draft = draft_at(reader, draft->previous)) && draft->is_batched)
        add_status(&draft->fault, status, ret_code);
}

/* retCode=0x26, [aicore exception]. Without the text, the number may be any function's. */
void on_ret_code(struct reader *reader, struct text rest)
{
    uint64_t code;
    const struct status *known =
        take_number(&rest, &code) && take(&rest, ",") ? status_of_reason(rest) : NULL;
    if (known)
        hear_status(reader, known->class, known->ret_code == UNSAID ? known->status : UNSAID,
                    known->ret_code);
}

void on_kernel_status(struct reader *reader, struct text rest)
{
    uint64_t code;
    const struct status *known =
        take_number(&rest, &code) && code <= UINT16_MAX ? status_of(UNSAID, (int64_t)code) : NULL;
    if (known)
        hear_status(reader, known->class, UNSAID, known->ret_code);
}

/* DEVICE[0] PID[358]: EXCEPTION TASK: (or STREAM:), then a few lines. A 910 prints it ahead of the traceback.
 */
void on_exception_report(struct reader *reader, struct text rest)
{
    uint64_t device, pid;
    if (!take_number(&rest, &device) || device > INT32_MAX || !take(&rest, "] PID[") ||
        !take_number(&rest, &pid) || pid > UINT32_MAX || !take(&rest, "]:"))
        return;
    struct text task = before(rest, "Message info[");
    const struct status *known =
        seek(&rest, "Other info[") ? status_of(UNSAID, number_after(rest, "error code")) : NULL;
    if (!known || known->class == FAULT_OTHER)
        return;
    reader->is_in_plog = false;
    hear_pid(reader, (int64_t)pid);
    FILL(speaker_of(reader)->device, (int64_t)device);
    hear_status(reader, known->class, UNSAID, known->ret_code);
    struct draft *draft = latest_draft(reader, known->class <= FAULT_TIMEOUT ? FAULT_AICORE : known->class);
    if (!draft)
        return;
    FILL(draft->fault.stream, number_after(task, "stream id"));
    FILL(draft->fault.task, number_after(task, ", task id"));
    struct moment moment;
    if (!draft->fault.time && seek(&rest, "time=") && take_time(&rest, &moment))
        set_time(reader, draft, &moment);
}

void on_reason(struct reader *reader, struct text rest)
{
    const struct status *known = status_of_reason(rest);
    if (known)
        hear_status(reader, known->class, known->status, UNSAID);
}

/* Six digits behind a word such as "failed", from the ranges of the runtime and the operator library. */
void on_status(struct reader *reader, struct text rest)
{
    while (take(&rest, "is") || take(&rest, ":") || take(&rest, "=") || take(&rest, "[") || take(&rest, "("))
        ;
    /* A paste of one line is too short to show that it was wrapped. */
    char buffer[16];
    skip_blanks(&rest);
    struct text digits = glued(rest, buffer, sizeof buffer), probe = digits;
    uint64_t number;
    if (!take_number(&rest, &number))
        return;
    if (number < 100000 && take(&probe, "507###"))
        take_number(&digits, &number);
    uint64_t range = number / 1000;
    bool is_in_range = number % 1000 < 200 && (range == 107 || range == 207 || range == 161 || range == 361 ||
                                               range == 561 || range == 500);
    const struct status *known = range <= 999 ? status_of((int64_t)number, UNSAID) : NULL;
    /* A round number in a program's own output is no status. */
    bool is_from_cann =
        reader->is_in_plog || speaker_of(reader)->block || mentions(reader->whole, "error code");
    if (known || (is_from_cann && (is_in_range || range == 507)) ||
        (range == 507 && text_starts(reader->whole, "failed")))
        hear_status(reader, known ? known->class : FAULT_OTHER, (int64_t)number, UNSAID);
}

struct draft *report_other(struct reader *reader, enum fault_class class, struct text message)
{
    struct place place = read_place(message);
    struct draft *draft = latest_draft(reader, class);
    bool is_again = draft && draft->is_reported && is_elsewhere(&draft->fault, &place);
    /* When a collective stalls, every stream that waits for it times out. */
    if (is_again && class == FAULT_HCCL && !differ(draft->fault.chip, place.chip)) {
        draft->fault.repeats++;
        return draft;
    }
    if (!draft || is_again)
        draft = open_draft(reader, class);
    if (!draft->is_reported && draft != &reader->spare) {
        draft->fault.message = unwrapped(reader->arena, first_line(message));
        if (place.task != UNSAID)
            draft->fault.stream = draft->fault.task = UNSAID;
    }
    draft->is_reported = true;
    add_place(&draft->fault, &place);
    return draft;
}

void on_aicpu_line(struct reader *reader, struct text rest)
{
    struct fault *fault = &report_other(reader, FAULT_AICPU, reader->whole)->fault;
    FILL_TEXT(fault->kernel.name, value_after(reader->arena, rest, "fault op_name=", ","));
    FILL_TEXT(fault->kernel.name, value_after(reader->arena, rest, "kernelName=", ","));
}

void on_copy_line(struct reader *reader, struct text rest)
{
    if (read_place(rest).task != UNSAID)
        report_other(reader, FAULT_SDMA, reader->whole);
}

void on_out_of_memory(struct reader *reader, struct text rest)
{
    struct fault *fault = &report_other(reader, FAULT_OOM, first_line(reader->whole))->fault;
    FILL(fault->device, number_after(rest, "(NPU"));
}

void on_collective_timeout(struct reader *reader, struct text rest)
{
    struct fault *fault = &report_other(reader, FAULT_HCCL, first_line(reader->whole))->fault;
    int64_t milliseconds = number_after(rest, "Timeout(ms)");
    if (milliseconds != UNSAID)
        FILL(fault->waited_s, milliseconds / 1000);
}
