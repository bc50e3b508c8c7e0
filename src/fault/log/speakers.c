/* Telling the processes of one text apart. A line without a prefix belongs to whoever spoke last. */
#include "fault/log/reader.h"

static uint32_t add_speaker(struct reader *reader, struct voice voice)
{
    vec_push(&reader->speakers, (struct speaker){.voice = voice,
                                                 .prefix_pid = UNSAID,
                                                 .device = UNSAID,
                                                 .last = NONE,
                                                 .core = NONE,
                                                 .last_core = NONE});
    return (uint32_t)reader->speakers.count - 1;
}

void reader_begin(struct reader *reader, struct arena *arena, const char *file)
{
    *reader = (struct reader){.arena = arena, .file = arena_text(arena, "%s", file), .voice = NONE};
    add_speaker(reader, (struct voice){.pid = UNSAID, .rank = UNSAID});
}

static uint32_t voice_id(struct reader *reader, const struct voice *voice)
{
    uint32_t id = intern(&reader->voices, voice, sizeof *voice);
    if (id == reader->speaker_of_voice.count)
        vec_push(&reader->speaker_of_voice, NONE);
    return id;
}

static void add_prefix(struct speaker *speaker, const struct voice *voice)
{
    FILL(speaker->voice.pid, voice->pid);
    FILL(speaker->voice.rank, voice->rank);
    if (!*speaker->voice.host)
        memcpy(speaker->voice.host, voice->host, HOST_ROOM);
    FILL(speaker->prefix_pid, voice->pid);
    speaker->is_prefixed = true;
}

void hear_voice(struct reader *reader, const struct voice *voice)
{
    reader->voice = voice ? voice_id(reader, voice) : NONE;
    if (!voice)
        return;
    uint32_t *known = &reader->speaker_of_voice.items[reader->voice];
    if (*known == NONE) {
        /* A paste often starts behind its first line's prefix. */
        const struct speaker *last = speaker_of(reader);
        bool is_named_alike = (voice->pid != UNSAID && last->prefix_pid == voice->pid) ||
                              (voice->rank != UNSAID && last->voice.rank == voice->rank &&
                               !strcmp(last->voice.host, voice->host));
        bool is_same = ((!last->is_prefixed && !reader->is_in_plog) || is_named_alike) &&
                       (!*last->voice.host || !strcmp(last->voice.host, voice->host)) &&
                       !differ(last->is_prefixed ? last->prefix_pid : last->voice.pid, voice->pid) &&
                       !differ(last->voice.rank, voice->rank);
        *known = is_same ? reader->speaker : add_speaker(reader, *voice);
        add_prefix(&reader->speakers.items[*known], voice);
    }
    reader->speaker = *known;
}

void hear_pid(struct reader *reader, int64_t pid)
{
    struct speaker *speaker = speaker_of(reader);
    if (speaker->is_pid_stated && speaker->voice.pid == pid)
        return;
    struct voice prefix = {.pid = UNSAID, .rank = UNSAID};
    if (reader->voice != NONE)
        memcpy(&prefix, interned(&reader->voices, reader->voice), sizeof prefix);
    struct voice process = prefix;
    process.pid = pid;
    process.rank = -1; /* Apart from any prefix. */
    uint32_t id = voice_id(reader, &process), *known = &reader->speaker_of_voice.items[id];
    /* Containers give their ranks the same pids. */
    if (*known == NONE || differ(reader->speakers.items[*known].voice.rank, prefix.rank)) {
        bool is_other =
            speaker->is_pid_stated || (reader->is_in_plog && reader->voice == NONE && speaker->is_prefixed);
        *known = is_other ? add_speaker(reader, prefix) : reader->speaker;
    } else if (!speaker->is_pid_stated) {
        FILL_TEXT(reader->speakers.items[*known].blamed, speaker->blamed);
        if (!reader->is_in_plog && (reader->voice != NONE || !speaker->is_prefixed))
            speaker->voice.pid = pid;
    }
    reader->speaker = *known;
    speaker = speaker_of(reader);
    speaker->voice.pid = pid;
    speaker->is_pid_stated = true;
    if (reader->voice != NONE) {
        add_prefix(speaker, &prefix);
        reader->speaker_of_voice.items[reader->voice] = reader->speaker;
    }
}

void hear_unnamed_block(struct reader *reader)
{
    if (speaker_of(reader)->has_signed_off && !speaker_of(reader)->is_prefixed)
        reader->speaker = add_speaker(reader, (struct voice){.pid = UNSAID, .rank = UNSAID});
}

/* A failed assertion stops the core with a trap, which sets no bit but on the 950. */
static bool may_be_trap(const struct fault *fault)
{
    enum { TRAP_OF_950 = 286 };
    vec_each (core, &fault->cores) {
        bool is_trap = !(core->words[0] | core->words[1] | core->words[2]);
        vec_each (number, &core->numbers)
            is_trap &= *number == TRAP_OF_950 || *number == 0;
        if (is_trap)
            return true;
    }
    return is_core_fault(fault) && !fault->cores.count;
}

static void complete(struct reader *reader, struct fault *fault, struct speaker *speaker)
{
    fault->pid = speaker->voice.pid;
    fault->rank = speaker->voice.rank;
    fault->host = unwrapped(reader->arena, text_of(speaker->voice.host));
    FILL(fault->device, speaker->device);
    fault->blamed = speaker->blamed;
    if (may_be_trap(fault) && class_by_status(fault) != FAULT_TIMEOUT)
        FILL_TEXT(fault->assertion, speaker->assertion ? speaker->assertion : reader->loose_assertion);
}

void reader_end(struct reader *reader, drafts *into)
{
    bool has_core_fault = false;
    vec_each (draft, &reader->drafts)
        has_core_fault |= is_core_fault(&draft->fault);
    if (reader->loose_assertion && !has_core_fault)
        new_draft(reader, FAULT_AICORE)->is_vector = reader->is_vector_printing;
    int64_t next = INT64_MAX;
    for (size_t i = reader->drafts.count; i--;) {
        struct draft *draft = &reader->drafts.items[i];
        complete(reader, &draft->fault, &reader->speakers.items[draft->speaker]);
        next = FILL(draft->order, next);
    }
    vec_append(into, reader->drafts.items, reader->drafts.count);
    vec_free(&reader->drafts);
    vec_free(&reader->speakers);
    vec_free(&reader->speaker_of_voice);
    intern_free(&reader->voices);
    fault_free(&reader->spare.fault);
}
