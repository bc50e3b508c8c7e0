#include "fault/log/messages.h"

#include <ctype.h>
#include <pthread.h>

/* A phrase that opens a message ends the one before it. The others may stand anywhere. None depends on a file
 * or function name, which change with each release. Of two that start at the same place, the first counts. */
static const struct form {
    const char *phrase;
    message_reader *read;
    enum { OPENS, WITHIN } role;
} forms[] = {
    {"[ERROR] ####-", on_torch_line, OPENS},
    {"[ERROR]", on_plog_header, OPENS},
    {"[INFO]", on_plog_header, OPENS},
    {"[WARNING]", on_plog_header, OPENS},
    {"[EVENT]", on_plog_header, OPENS},
    {"[PID:", on_pid, OPENS},
    {"E#####", on_error_id, WITHIN},
    {"EZ####", on_error_id, WITHIN},
    {"EE####", on_error_id, WITHIN},
    {"EH####", on_error_id, WITHIN},
    {"EI####", on_error_id, WITHIN},
    {"EJ####", on_error_id, WITHIN},
    {"EL####", on_error_id, WITHIN},
    {"EB####", on_error_id, WITHIN},
    {"EC####", on_error_id, WITHIN},
    {"TraceBack (most", NULL, OPENS},
    {"Traceback (most", NULL, OPENS},
    {"For details, see", NULL, OPENS},
    {"[repeated #", NULL, OPENS},
    {"call acl", on_blamed_call, WITHIN},
    {"current working operator name", on_blamed_operator, WITHIN},

    {"The error from device(", on_device_line, OPENS},
    {"An error occurs on the device(", on_device_line, OPENS},
    {"The extend info: errcode:(", on_extend_line, OPENS},
    {"The extend info from device", NULL, OPENS},
    {"The dha(mata) info", NULL, OPENS},
    {"The device(#", NULL, OPENS},
    {"occurs in the system:", on_hardware_event, OPENS},
    {"<exception_print>TIME:", on_old_task, OPENS},
    {"<exception_print>", on_old_core, OPENS},

    {"Task run failed,", on_task_failure, OPENS},
    {"Task exception!", on_task_failure, OPENS},
    {"task exception!", on_task_failure, OPENS},
    {"add error register:", on_error_register, OPENS},
    {"Aicore kernel execute failed,", on_kernel_line, OPENS},
    {"AI Core kernel execution failed,", on_kernel_line, OPENS},
    {"Fusion kernel execute failed,", on_kernel_line, OPENS},
    {"fftsplus task execute failed,", on_ffts_line, OPENS},
    {"FftsPlus task execution failed,", on_ffts_line, OPENS},
    {"task timeout dfx, show slot info,", on_timeout_slot, OPENS},
    {"tilingKey =", on_tiling_key, WITHIN},
    {"[AIC_INFO]", on_operator_info, OPENS},
    {"[Dump][Exception]", on_dumper_line, OPENS},
    {"[ASSERT]", on_assertion, OPENS},
    {"DumpHead: AIV", on_vector_printing, OPENS},

    {"Kernel task happen error, retCode=", on_kernel_status, OPENS},
    {"Kernel happen error, retCode=", on_kernel_status, OPENS},
    {"kernel task, retCode=", on_kernel_status, OPENS},
    {"kernel task execution failed, retCode=", on_kernel_status, OPENS},
    {"DEVICE[", on_exception_report, OPENS},
    {"retCode=", on_ret_code, WITHIN},
    {"reason=", on_reason, WITHIN},
    {"error code", on_status, WITHIN},
    {"Error code", on_status, WITHIN},
    {"errorCode", on_status, WITHIN},
    {"ErrCode", on_status, WITHIN},
    {"errno", on_status, WITHIN},
    {"result", on_status, WITHIN},
    {"failed", on_status, WITHIN},
    {"error:", on_status, WITHIN},
    {"ERROR:", on_status, WITHIN},
    {"status", on_status, WITHIN},
    {"ret=", on_status, WITHIN},
    {"ret:", on_status, WITHIN},
    {"Aicpu kernel execute failed,", on_aicpu_line, OPENS},
    {"Aicpu kernel execution failed,", on_aicpu_line, OPENS},
    {"AI CPU kernel execution failed,", on_aicpu_line, OPENS},
    {"Memory async copy failed,", on_copy_line, OPENS},
    {"NPU out of memory", on_out_of_memory, OPENS},
    {"The wait execution of the Notify register times out", on_collective_timeout, OPENS},
    {"get socket timeout", on_collective_timeout, OPENS},
    {"Getting socket times out", on_collective_timeout, OPENS},
    {"Watchdog caught collective operation timeout: WorkHCCL", on_collective_timeout, OPENS},
};

