#include "fault/trace/trace.h"

#include "base/number.h"
#include "base/utf8.h"
#include "fault/trace/records.h"

#include <stdio.h>
#include <time.h>

/* The writer's limit. */
enum { PAYLOAD_LIMIT = 1024 };

struct declaration {
    struct trace_struct head;
    const char *fields; /* Null if the file does not declare it. */
};

struct layout {
    struct trace_head head;
    struct declaration structs[UINT8_MAX + 1];
    struct trace_messages messages;
};

static bool skip(struct text *rest, size_t size)
{
    if (rest->size < size)
        return false;
    *rest = (struct text){rest->data + size, rest->size - size};
    return true;
}

static bool take(struct text *rest, void *record, size_t size)
{
    const char *from = rest->data;
    return skip(rest, size) && memcpy(record, from, size);
}

bool is_binary_trace(struct text start)
{
    uint32_t magic = 0;
    return take(&start, &magic, sizeof magic) && magic == TRACE_MAGIC;
}

static unsigned element_type(const struct trace_field *field)
{
    return field->type >= TRACE_ARRAY ? field->type - TRACE_ARRAY : field->type;
}

/* Returns what is wrong, or null. */
static const char *read_layout(struct text *rest, struct layout *layout)
{
    static const char cut[] = "it ends before its first message";
    struct trace_structs structs;
    if (!is_binary_trace(*rest))
        return "it is no binary trace";
    if (!take(rest, &layout->head, sizeof layout->head) || !take(rest, &structs, sizeof structs))
        return cut;
    if (layout->head.version < TRACE_OLDEST_VERSION || layout->head.version > TRACE_VERSION ||
        layout->head.kind)
        return "only traces of type 0 and version 2 or 3 are known";
    if (layout->head.version == TRACE_OLDEST_VERSION)
        layout->head.counter_khz = 0;
    for (uint32_t i = 0; i < structs.count; i++) {
        struct trace_struct head;
        if (!take(rest, &head, sizeof head))
            return cut;
        layout->structs[head.id] = (struct declaration){head, rest->data};
        if (head.field_count > PAYLOAD_LIMIT)
            return "a struct has more fields than a message has bytes";
        for (uint32_t f = 0; f < head.field_count; f++) {
            struct trace_field field;
            if (!take(rest, &field, sizeof field))
                return cut;
            if (element_type(&field) > TRACE_UINT64)
                return "a field has an unknown type";
        }
    }
    if (!take(rest, &layout->messages, sizeof layout->messages))
        return cut;
    if (layout->messages.size != sizeof(struct trace_message) + (uint64_t)layout->messages.payload_room)
        return "its two sizes of a message disagree";
    return NULL;
}

static void append(bytes *lines, const char *text)
{
    vec_append(lines, text, strlen(text));
}

/* Up to its null. A message stays on one line. */
static void append_string(bytes *lines, const char *text, size_t room)
{
    size_t from = lines->count;
    append_utf8(lines, (struct text){text, strnlen(text, room)});
    for (; from < lines->count; from++)
        if ((unsigned char)lines->items[from] < ' ')
            lines->items[from] = ' ';
}

/* In the writer's time zone, as its logs are. */
static void append_time(bytes *lines, const struct trace_head *head, uint64_t ticks)
{
    uint64_t ns =
        head->start_ns +
        (head->counter_khz ? (uint64_t)((unsigned __int128)ticks * 1000000 / head->counter_khz) : ticks);
    time_t seconds = (time_t)(ns / 1000000000) + (time_t)head->minutes_east * 60;
    struct tm time = {0};
    gmtime_r(&seconds, &time);
    char text[64];
    size_t size = strftime(text, sizeof text, "%F %T", &time);
    snprintf(text + size, sizeof text - size, ".%03u.%03u ", (unsigned)(ns / 1000000 % 1000),
             (unsigned)(ns / 1000 % 1000));
    append(lines, text);
}

static void append_number(bytes *lines, uint64_t value, bool is_negative, enum trace_base base)
{
    char text[64 + NUMBER_ROOM], *end = text;
    if (is_negative)
        *end++ = '-';
    if (base == TRACE_BINARY || base == TRACE_HEX) {
        int step = base == TRACE_HEX ? 4 : 1;
        end = mempcpy(end, base == TRACE_HEX ? "0x" : "0b", 2);
        for (int shift = (63 - __builtin_clzll(value | 1)) / step * step; shift >= 0; shift -= step)
            *end++ = "0123456789abcdef"[value >> shift & ((1U << step) - 1)];
    } else {
        end = put_unsigned(end, value);
    }
    vec_append(lines, text, (size_t)(end - text));
}

static void append_value(bytes *lines, const struct trace_field *field, struct text data)
{
    unsigned type = element_type(field);
    if (type == TRACE_CHAR) {
        append_string(lines, data.data, data.size);
        return;
    }
    size_t size = type <= TRACE_UINT8 ? 1 : type <= TRACE_UINT16 ? 2 : type <= TRACE_UINT32 ? 4 : 8;
    bool is_signed = type % 2;
    for (uint64_t value = 0, index = 0; take(&data, &value, size); value = 0, index++) {
        uint64_t sign = UINT64_C(1) << (8 * size - 1);
        bool is_negative = is_signed && value & sign;
        append(lines, index ? ", " : "");
        append_number(lines, is_negative ? (sign << 1) - value : value, is_negative, field->base);
    }
}

/* Fields follow each other without padding. Those that the payload does not reach are empty. */
static void append_message(bytes *lines, const struct declaration *declared, struct text payload)
{
    append_string(lines, declared->head.name, TRACE_NAME_SIZE);
    append(lines, ": ");
    for (uint32_t i = 0; i < declared->head.field_count; i++) {
        struct trace_field field;
        memcpy(&field, declared->fields + i * sizeof field, sizeof field);
        struct text data = {payload.data, MIN(payload.size, field.size)};
        skip(&payload, data.size);
        append(lines, i ? ", " : "");
        append_string(lines, field.name, TRACE_NAME_SIZE);
        append(lines, "[");
        append_value(lines, &field, data);
        append(lines, "]");
    }
    append(lines, "\n");
}

bool trace_to_text(struct text trace, const char *name, bytes *lines, struct findings *findings)
{
    static const char effect[] = "they are not in the text";
    struct layout layout = {0};
    const char *fault = read_layout(&trace, &layout);
    if (fault) {
        add_loss(findings, name, UNKNOWN_COUNT, "it is not converted", "%s", fault);
        return false;
    }
    uint32_t left = layout.messages.count, busy = 0, undeclared = 0;
    for (struct trace_message message; left && trace.size >= layout.messages.size; left--) {
        memcpy(&message, trace.data, sizeof message);
        const struct declaration *declared = &layout.structs[message.struct_id];
        struct text payload = {trace.data + sizeof message,
                               MIN(message.payload_size, layout.messages.payload_room)};
        skip(&trace, layout.messages.size);
        if (message.is_busy) {
            busy++;
        } else if (!declared->fields) {
            undeclared++;
        } else {
            append_time(lines, &layout.head, message.ticks);
            append_message(lines, declared, payload);
        }
    }
    add_loss(findings, name, left, effect, "the file is cut short");
    add_loss(findings, name, undeclared, effect, "their struct is not declared");
    if (busy)
        add_note(findings, "%s: left out %u message%s that the process was still writing", name, busy,
                 plural(busy));
    if (!left && trace.size)
        add_loss(findings, name, UNKNOWN_COUNT, effect, "%zu bytes follow its last message", trace.size);
    return true;
}
