/* The state of reading one source: who speaks, and the faults that each has begun to describe. */
#pragma once

#include "base/intern.h"
#include "fault/fault.h"
#include "fault/log/phrase.h"
#include "fault/log/prefix.h"

/* A fault as far as one source describes it. Until the end, every fault of a core has the class FAULT_AICORE.
 */
struct draft {
    struct fault fault;
    uint32_t speaker, previous; /* `previous` is the speaker's draft before this one, or NONE. */
    uint64_t block;             /* The console block that it is in, or 0. */
    uint64_t headline_end;      /* If a block's first message opened it, where that ends in the source. */
    int64_t order;              /* Its time, or the nearest that is known. */
    bool is_bare_task;          /* Only "Task run failed" is known. */
    bool is_framework_status;   /* The status that a framework prints ahead of a console block opened it. */
    bool is_reported;           /* A line of its own names it, not just a status. */
    bool is_closed;             /* Its kernel line has come. */
    bool is_batched;            /* The next fault's core lines came before its status. */
    bool is_listed;             /* Set last of all: it says something that no other does. */
    bool is_vector;             /* For a fault that is known by its assertion alone. */
};

typedef VEC(struct draft) drafts;

struct moment {
    char text[32]; /* Empty if unknown. */
    int64_t microseconds;
};

/* A process. Only a pid that CANN itself prints is "stated": a prefix may name the parent's. */
struct speaker {
    struct voice voice;
    bool is_pid_stated, is_prefixed;
    bool has_signed_off; /* The framework's line has followed its console block. */
    int64_t prefix_pid, device;
    uint32_t last, core; /* Its latest draft, and the one that details of a kernel belong to. Or NONE. */
    uint32_t last_core;  /* In that draft, what an extend line belongs to. Or NONE. */
    uint64_t block;
    char error_id[8];
    struct moment noticed; /* When the framework reported an error. */
    const char *blamed, *assertion, *role;
    int64_t tensor; /* The role and index of what the dumper is loading. */
};

struct reader {
    struct arena *arena;
    const char *file;
    drafts drafts;
    struct draft spare; /* Stands in for drafts past the limit. */
    uint64_t left_out;
    VEC(struct speaker) speakers;
    struct intern voices;
    indices speaker_of_voice;
    uint32_t speaker, voice; /* `voice` is NONE on a line without a prefix. */

    /* Of the message that is being read. */
    uint64_t line, offset, blocks;
    struct text whole; /* From the start of its phrase. */
    struct text ahead; /* From the same place, beyond the message's end. */
    struct text behind;
    struct moment now;
    bool is_in_plog;
    char error_id[8];

    const char *loose_assertion; /* Kernels print to standard output, where nothing names the process. */
    bool is_vector_printing;
};

enum { MOST_FAULTS_IN_SOURCE = 1000 };

/* Sets what is unsaid. */
#define FILL(field, value) ((field) = (field) == UNSAID ? (value) : (field))
#define FILL_TEXT(field, value) ((field) = (field) ? (field) : (value))

static inline bool differ(int64_t a, int64_t b)
{
    return a != UNSAID && b != UNSAID && a != b;
}

static inline struct speaker *speaker_of(struct reader *reader)
{
    return &reader->speakers.items[reader->speaker];
}

static inline struct draft *draft_at(struct reader *reader, uint32_t index)
{
    return index == NONE ? NULL : &reader->drafts.items[index];
}

/* The speaker's latest drafts, from the last back. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define each_recent(item, reader) \
    for (struct draft *item = draft_at(reader, speaker_of(reader)->last); item; \
         item = draft_at(reader, item->previous))
/* NOLINTEND(bugprone-macro-parentheses) */

/* speakers.c */
void reader_begin(struct reader *reader, struct arena *arena, const char *file);
void hear_voice(struct reader *reader, const struct voice *voice);
void hear_pid(struct reader *reader, int64_t pid);

/* A console block begins that does not say whose it is. */
void hear_unnamed_block(struct reader *reader);

/* Appends the drafts, completed with what is known of their processes, and frees the reader. */
void reader_end(struct reader *reader, drafts *into);

/* drafts.c. Opening a draft moves the others. */
struct draft *new_draft(struct reader *reader, enum fault_class class);

/* A new one, or the one that a bare task or this block's headline has opened for it. */
struct draft *open_draft(struct reader *reader, enum fault_class class);
struct draft *latest_draft(struct reader *reader, enum fault_class class);

/* The fault of a core that the speaker is describing. Opens one if there is none. */
struct draft *core_draft(struct reader *reader);
void focus_on(struct reader *reader, const struct draft *draft);
void set_time(struct reader *reader, struct draft *draft, const struct moment *moment);

/* Gives the draft the time of the block's first message, if that is being read. */
void adopt_headline(struct reader *reader, struct draft *draft);

struct place {
    int64_t device, chip, die, stream, task, flip;
};

struct place read_place(struct text message);
bool is_elsewhere(const struct fault *fault, const struct place *place);

/* Fills what is unsaid. */
void add_place(struct fault *fault, const struct place *place);

/* Each kind of message has a function, which gets the text behind the phrase that announced it. */
typedef void message_reader(struct reader *reader, struct text rest);

/* headlines.c */
bool take_time(struct text *rest, struct moment *moment);
message_reader on_plog_header, on_error_id, on_pid, on_torch_line, on_blamed_call, on_blamed_operator;

/* core_lines.c */
message_reader on_device_line, on_extend_line, on_hardware_event, on_old_task, on_old_core;

/* kernel_lines.c */
message_reader on_task_failure, on_error_register, on_kernel_line, on_ffts_line, on_timeout_slot,
    on_tiling_key, on_operator_info, on_dumper_line, on_assertion, on_vector_printing;

/* statuses.c */
message_reader on_kernel_status, on_ret_code, on_reason, on_status, on_aicpu_line, on_copy_line,
    on_exception_report, on_out_of_memory, on_collective_timeout;

void add_status(struct fault *fault, int64_t status, int64_t ret_code);

/* A report of what is no AI Core Error. */
struct draft *report_other(struct reader *reader, enum fault_class class, struct text message);

/* The class that a core's fault has by its status, or FAULT_OTHER. */
enum fault_class class_by_status(const struct fault *fault);