/* Text is searched by its last four characters that are not blank, with every digit made the same. */
enum { KEY_SIZE = 4, SLOT_BITS = 14 };
static uint8_t first_form[1 << SLOT_BITS], next_form[COUNT_OF(forms)]; /* An index plus one. */
static uint8_t key_byte[256];

static uint32_t slot_of(uint32_t key)
{
    return key * 0x9E3779B1U >> (32 - SLOT_BITS);
}

static void index_forms(void)
{
    for (int c = ' ' + 1; c < 256; c++)
        key_byte[c] = isdigit(c) ? '#' : c;
    for (size_t i = COUNT_OF(forms); i--;) {
        uint32_t key = 0;
        for (const char *c = forms[i].phrase; *c && key >> 8 * (KEY_SIZE - 1) == 0; c++)
            if (*c != ' ')
                key = key << 8 | key_byte[(unsigned char)*c];
        next_form[i] = first_form[slot_of(key)];
        first_form[slot_of(key)] = i + 1;
    }
}

struct hit {
    size_t start, rest, end;
    const struct form *form;
};

typedef VEC(struct hit) hits;

static void try_forms(struct text text, size_t last, unsigned form, hits *found)
{
    size_t start = last;
    for (unsigned seen = 1; seen < KEY_SIZE && start;)
        seen += !is_blank(text.data[--start]);
    for (; form; form = next_form[form - 1]) {
        struct text rest = text_from(text, start);
        if (take(&rest, forms[form - 1].phrase)) {
            vec_push(found, (struct hit){start, rest.data - text.data, text.size, &forms[form - 1]});
            return;
        }
    }
}

static hits find_phrases(struct text text)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, index_forms);
    hits found = {0};
    uint32_t key = 0;
    for (size_t i = 0; i < text.size; i++) {
        uint32_t byte = key_byte[(unsigned char)text.data[i]];
        key = byte ? key << 8 | byte : key;
        unsigned form = first_form[slot_of(key)];
        if (form && byte)
            try_forms(text, i, form, &found);
    }
    size_t end = text.size;
    for (size_t i = found.count; i--;) {
        struct hit *hit = &found.items[i];
        hit->end = MAX(hit->rest, MIN(end, hit->start + LONGEST_MESSAGE));
        if (hit->form->role == OPENS)
            end = hit->start;
    }
    return found;
}

/* A message also ends where lines were passed over, or another process speaks. */
static size_t end_of_turn(const struct passage *passage, size_t line, size_t end)
{
    const struct passage_line *first = &passage->lines.items[line];
    for (line++; line < passage->lines.count && passage->lines.items[line].start < end; line++) {
        const struct passage_line *next = &passage->lines.items[line];
        if (next->follows_gap ||
            (first->has_voice && next->has_voice && memcmp(&first->voice, &next->voice, sizeof next->voice)))
            return next->start;
    }
    return end;
}

static void read_message(struct reader *reader, const struct passage *passage, size_t line,
                         const struct hit *hit)
{
    const char *text = passage->text.items;
    size_t end = MAX(hit->rest, end_of_turn(passage, line, hit->end)),
           behind = MIN(hit->start, LONGEST_MESSAGE / 4);
    reader->offset = passage->dropped + hit->start;
    reader->whole = (struct text){text + hit->start, end - hit->start};
    reader->ahead = (struct text){
        text + hit->start, MAX(end - hit->start, MIN(passage->text.count - hit->start, LONGEST_MESSAGE))};
    reader->behind = (struct text){text + hit->start - behind, behind};
    hit->form->read(reader, (struct text){text + hit->rest, end - hit->rest});
}

void read_passage(struct reader *reader, struct passage *passage, bool has_ended)
{
    passage_find_wraps(passage);
    hits found = find_phrases((struct text){passage->text.items, passage->text.count});
    size_t line = 0, next = 0;
    for (; line < passage->lines.count; line++) {
        const struct passage_line *at = &passage->lines.items[line];
        size_t end = line + 1 < passage->lines.count ? at[1].start : passage->text.count;
        if (!has_ended && end + LONGEST_MESSAGE > passage->text.count &&
            end - at->start < 4 * LONGEST_MESSAGE)
            break;
        /* The rest of a wrapped line has its prefix. */
        if (at->has_voice || !at->start || passage->text.items[at->start - 1] == '\n')
            hear_voice(reader, at->has_voice ? &at->voice : NULL);
        reader->line = at->number;
        for (; next < found.count && found.items[next].start < end; next++)
            if (found.items[next].form->read)
                read_message(reader, passage, line, &found.items[next]);
    }
    vec_free(&found);
    passage_drop(passage, line);
}
