/* Switches as text: reading a value, and the way through the environment. */
#include "collect/settings.h"

#include "base/text.h"
#include "collect/clock.h"
#include "format/profiler_abi.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/random.h>

#define CUSTOM "Custom:"

static_assert(SWITCH_COUNT <= 64 && DEVICE_LIMIT <= 64, "each has a bit");

bool settings_refuse(struct refusal *refusal, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(refusal->text, sizeof refusal->text, format, arguments);
    va_end(arguments);
    return false;
}

void settings_init(struct settings *settings, bool has_application)
{
    *settings = (struct settings){.has_application = has_application};
    for (int id = 0; id < SWITCH_COUNT; id++)
        settings->values[id] = has_application || id > MSPROFTX ? switch_table[id].usual : 0;
    settings->values[AIC_MODE] = has_application ? AIC_BY_TASK : AIC_SAMPLED;
}

static struct text without_blanks(struct text text)
{
    while (text.size && isspace((unsigned char)*text.data))
        text = (struct text){text.data + 1, text.size - 1};
    while (text.size && isspace((unsigned char)text.data[text.size - 1]))
        text.size--;
    return text;
}

static bool is_word(struct text text, struct text word)
{
    return text.size == word.size && strncasecmp(text.data, word.data, word.size) == 0;
}

static bool read_choice(const struct switch_row *row, struct text word, uint32_t *place)
{
    *place = 0;
    for (struct text rest = text_of(row->value); rest.size; ++*place)
        if (is_word(word, text_cut(&rest, '|')))
            return true;
    return false;
}

static bool read_number(struct text word, bool may_be_hex, uint32_t least, uint32_t most, uint32_t *value)
{
    bool is_hex = may_be_hex && (text_starts(word, "0x") || text_starts(word, "0X"));
    size_t prefix = is_hex ? 2 : 0;
    if (word.size <= prefix ||
        strspn(word.data + prefix, is_hex ? "0123456789abcdefABCDEF" : "0123456789") != word.size - prefix)
        return false;
    unsigned long long number = strtoull(word.data, NULL, is_hex ? 16 : 10);
    *value = (uint32_t)number;
    return number >= least && number <= most;
}

/* Items parted by commas, each setting a bit: its place among the row's choices, or a device's. */
static bool read_list(const struct switch_row *row, struct text list, uint64_t *bits)
{
    *bits = 0;
    do {
        struct text item = without_blanks(text_cut(&list, ','));
        uint32_t place = 0;
        if (row->kind == TAKES_DEVICES ? !read_number(item, false, 0, DEVICE_LIMIT - 1, &place)
                                       : !read_choice(row, item, &place))
            return false;
        *bits |= UINT64_C(1) << place;
    } while (list.size);
    return true;
}

static bool read_custom(struct settings *settings, const char *value, struct text list,
                        struct refusal *refusal)
{
    struct event_group *group = &settings->custom;
    int length = sprintf(settings->metrics, CUSTOM);
    do {
        uint32_t event = 0;
        if (group->count == MAX_COUNTERS)
            return settings_refuse(
                refusal, "--aic-metrics=%s has too many registers; give up to 8, or 10 on 950", value);
        if (!read_number(without_blanks(text_cut(&list, ',')), true, 1, UINT16_MAX, &event))
            return settings_refuse(refusal,
                                   "--aic-metrics=%s is not valid; give registers from 0x1 to 0x6E (wider on "
                                   "newer chips), hexadecimal or decimal, as in Custom:0x49,0x8",
                                   value);
        for (int i = 0; i < group->count; i++)
            if (group->events[i] == event)
                return settings_refuse(refusal, "--aic-metrics=%s names register 0x%x twice", value, event);
        length += sprintf(settings->metrics + length, "%s0x%x", group->count ? "," : "", event);
        group->events[group->count++] = (uint16_t)event;
    } while (list.size);
    return true;
}

/* A group's name is checked against the chip. */
static bool read_metrics(struct settings *settings, const char *value, struct text word,
                         struct refusal *refusal)
{
    size_t prefix = strlen(CUSTOM);
    settings->custom.count = 0;
    if (strncasecmp(word.data, CUSTOM, prefix) == 0)
        return read_custom(settings, value, (struct text){word.data + prefix, word.size - prefix}, refusal);
    snprintf(settings->metrics, sizeof settings->metrics, "%.*s", (int)word.size, word.data);
    return word.size || settings_refuse(refusal, "--aic-metrics needs a group, such as PipeUtilization");
}

static bool read_domains(struct settings *settings, const char *flag, struct text list,
                         struct refusal *refusal)
{
    if (settings_given(settings, DOMAINS_INCLUDED) && settings_given(settings, DOMAINS_EXCLUDED))
        return settings_refuse(refusal, "give --mstx-domain-include or --mstx-domain-exclude, not both");
    if (!list.size || list.size >= sizeof settings->domains)
        return settings_refuse(refusal, "--%s takes names parted by commas, up to 255 bytes in all", flag);
    snprintf(settings->domains, sizeof settings->domains, "%.*s", (int)list.size, list.data);
    for (char *at = settings->domains; (at = strchr(at, INNER_SPACE));)
        *at = ' ';
    return true;
}

