/* Reading /proc, where any file may vanish with its process. */
#pragma once

#include "base/text.h"

#include <dirent.h>
#include <stdint.h>
#include <sys/types.h>

struct proc_buffer {
    char *bytes;
    size_t capacity;
};

/* The whole file, which ends in a null and lasts until the buffer's next use. Empty, with errno set, if it
 * cannot be read. */
__attribute__((format(printf, 2, 3))) struct text proc_read(struct proc_buffer *buffer, const char *format,
                                                            ...);

/* The number after `label`, or 0. */
uint64_t proc_number(struct text file, const char *label);

/* A process's or thread's `stat` line. Readers split it at blanks, so its name is made a single word. */
struct proc_stat {
    struct text line, name;
};
struct proc_stat proc_read_stat(struct proc_buffer *buffer, pid_t process, pid_t thread);
/* Numbered from 1, as in proc(5). */
uint64_t proc_stat_field(struct proc_stat stat, int number);

/* Lists a process's threads, or with 0 all processes. May be null. */
DIR *proc_list(pid_t process);
/* 0 at the end, which also closes the list. */
pid_t proc_next(DIR *list);
