#include "cli/flags.h"

#include "base/number.h"
#include "base/vec.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>

void flags_print(FILE *out, const struct flag_group *group)
{
    enum { HELP_COLUMN = 30 };
    fprintf(out, "\n%s:\n", group->heading);
    for (const struct flag *flag = group->flags; flag < group->flags + group->count; flag++) {
        int column = flag->alias ? fprintf(out, "  -%s, --%s", flag->alias, flag->name)
                                 : fprintf(out, "  --%s", flag->name);
        if (flag->value)
            column += fprintf(out, flag->implied ? "[=%s]" : "=%s", flag->value);
        if (column >= HELP_COLUMN - 1) {
            fputc('\n', out);
            column = 0;
        }
        for (struct text rest = text_of(flag->help); rest.size; column = 0) {
            struct text line = text_line(&rest);
            fprintf(out, "%*s%.*s\n", HELP_COLUMN - column, "", (int)line.size, line.data);
        }
    }
}

bool refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", program_invocation_short_name);
    vfprintf(stderr, format, arguments);
    fprintf(stderr, "\nSee %s --help.\n", program_invocation_short_name);
    va_end(arguments);
    return false;
}

static bool is_among(const char *value, const char *choices)
{
    for (struct text rest = text_of(choices); rest.size;) {
        struct text choice = text_cut(&rest, '|');
        if (strlen(value) == choice.size && strncasecmp(value, choice.data, choice.size) == 0)
            return true;
    }
    return false;
}

struct slot {
    const struct flag *flag;
    const char **given;
};
typedef VEC(struct slot) slots;

static bool refuse_unknown(const slots *all, const char *word)
{
    const char *name = word + strspn(word, "-");
    size_t length = strcspn(name, "=");
    vec_each (slot, all)
        if (strlen(slot->flag->name) == length && strncasecmp(name, slot->flag->name, length) == 0)
            return refuse("unknown option %s; write it as --%s%s", word, slot->flag->name, name + length);
    return refuse("unknown option %s", word);
}

/* The value of the flag that getopt has just read, or null. */
static const char *take_value(const struct flag *flag, char **argv)
{
    char *value = optarg;
    if (value && value == argv[optind - 1] && strncmp(value, "--", 2) == 0)
        return NULL; /* That is the next option. */
    if (!value && flag->value && flag->implied && argv[optind] && is_among(argv[optind], flag->value))
        value = argv[optind++];
    if (value && flag->value && flag->is_choice && is_among(value, flag->value))
        for (char *letter = value; *letter; letter++)
            *letter = (char)tolower((unsigned char)*letter);
    return value ? value : flag->implied;
}

enum { FIRST_CODE = 256 }; /* Above every short option. */

typedef VEC(char *) words;

/* With `others`, it reads on past words that are no options, and puts them there. */
static bool read_known(const slots *all, const struct option *known, int argc, char **argv, words *others)
{
    int help = 0;
    __typeof__(getopt_long) *next = getopt_long;
    vec_each (slot, all) {
        help = strcmp(slot->flag->name, "help") == 0 ? (int)(slot - all->items) : help;
        next = slot->flag->alias ? getopt_long_only : next;
    }
    optind = 0;
    for (int code, word = 1; (code = next(argc, argv, others ? "-:h" : "+:h", known, NULL)) != -1;
         word = optind) {
        if (others && code == 1) {
            vec_push(others, optarg);
            continue;
        }
        if (code == '?' && optopt >= FIRST_CODE)
            return refuse("--%s takes no value", all->items[optopt - FIRST_CODE].flag->name);
        if (code == '?')
            return refuse_unknown(all, argv[word]);
        const struct slot *slot =
            &all->items[code == 'h' ? help : (code == ':' ? optopt : code) - FIRST_CODE];
        const struct flag *flag = slot->flag;
        const char *value = code == ':' ? NULL : take_value(flag, argv);
        if (flag->value && (!value || !*value))
            return refuse("--%s needs a value: --%s=%s", flag->name, flag->name, flag->value);
        if (flag->value && flag->is_choice && !is_among(value, flag->value))
            return refuse("--%s=%s is not valid; the choices are %s", flag->name, value, flag->value);
        if (flag->is_list && *slot->given)
            return refuse("--%s is given twice; join the two, as in --%s=%s", flag->name, flag->name,
                          flag->value);
        *slot->given = value ? value : "";
    }
    return true;
}

void (*flags_observer)(const struct flag_group *groups, size_t count);

static char **read_groups(const struct flag_group *groups, size_t count, int argc, char **argv, words *others)
{
    if (flags_observer) {
        flags_observer(groups, count);
        return NULL;
    }
    slots all = {0};
    VEC(struct option) known = {0};
    for (const struct flag_group *group = groups; group < groups + count; group++)
        for (size_t i = 0; i < group->count; i++) {
            const struct flag *flag = &group->flags[i];
            int takes = !flag->value ? no_argument : flag->implied ? optional_argument : required_argument;
            if (flag->alias)
                vec_push(&known, {flag->alias, takes, NULL, FIRST_CODE + (int)all.count});
            vec_push(&known, {flag->name, takes, NULL, FIRST_CODE + (int)all.count});
            vec_push(&all, {flag, &group->given[i]});
        }
    vec_push(&known, {0});
    bool is_read = all.count && read_known(&all, known.items, argc, argv, others);
    vec_free(&all);
    vec_free(&known);
    return is_read ? argv + optind : NULL;
}

char **flags_read(const struct flag_group *groups, size_t count, int argc, char **argv)
{
    return read_groups(groups, count, argc, argv, NULL);
}

char **flags_read_anywhere(const struct flag_group *groups, size_t count, int argc, char **argv)
{
    words others = {0};
    char **rest = read_groups(groups, count, argc, argv, &others);
    if (!rest) {
        vec_free(&others);
        return NULL;
    }
    vec_append(&others, rest, (size_t)(argv + argc - rest) + 1);
    memcpy(argv + 1, others.items, others.count * sizeof *argv);
    vec_free(&others);
    return argv + 1;
}

bool flag_is(const char *given, const char *value)
{
    return given && strcmp(given, value) == 0;
}

bool flag_number(const struct flag *flag, const char *given, uint64_t least, uint64_t most, uint64_t *value)
{
    return !given || (parse_unsigned(text_of(given), value) && *value >= least && *value <= most) ||
           refuse("--%s=%s is not valid; give a whole number from %" PRIu64 " to %" PRIu64, flag->name, given,
                  least, most);
}

char *flag_path(const char *given)
{
    const char *home = getenv("HOME");
    bool is_at_home = home && *home && given[0] == '~' && (!given[1] || given[1] == '/');
    char *path = formatted("%s%s", is_at_home ? home : "", given + is_at_home);
    for (size_t length = strlen(path); length > 1 && path[length - 1] == '/';)
        path[--length] = '\0';
    return path;
}
