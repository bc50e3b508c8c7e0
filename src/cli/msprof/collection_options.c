#include "cli/msprof/collection_options.h"

void collection_flags(struct flag_group groups[COLLECTION_GROUPS], const char *given[SWITCH_COUNT])
{
    static const struct {
        const char *heading;
        enum switch_id first;
    } parts[COLLECTION_GROUPS + 1] = {
        {"Collect from the application", ASCENDCL},
        {"Collect from the AI Cores", AI_CORE},
        {"Sample the devices, with or without an application", SYS_DEVICES},
        {"Sample the host, with or without an application", HOST_SYS},
        {"Delete the oldest data of a long run", STORAGE_LIMIT},
        {NULL, SWITCH_COUNT},
    };
    static struct flag flags[SWITCH_COUNT];
    for (enum switch_id id = ASCENDCL; id < SWITCH_COUNT; id++) {
        const struct switch_row *row = &switch_table[id];
        flags[id] = (struct flag){row->name, row->value, .help = row->help,
                                  .is_list = row->kind == TAKES_LIST || row->kind == TAKES_DEVICES ||
                                             row->kind == TAKES_NAMES};
    }
    for (int i = 0; i < COLLECTION_GROUPS; i++) {
        enum switch_id first = parts[i].first;
        groups[i] = (struct flag_group){parts[i].heading, flags + first, parts[i + 1].first - first,
                                        given ? given + first : NULL};
    }
}

enum switch_id first_switch(const char *const *given, enum switch_id from)
{
    for (enum switch_id id = from; id < SWITCH_COUNT; id++)
        if (given[id])
            return id;
    return NO_SWITCH;
}

bool collection_options_parse(struct settings *settings, const char *const *given, bool has_application)
{
    struct refusal refusal;
    settings_init(settings, has_application);
    for (enum switch_id id = ASCENDCL; id < SWITCH_COUNT; id++)
        if (given[id] && !settings_set(settings, id, given[id], &refusal))
            return refuse("%s", refusal.text);
    return settings_check(settings, &refusal) || refuse("%s", refusal.text);
}
