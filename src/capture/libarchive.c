#include "capture/libarchive.h"

#include <dlfcn.h>
#include <pthread.h>

struct libarchive libarchive;

static bool is_loaded;

static void load(void)
{
    void *library = dlopen(LIBARCHIVE_FILE, RTLD_NOW);
#define FIND_CALL(name) &&(libarchive.name = dlsym(library, "archive_" #name))
    is_loaded = library LIBARCHIVE_CALLS(FIND_CALL);
}

bool libarchive_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return is_loaded;
}

int compression_of(struct text head)
{
    if (text_starts(head, "\x1F\x8B"))
        return ARCHIVE_FILTER_GZIP;
    bool is_skippable_frame =
        head.size >= 4 && (head.data[0] & 0xF0) == 0x50 && memcmp(head.data + 1, "\x2A\x4D\x18", 3) == 0;
    if (text_starts(head, "\x28\xB5\x2F\xFD") || is_skippable_frame)
        return ARCHIVE_FILTER_ZSTD;
    if (text_starts(head, "\3757zXZ"))
        return ARCHIVE_FILTER_XZ;
    if (head.size >= 10 && text_starts(head, "BZh") && memcmp(head.data + 4, "1AY&SY", 6) == 0)
        return ARCHIVE_FILTER_BZIP2;
    return ARCHIVE_FILTER_NONE;
}

struct archive *libarchive_reader(int compression)
{
    struct archive *archive = libarchive.read_new();
    if (compression != ARCHIVE_FILTER_NONE)
        libarchive.read_append_filter(archive, compression);
    libarchive.read_support_format_tar(archive);
    libarchive.read_support_format_zip(archive);
    return archive;
}

locale_t libarchive_names_begin(void)
{
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    return utf8 ? uselocale(utf8) : NULL;
}

void libarchive_names_end(locale_t before)
{
    if (before)
        freelocale(uselocale(before));
}
