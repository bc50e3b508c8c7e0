/* The report's files and programs. A file that cannot be written is a loss. */
#pragma once

#include "base/findings.h"

#include <stdio.h>

/* The report holds the user's data. */
enum { FOLDER_MODE = 0700 };

/* Each makes the directories above its file. */
FILE *create_text(struct findings *findings, const char *path);
void close_text(struct findings *findings, FILE *file, const char *path);
void copy_to(struct findings *findings, const char *from, const char *to);
/* A symbolic link, which gets a number if another file has its name. */
void link_to(struct findings *findings, const char *from, const char *to);

/* Whether the file has `text`, followed by something that `accept`, if given, is true of. */
bool file_has(const char *path, const char *text, bool (*accept)(const char *rest));

/* Without a shell, and with all output going to `log`. Returns the exit code, or -1. */
int run_program(const char *const *words, const char *log);
