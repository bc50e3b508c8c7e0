#include "capture/masking.h"

#include "base/sort.h"
#include "format/mark_records.h"

#include <ctype.h>
#include <stdio.h>

/* Of info.json and sample.json. */
static const char *const private_keys[] = {"hostname",          "hostUid",      "mac",     "netCardName",
                                           "jobInfo",           "pid_name",     "app",     "app_dir",
                                           "app_parameters",    "app_location", "app_env", "result_dir",
                                           "profiling_options", "cmdPath"};

/* ONNX names operators like /encoder/layer.0/MatMul, so a slash alone makes no path. */
static const char *const usual_roots[] = {"home", "root", "Users", "tmp",   "usr",     "opt",       "var",
                                          "mnt",  "srv",  "etc",   "media", "scratch", "workspace", "data"};

static bool is_among(struct text text, const char *const *list, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (text_is(text, list[i]))
            return true;
    return false;
}

static bool is_alphanumeric(char c)
{
    return isalnum((unsigned char)c);
}

void mask_whole(struct masking *masking, char *text, size_t size)
{
    char serial[16];
    size_t length = snprintf(serial, sizeof serial, "%u", intern(&masking->hidden, text, size) + 1);
    size_t shown = MIN(length, size);
    bool is_number = true; /* As hostUid is. */
    for (size_t i = 0; i < size; i++)
        is_number &= isdigit((unsigned char)text[i]) != 0;
    memset(text, is_number ? '0' : 'x', size);
    memcpy(text + size - shown, serial + length - shown, shown);
}

/* The next "key": "value" from `at` on. The value of a file that was cut runs to its end. */
static bool next_member(const bytes *json, size_t *at, struct text *key, struct text *value)
{
    bool follows_key = false;
    while (*at < json->count) {
        char c = json->items[(*at)++];
        if (c != '"') {
            follows_key = c == ':' || (follows_key && isspace((unsigned char)c));
            continue;
        }
        size_t start = *at;
        while (*at < json->count && json->items[*at] != '"')
            *at += json->items[*at] == '\\' ? 2 : 1;
        *(follows_key ? value : key) = (struct text){json->items + start, MIN(*at, json->count) - start};
        ++*at;
        if (follows_key)
            return true;
    }
    return false;
}

static void learn_word(struct masking *masking, struct text word)
{
    enum { SHORTEST = 3 }; /* Shorter ones and numbers are in every name and record. */
    size_t digits = 0;
    for (size_t i = 0; i < word.size; i++)
        digits += isdigit((unsigned char)word.data[i]) != 0;
    if (word.size >= SHORTEST && digits < word.size)
        intern(&masking->words, word.data, word.size);
}

void masking_learn_path(struct masking *masking, struct text path)
{
    text_cut(&path, '/');
    struct text part = text_cut(&path, '/');
    if (part.size)
        intern(&masking->roots, part.data, part.size);
    while (path.size && !text_is(part, "home") && !text_is(part, "Users") && !text_is(part, "users"))
        part = text_cut(&path, '/');
    learn_word(masking, text_cut(&path, '/'));
}

void masking_learn(struct masking *masking, bytes *metadata)
{
    struct text key = {"", 0}, value;
    for (size_t at = 0; next_member(metadata, &at, &key, &value);) {
        if (text_is(key, "hostname") || text_is(key, "mac")) {
            learn_word(masking, value);
            learn_word(masking, text_cut(&value, '.'));
        } else if (text_starts(value, "/")) {
            masking_learn_path(masking, value);
        }
    }
}

static size_t path_size(const struct masking *masking, struct text text)
{
    enum { LONGEST_ROOT = 256 };
    const char *slash = memchr(text.data + 1, '/', MIN(text.size - 1, LONGEST_ROOT));
    if (!slash)
        return 0;
    struct text root = {text.data + 1, slash - text.data - 1};
    if (!is_among(root, usual_roots, COUNT_OF(usual_roots)) &&
        intern_find(&masking->roots, root.data, root.size) == NONE)
        return 0;
    size_t size = 0;
    while (size < text.size && !strchr(" \t\r\n\"'\\,;:()[]<>", text.data[size]))
        size++;
    return size;
}

/* Of `groups` runs of 1 to `widest` digits. */
static size_t address_size(struct text text, int groups, size_t widest, bool is_hex, const char *separators)
{
    size_t at = 0;
    for (int group = 0; group < groups; group++) {
        if (group && (at == text.size || !text.data[at] || !strchr(separators, text.data[at++])))
            return 0;
        size_t start = at;
        while (at < text.size && at - start <= widest &&
               (is_hex ? isxdigit((unsigned char)text.data[at]) : isdigit((unsigned char)text.data[at])))
            at++;
        if (at - start > widest || at - start < (is_hex ? widest : 1))
            return 0;
    }
    return at;
}

/* Of what must be hidden at the front of `text`, or 0. */
static size_t private_size(const struct masking *masking, struct text text)
{
    size_t size = *text.data == '/' ? path_size(masking, text) : 0;
    size = MAX(size, address_size(text, 4, 3, false, ".")); /* HCCL names a group after its root's address. */
    size = MAX(size, address_size(text, 6, 2, true, ":-"));
    for (uint32_t id = 0; id < intern_count(&masking->words); id++) {
        struct text word = interned_text(&masking->words, id);
        if (word.size > size && word.size <= text.size && memcmp(text.data, word.data, word.size) == 0 &&
            (word.size == text.size || !is_alphanumeric(text.data[word.size])))
            size = word.size;
    }
    return size;
}

