/* Small files of a capture. A JSON library would show its symbols to the application, so text is printed. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

enum { CAPTURE_DIRECTORY_MODE = 0750, CAPTURE_FILE_MODE = 0640 };

/* False, with errno set, when the path does not fit. */
__attribute__((format(printf, 2, 3))) bool format_path(char path[PATH_MAX], const char *format, ...);

/* Text gathered in memory, to be written at once. */
struct draft {
    FILE *out;
    char *text;
    size_t size;
};

bool draft_open(struct draft *draft);
/* Closes the draft and gives it the name `path`, whole or not at all. False with errno set. */
bool draft_publish(struct draft *draft, const char *path);

/* Writes `<path>.done`, the vendor's sign that a file is closed. */
bool mark_done(const char *path, size_t size, bool is_slice);

/* A quoted string. Bytes that are not UTF-8 become '?'. */
void print_json_text(FILE *out, const char *text);
/* "key":"text", with the comma. */
void print_json_member(FILE *out, const char *key, const char *text);
