/* Records name things by number. Two text streams give the names. */
#include "base/number.h"
#include "base/utf8.h"
#include "capture/lines.h"
#include "model/loading.h"

static const struct record_kind hashes = {.name = "additional.hash_dic",
                                          .effect = "operators show a number in place of their name"},
                                types = {.name = "additional.type_info_dic",
                                         .effect =
                                             "APIs and task types show a number in place of their name"};

/* <level>_<type> */
static bool parse_type(struct text text, uint64_t *key)
{
    uint64_t level = 0, type = 0;
    bool parsed = parse_unsigned(text_cut(&text, '_'), &level) && parse_unsigned(text, &type);
    *key = level << 32 | type;
    return parsed && (level | type) <= UINT32_MAX;
}

static void read_dictionary(struct host_loading *host, struct dictionary *dictionary,
                            const struct record_kind *kind, bool (*parse_key)(struct text, uint64_t *))
{
    struct lines lines;
    lines_open_kind(&lines, host->side, kind->name, kind->effect, host->findings);
    bytes valid = {0};
    vec_reserve(&valid, 1);
    uint64_t malformed = 0;
    for (struct text line; lines_next(&lines, &line);) {
        struct text value = line, key_text = text_cut(&value, ':');
        uint64_t key = 0;
        if (key_text.size == line.size || !parse_key(key_text, &key)) {
            malformed += line.size > 0;
            continue;
        }
        uint32_t at = intern(&dictionary->keys, &key, sizeof key);
        if (at == dictionary->values.count)
            vec_push(&dictionary->values, NAME_NA);
        valid.count = 0;
        append_utf8(&valid, value);
        dictionary->values.items[at] = intern(&host->profile->strings, valid.items, valid.count);
    }
    vec_free(&valid);
    lose_records(host->side, kind, host->findings, malformed, "has lines that are not <number>:<name>");
}

void read_dictionaries(struct host_loading *host)
{
    read_dictionary(host, &host->hashes, &hashes, parse_unsigned);
    read_dictionary(host, &host->types, &types, parse_type);
}

static name look_up(struct host_loading *host, struct dictionary *dictionary, uint64_t key, uint64_t number)
{
    uint32_t at = intern(&dictionary->keys, &key, sizeof key);
    if (at == dictionary->values.count) {
        vec_push(&dictionary->values,
                 intern_format(&host->profile->strings, "%llu", (unsigned long long)number));
        dictionary->unknown += key != 0;
    }
    return dictionary->values.items[at];
}

name hash_name(struct host_loading *host, uint64_t hash)
{
    return look_up(host, &host->hashes, hash, hash);
}

name type_name(struct host_loading *host, uint32_t level, uint32_t type)
{
    uint64_t key = (uint64_t)level << 32 | type;
    /* Which tasks are kernels must not depend on a file that may be lost. */
    const char *known = level == LEVEL_RUNTIME ? name_of(runtime_task_names, type) : NULL;
    if (known && intern_find(&host->types.keys, &key, sizeof key) == NONE)
        return intern_string(&host->profile->strings, known);
    return look_up(host, &host->types, key, type);
}

name listed_name(struct profile *profile, const struct named *list, uint32_t number)
{
    const char *text = name_of(list, number);
    return text ? intern_string(&profile->strings, text) : intern_format(&profile->strings, "%u", number);
}

static void close_dictionary(struct host_loading *host, struct dictionary *dictionary,
                             const struct record_kind *kind)
{
    if (dictionary->unknown && !side_stream(host->side, kind->name))
        lose_records(host->side, kind, host->findings, dictionary->unknown, "is missing");
    else if (dictionary->unknown)
        add_note(host->findings, "%s lacks %u names: %s.", kind->name, dictionary->unknown, kind->effect);
    intern_free(&dictionary->keys);
    vec_free(&dictionary->values);
}

bool close_dictionaries(struct host_loading *host)
{
    close_dictionary(host, &host->hashes, &hashes);
    close_dictionary(host, &host->types, &types);
    return !host->hashes.unknown && !host->types.unknown;
}