void mask_text(struct masking *masking, char *text, size_t size)
{
    for (size_t at = 0; at < size;) {
        /* In layers.0.1.2.3 the numbers are no address. */
        bool is_inside = at && (is_alphanumeric(text[at - 1]) ||
                                (text[at - 1] == '.' && isdigit((unsigned char)text[at])));
        size_t found = is_inside ? 0 : private_size(masking, (struct text){text + at, size - at});
        if (found)
            mask_whole(masking, text + at, found);
        at += MAX(found, 1);
    }
}

void mask_metadata(struct masking *masking, bytes *metadata)
{
    struct text key = {"", 0}, value;
    for (size_t at = 0; next_member(metadata, &at, &key, &value);) {
        if (value.size && !text_is(value, "NA") && is_among(key, private_keys, COUNT_OF(private_keys)))
            mask_whole(masking, (char *)value.data, value.size);
        else
            mask_text(masking, (char *)value.data, value.size);
    }
}

/* In "ProcessName:<name>", /proc's "<id> (<name>) R ..." or perf's "<ms> (<ms> ms): <name>/<id> <call>(...".
 */
static struct text program_in(struct text line)
{
    enum { NAME_ROOM = 17 }; /* In perf's lines: the kernel's 15 bytes, after a blank and before a slash. */
    static const char label[] = "ProcessName:", before[] = "ms): ";
    if (text_starts(line, label))
        return text_from(line, strlen(label));
    size_t digits = 0;
    while (digits < line.size && isdigit((unsigned char)line.data[digits]))
        digits++;
    if (digits && text_starts(text_from(line, digits), " (")) {
        struct text rest = text_from(line, digits + strlen(" ("));
        const char *end = memrchr(rest.data, ')', rest.size);
        return (struct text){rest.data, end ? (size_t)(end - rest.data) : rest.size};
    }
    const char *at = memmem(line.data, line.size, before, strlen(before));
    struct text rest = text_from(line, at ? (size_t)(at - line.data) + strlen(before) : line.size);
    for (size_t i = MIN(rest.size, NAME_ROOM); i-- > 1;)
        if (rest.data[i - 1] == '/' && isdigit((unsigned char)rest.data[i]) && !memmem(rest.data, i, ": ", 2))
            return (struct text){rest.data, i - 1};
    return (struct text){line.data, 0};
}

void mask_programs(struct masking *masking, char *text, size_t size)
{
    for (struct text rest = {text, size}; rest.size;) {
        struct text program = program_in(text_line(&rest));
        if (program.size)
            mask_whole(masking, (char *)program.data, program.size);
    }
}

typedef struct mark_record *mark_pointer;
DEFINE_SORT(sort_pieces, mark_pointer, (*a)->id != (*b)->id ? (*a)->id < (*b)->id : *a < *b)

/* A long text is cut over several records, and a path with it. */
static void mask_pieces(struct masking *masking, const mark_pointer *pieces, size_t count, bytes *text)
{
    text->count = 0;
    for (size_t i = 0; i < count; i++)
        vec_append(text, pieces[i]->text, strnlen(pieces[i]->text, MARK_TEXT_SIZE));
    mask_text(masking, text->items, text->count);
    for (size_t i = 0, at = 0; i < count; i++) {
        size_t size = strnlen(pieces[i]->text, MARK_TEXT_SIZE);
        memcpy(pieces[i]->text, text->items + at, size);
        memset(pieces[i]->text + size, 0, MARK_TEXT_SIZE - size); /* What an earlier text left. */
        at += size;
    }
}

void mask_marks(struct masking *masking, bytes *records)
{
    VEC(mark_pointer) pieces = {0};
    size_t whole = 0; /* Bytes behind it are damaged or of another layout, and are masked as any text. */
    for (size_t at = 0; at < records->count;) {
        struct mark_record *record = (struct mark_record *)(records->items + at);
        if (records->count - at >= sizeof *record && record->info.head.magic == HOST_MAGIC) {
            mask_text(masking, records->items + whole, at - whole);
            vec_push(&pieces, record);
            whole = at += sizeof *record;
        } else {
            at++;
        }
    }
    mask_text(masking, records->items + whole, records->count - whole);
    sort_pieces(pieces.items, pieces.count, NULL);
    bytes text = {0};
    for (size_t from = 0, to = 0; from < pieces.count; from = to) {
        while (++to < pieces.count && pieces.items[to]->form == FORM_NUMBERED &&
               pieces.items[to]->id == pieces.items[from]->id &&
               pieces.items[to]->segment > pieces.items[to - 1]->segment)
            continue;
        mask_pieces(masking, pieces.items + from, to - from, &text);
    }
    vec_free(&text);
    vec_free(&pieces);
}

void masking_free(struct masking *masking)
{
    intern_free(&masking->words);
    intern_free(&masking->roots);
    intern_free(&masking->hidden);
}
