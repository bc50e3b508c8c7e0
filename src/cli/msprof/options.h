/* msprof's command line. */
#pragma once

#include "cli/msprof/collection_options.h"
#include "cli/msprof/dynamic.h"
#include "cli/msprof/launch_options.h"
#include "cli/msprof/reading.h"

enum command { COLLECT, READ_CAPTURES, SHOW_HELP, SHOW_VERSION };

struct options {
    enum command command;
    char *output;
    const char *simulate;                 /* A chip's name; null for a real card. */
    char **application;                   /* Program and arguments, ending with null. */
    char **split_words;                   /* What `application` points to when it came from --application. */
    const char *application_line;         /* --application, or null. */
    const char *collector;                /* --collector, or null. */
    char *for_vendor[DECLINED_FLAGS + 1]; /* Flags that only its collector has, ending with null. */
    pid_list pids;
    struct settings settings;
    char *program_at_home;          /* Its first word, where that began with ~. */
    struct reading_options reading; /* All but `input`. */
};

/* Says on stderr what is wrong, and returns false. Call options_free() either way. */
bool options_parse(struct options *options, int argc, char **argv);
void options_free(struct options *options);

void options_print_help(FILE *out);
