/* What says who speaks and when: plog headers, the first message of a console block, and torch_npu's lines.
 */
#include "fault/log/header.h"
#include "fault/log/reader.h"

#include <ctype.h>
#include <stdio.h>

static void set_moment(struct moment *moment, struct text text, int64_t microseconds)
{
    snprintf(moment->text, sizeof moment->text, "%.*s", (int)text.size, text.data);
    moment->microseconds = microseconds;
}

bool take_time(struct text *rest, struct moment *moment)
{
    char buffer[sizeof moment->text];
    int64_t microseconds;
    skip_blanks(rest);
    struct text time = glued(*rest, buffer, sizeof buffer - 1);
    time.size = read_log_time(time, &microseconds);
    if (!time.size)
        return false;
    set_moment(moment, time, microseconds);
    return take(rest, moment->text);
}

void on_plog_header(struct reader *reader, struct text rest)
{
    (void)rest;
    char buffer[200];
    struct plog_header header;
    if (!read_plog_header(glued(reader->whole, buffer, sizeof buffer), &header))
        return;
    reader->is_in_plog = true;
    set_moment(&reader->now, header.time, header.microseconds);
    hear_pid(reader, header.pid);
}

static enum fault_class class_of_id(const char *id)
{
    if (strcmp(id, "EL0004") == 0)
        return FAULT_OOM;
    return text_starts(text_of(id), "EI00") ? FAULT_HCCL : FAULT_OTHER;
}

/* `rest` is the block's first message, the only one that has a time. */
static void open_block(struct reader *reader, struct text rest, const struct moment *moment)
{
    struct speaker *speaker = speaker_of(reader);
    reader->is_in_plog = false;
    speaker->block = ++reader->blocks;
    memcpy(speaker->error_id, reader->error_id, sizeof speaker->error_id);
    skip_blanks(&rest);
    struct text ahead = text_from(reader->ahead, rest.data - reader->ahead.data);
    skip_blanks(&ahead);
    struct text headline = before(first_line(ahead), "TraceBack (");

    /* A headline that turned out to repeat a known fault has left a draft that says nothing. */
    struct draft *draft = draft_at(reader, speaker->last);
    enum fault_class class = class_of_id(reader->error_id);
    if (draft && draft->headline_end && draft->fault.class == FAULT_OTHER && !draft->fault.message &&
        draft->fault.status == UNSAID) {
        draft->fault.class = class;
        draft->fault.line = reader->line;
        draft->fault.error_id = unwrapped(reader->arena, text_of(reader->error_id));
        draft->block = speaker->block;
    } else {
        draft = new_draft(reader, class);
    }
    draft->headline_end = reader->offset + (headline.data - reader->ahead.data) + headline.size + 1;
    set_time(reader, draft, moment);
    if (rest.size && draft != &reader->spare)
        draft->fault.message = unwrapped(reader->arena, headline);
}

static bool take_id(struct text *rest, char *id)
{
    char buffer[8];
    struct text found = glued(*rest, buffer, 6);
    buffer[found.size] = '\0';
    struct text digits = text_from(found, MIN(found.size, 2));
    if (*buffer != 'E' || !take(&digits, "####") || !take(rest, buffer))
        return false;
    memcpy(id, buffer, found.size + 1);
    return true;
}

void on_error_id(struct reader *reader, struct text rest)
{
    int last = reader->behind.size ? (unsigned char)reader->behind.data[reader->behind.size - 1] : ' ';
    char id[sizeof reader->error_id] = "";
    rest = reader->ahead;
    if (isalnum(last) || last == '=' || last == '_' || !take_id(&rest, id))
        return;
    /* Title(EL0004): opens a block, unless a pid and a time before it have done so. */
    const struct draft *latest = draft_at(reader, speaker_of(reader)->last);
    if (last == '(' && ((latest && reader->offset < latest->headline_end) || !take(&rest, ")")))
        return;
    bool has_colon = take(&rest, ":"), has_gap = text_starts(rest, "  ");
    struct text next = rest;
    bool has_pid = take(&next, "[PID:");
    if (!has_colon && !has_gap && !has_pid)
        return;
    memcpy(reader->error_id, id, sizeof id);
    if (has_pid)
        return;
    struct moment moment = {0};
    take_time(&rest, &moment);
    const char *end = reader->whole.data + reader->whole.size;
    bool is_title = take(&next, "Inner Error");
    if (is_title && (mentions(reader->ahead, "[PID:") || speaker_of(reader)->last != NONE))
        return;
    hear_unnamed_block(reader);
    rest.size = is_title || end < rest.data ? 0 : end - rest.data;
    open_block(reader, rest, &moment);
    if (is_title && speaker_of(reader)->last != NONE)
        draft_at(reader, speaker_of(reader)->last)->headline_end = 1;
}

void on_pid(struct reader *reader, struct text rest)
{
    enum { LONGEST_TITLE = 80 };
    uint64_t pid;
    struct moment moment;
    if (!take_number(&rest, &pid) || pid > UINT32_MAX || !take(&rest, "]") || !take_time(&rest, &moment))
        return;
    reader->is_in_plog = false;
    hear_pid(reader, (int64_t)pid);
    struct text title = {rest.data, MIN(rest.size, LONGEST_TITLE)};
    if (seek(&title, "(") && take_id(&title, reader->error_id) && take(&title, "):"))
        rest = text_from(rest, title.data - rest.data);
    open_block(reader, rest, &moment);
}

/* [ERROR] <time> (PID:n, Device:n, RankID:n) */
void on_torch_line(struct reader *reader, struct text rest)
{
    struct moment moment;
    uint64_t pid, number;
    rest = reader->whole;
    if (!take(&rest, "[ERROR]") || !take_time(&rest, &moment) || !take(&rest, "(PID:") ||
        !take_number(&rest, &pid) || pid > UINT32_MAX)
        return;
    reader->is_in_plog = false;
    hear_pid(reader, (int64_t)pid);
    struct speaker *speaker = speaker_of(reader);
    speaker->noticed = moment;
    speaker->has_signed_off = speaker->block;
    if (take(&rest, ", Device:") && take_number(&rest, &number) && number <= INT32_MAX)
        FILL(speaker->device, (int64_t)number);
    if (seek(&rest, ", RankID:") && take_number(&rest, &number) && number <= INT32_MAX)
        speaker->voice.rank = (int64_t)number;
    struct draft *draft = draft_at(reader, speaker->last);
    if (draft && !draft->fault.time) {
        int64_t order = draft->order;
        set_time(reader, draft, &moment);
        draft->order = MAX(order, draft->order); /* This clock has whole seconds only. */
    }
}

void on_blamed_call(struct reader *reader, struct text rest)
{
    enum { LONGEST_CALL = 100 };
    if (take(&rest, "api failed")) /* torch_npu's words for any call. */
        return;
    rest.size = MIN(rest.size, LONGEST_CALL);
    struct text name = before(rest, "failed");
    if (name.size < rest.size && !speaker_of(reader)->blamed) {
        name = (struct text){reader->whole.data, name.data + name.size - reader->whole.data};
        speaker_of(reader)->blamed = value_after(reader->arena, name, "call", "");
    }
}

void on_blamed_operator(struct reader *reader, struct text rest)
{
    FILL_TEXT(speaker_of(reader)->blamed, value_after(reader->arena, rest, "is", ".,"));
}
