/* Completion scripts, written from each command's own table of options. */
#include "base/print.h"
#include "base/text.h"
#include "cli/cairn/commands.h"
#include "cli/commands.h"
#include "cli/flags.h"

enum { HELP, FLAG_COUNT };

static const struct flag flags[FLAG_COUNT] = {
    [HELP] = {"help", .help = "Print this help.", .alias = "h"},
};

static const struct command commands[] = {COMMANDS(COMMAND_ROW)};

static void observe(const struct command *command, void (*observer)(const struct flag_group *, size_t))
{
    char program[] = "cairn", *argv[] = {program, NULL};
    flags_observer = observer;
    command->run(1, argv);
    flags_observer = NULL;
}

static void print_choices(const struct flag *flag)
{
    for (struct text rest = text_of(flag->value); rest.size;) {
        struct text choice = text_cut(&rest, '|');
        printf("%.*s ", (int)choice.size, choice.data);
    }
}

static void print_bash_flags(const struct flag_group *groups, size_t count)
{
    for (const struct flag_group *group = groups; group < groups + count; group++)
        for (const struct flag *flag = group->flags; flag < group->flags + group->count; flag++) {
            printf("        flags+=' --%s%s'\n", flag->name, flag->value ? "=" : "");
            if (!flag->value || !flag->is_choice)
                continue;
            printf("        [[ $flag == --%s ]] && choices='", flag->name);
            print_choices(flag);
            puts("'");
        }
}

/* Bash makes three words of --flag=value. With no reply, it completes file names. */
static void print_bash(void)
{
    fputs("_cairn() {\n"
          "    local word=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD-1]} flags='' choices=''\n"
          "    [[ $flag == = ]] && flag=${COMP_WORDS[COMP_CWORD-2]}\n"
          "    [[ $word == = ]] && word=''\n"
          "    COMPREPLY=()\n"
          "    [[ \" ${COMP_WORDS[*]:0:COMP_CWORD} \" == *' -- '* ]] && return\n"
          "    ((COMP_CWORD == 1)) && choices='",
          stdout);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        printf("%s ", commands[i].name);
    puts("--help --version'\n    ((COMP_CWORD > 1)) && case ${COMP_WORDS[1]} in");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        printf("    %s)\n", commands[i].name);
        observe(&commands[i], print_bash_flags);
        if (commands[i].run == command_completion)
            puts("        choices='bash zsh'");
        puts("        ;;");
    }
    puts("    esac\n"
         "    [[ $word == -* && $flags ]] && choices=$flags\n"
         "    mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- \"$word\")\n"
         "    [[ ${COMPREPLY[0]-} == *= ]] && compopt -o nospace 2>/dev/null\n"
         "    return 0\n"
         "}\n"
         "complete -o default -F _cairn cairn");
}

/* The first sentence, for a place within single quotes. */
static void print_zsh_text(const char *text)
{
    for (; *text && !(*text == '.' && strchr(" \n", text[1])); text++)
        if (*text == '\'')
            fputs("'\\''", stdout);
        else
            printf("%s%c", strchr("[]:\\", *text) ? "\\" : "", *text == '\n' ? ' ' : *text);
}

static void print_zsh_flags(const struct flag_group *groups, size_t count)
{
    for (const struct flag_group *group = groups; group < groups + count; group++)
        for (const struct flag *flag = group->flags; flag < group->flags + group->count; flag++) {
            printf("            '--%s%s[", flag->name, flag->value ? "=" : "");
            print_zsh_text(flag->help);
            putchar(']');
            if (flag->value && flag->is_choice) {
                fputs(":value:(", stdout);
                print_choices(flag);
                putchar(')');
            } else if (flag->value) {
                fputs(strstr(flag->value, "FILE") || strstr(flag->value, "DIR") ? ":path:_files" : ":value: ",
                      stdout);
            }
            puts("' \\");
        }
}

static void print_zsh(void)
{
    puts("#compdef cairn\n_cairn() {\n    local -a names=(");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        printf("        '%s:", commands[i].name);
        print_zsh_text(commands[i].summary);
        puts("'");
    }
    puts("    )\n"
         "    ((CURRENT == 2)) && { _describe command names; return }\n"
         "    shift words\n"
         "    ((CURRENT--))\n"
         "    case $words[1] in");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        printf("    %s)\n        _arguments -S \\\n", commands[i].name);
        observe(&commands[i], print_zsh_flags);
        printf("            '%s' ;;\n",
               commands[i].run == command_completion ? ":shell:(bash zsh)" : "*:file:_files");
    }
    puts("    esac\n"
         "}\n"
         "if [[ $funcstack[1] == _cairn ]]; then _cairn \"$@\"; else compdef _cairn cairn; fi");
}

static const struct help help = {
    "usage: cairn completion bash|zsh\n\nPrints a script that completes cairn's commands and "
    "options.",
    "  eval \"$(cairn completion bash)\"    in ~/.bashrc\n"
    "  eval \"$(cairn completion zsh)\"     in ~/.zshrc, after compinit",
};

int command_completion(int argc, char **argv)
{
    const char *given[FLAG_COUNT] = {0};
    const struct flag_group group = {"Options", flags, FLAG_COUNT, given};
    int ending = 0;
    char **words = read_command_line(&help, &group, 1, argc, argv, &ending);
    if (!words)
        return ending;
    if (!(flag_is(words[0], "bash") || flag_is(words[0], "zsh")) || words[1]) {
        refuse("name one shell: bash or zsh");
        return EXIT_USAGE;
    }
    (flag_is(words[0], "bash") ? print_bash : print_zsh)();
    end_answer();
    return 0;
}
