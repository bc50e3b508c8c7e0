/* libarchive brings a dozen libraries with it, whose loading would take longer than a small export. So it is
 * loaded when needed, and archive_read_new() is called as libarchive.read_new(). */
#pragma once

#include "base/text.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>
#include <stdbool.h>

#define LIBARCHIVE_FILE "libarchive.so.13"

/* clang-format off */
#define LIBARCHIVE_CALLS(X) \
    X(read_new) X(read_append_filter) \
    X(read_support_format_tar) X(read_support_format_zip) X(read_open_filename) \
    X(read_next_header) X(read_data) X(read_free) X(filter_bytes) X(error_string) \
    X(read_support_format_raw) X(read_support_format_empty) X(read_open) X(format) \
    X(read_data_block) X(filter_count) \
    X(write_new) X(write_set_format_gnutar) X(write_set_bytes_per_block) X(write_open) X(write_header) \
    X(write_data) X(write_free) X(entry_new) X(entry_free) X(entry_set_pathname) X(entry_set_mode) \
    X(entry_set_size) X(entry_set_mtime) \
    X(entry_pathname) X(entry_hardlink) X(entry_filetype) X(entry_size)
/* clang-format on */

#define DECLARE_CALL(name) __typeof__(archive_##name) *name; /* NOLINT(bugprone-macro-parentheses) */
extern struct libarchive {
    LIBARCHIVE_CALLS(DECLARE_CALL)
} libarchive;
#undef DECLARE_CALL

/* From any thread, any number of times. False if it is not installed. */
bool libarchive_load(void);

/* The ARCHIVE_FILTER_ of a file that starts so: gzip, zstd, xz, bzip2 or none. */
int compression_of(struct text head);

/* A reader of tar and zip that is yet to be opened. It undoes one layer of compression: left to itself,
 * libarchive stacks them, and nothing could bound what passes between the layers. */
struct archive *libarchive_reader(int compression);

/* libarchive gives names in the thread's locale, and none that it cannot convert. This makes that UTF-8, and
 * returns what libarchive_names_end() takes. */
locale_t libarchive_names_begin(void);
void libarchive_names_end(locale_t before);