bool settings_set(struct settings *settings, enum switch_id id, const char *value, struct refusal *refusal)
{
    const struct switch_row *row = &switch_table[id];
    struct text word = without_blanks(text_of(value));
    uint64_t bits = 0;
    settings->given |= UINT64_C(1) << id;
    switch (row->kind) {
    case TAKES_CHOICE:
        return read_choice(row, word, &settings->values[id]) ||
               settings_refuse(refusal, "--%s=%s is not valid; the choices are %s", row->name, value,
                               row->value);
    case TAKES_NUMBER:
        if (row->unit && word.size > strlen(row->unit) &&
            strncasecmp(word.data + word.size - strlen(row->unit), row->unit, strlen(row->unit)) == 0)
            word = without_blanks((struct text){word.data, word.size - strlen(row->unit)});
        return read_number(word, false, row->least, row->most, &settings->values[id]) ||
               settings_refuse(refusal, "--%s=%s is not valid. %s", row->name, value, row->help);
    case TAKES_LIST:
        if (!read_list(row, word, &bits))
            return settings_refuse(refusal, "--%s=%s is not valid; the choices are %s, parted by commas",
                                   row->name, value, row->value);
        settings->values[id] = (uint32_t)bits;
        return true;
    case TAKES_DEVICES:
        settings->devices = ALL_DEVICES;
        return is_word(word, text_of("all")) || read_list(row, word, &settings->devices) ||
               settings_refuse(refusal,
                               "--%s=%s is not valid; give all, or ids from 0 to %d parted by commas",
                               row->name, value, DEVICE_LIMIT - 1);
    case TAKES_NAMES:
        return read_domains(settings, row->name, word, refusal);
    case TAKES_METRICS:
        return read_metrics(settings, value, word, refusal);
    }
    return false;
}

static void print_value(FILE *out, const struct settings *settings, enum switch_id id)
{
    const struct switch_row *row = &switch_table[id];
    uint64_t bits = row->kind == TAKES_DEVICES ? settings->devices : settings->values[id];
    if (row->kind == TAKES_NUMBER || row->kind == TAKES_METRICS) {
        row->kind == TAKES_NUMBER ? fprintf(out, "%u%s", settings->values[id], row->unit ? row->unit : "")
                                  : fputs(settings->metrics, out);
        return;
    }
    for (const char *at = settings->domains; row->kind == TAKES_NAMES && *at; at++)
        fputc(*at == ' ' ? INNER_SPACE : *at, out);
    if (row->kind == TAKES_CHOICE)
        bits = UINT64_C(1) << bits;
    struct text choices = text_of(row->value);
    for (int place = 0; bits; place++, bits >>= 1) {
        struct text choice = text_cut(&choices, '|');
        if (bits & 1 && row->kind == TAKES_DEVICES)
            fprintf(out, "%d%s", place, bits > 1 ? "," : "");
        else if (bits & 1)
            fprintf(out, "%.*s%s", (int)choice.size, choice.data, bits > 1 ? "," : "");
    }
}

void settings_print_switches(FILE *out, const struct settings *settings)
{
    for (enum switch_id id = ASCENDCL; id < SWITCH_COUNT; id++)
        if (settings_given(settings, id)) {
            fprintf(out, "%s=", switch_table[id].name);
            print_value(out, settings, id);
            fputc(' ', out);
        }
}

static bool read_switch(struct settings *settings, struct text word, struct refusal *refusal)
{
    struct text name = text_cut(&word, '=');
    char value[256];
    snprintf(value, sizeof value, "%.*s", (int)word.size, word.data);
    for (enum switch_id id = ASCENDCL; id < SWITCH_COUNT; id++)
        if (text_is(name, switch_table[id].name))
            return settings_set(settings, id, value, refusal);
    return settings_refuse(refusal, "%.*s is no switch", (int)name.size, name.data);
}

static bool read_switches(struct settings *settings, const char *words, struct refusal *refusal)
{
    for (struct text rest = text_of(words ? words : ""); rest.size;) {
        struct text word = text_cut(&rest, ' ');
        if (word.size && !read_switch(settings, word, refusal))
            return false;
    }
    return settings_check(settings, refusal);
}

void settings_new_run_tag(char tag[RUN_TAG_LENGTH + 1])
{
    uint64_t bits = 0;
    if (getrandom(&bits, sizeof bits, GRND_NONBLOCK) != sizeof bits)
        bits = clock_ns(CLOCK_REALTIME);
    for (int i = 0; i < RUN_TAG_LENGTH; i++, bits /= 26)
        tag[i] = (char)('A' + bits % 26);
    tag[RUN_TAG_LENGTH] = '\0';
}

bool settings_from_text(struct settings *settings, const char *output, const char *tag, const char *switches,
                        struct refusal *refusal)
{
    settings_init(settings, true);
    if (!read_switches(settings, switches, refusal))
        return false;
    if (tag && strlen(tag) == RUN_TAG_LENGTH && strspn(tag, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == RUN_TAG_LENGTH)
        memcpy(settings->run_tag, tag, sizeof settings->run_tag);
    else
        settings_new_run_tag(settings->run_tag);
    settings->output = strdup(output);
    return settings->output || settings_refuse(refusal, "out of memory");
}

bool settings_from_environment(struct settings *settings)
{
    const char *output = secure_getenv(OUTPUT_VARIABLE);
    struct refusal refusal;
    if (!output || !*output)
        return false;
    if (settings_from_text(settings, output, secure_getenv(RUN_VARIABLE), secure_getenv(SWITCHES_VARIABLE),
                           &refusal))
        return true;
    fprintf(stderr, "msprof: the application runs unprofiled: " SWITCHES_VARIABLE ": %s\n", refusal.text);
    return false;
}
