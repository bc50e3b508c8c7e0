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

struct archive *libarchive_reader(void)
{
    struct archive *archive = libarchive.read_new();
    libarchive.read_support_filter_gzip(archive);
    libarchive.read_support_filter_zstd(archive);
    libarchive.read_support_filter_xz(archive);
    libarchive.read_support_filter_bzip2(archive);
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
