#include "capture/pack.h"
#include "base/print.h"
#include "base/staging.h"
#include "capture/libarchive.h"
#include "cli/cairn/commands.h"
#include "cli/flags.h"
#include "cli/sources.h"
#include "sinks/sheet.h"

#include <errno.h>
#include <signal.h>
#include <sys/stat.h>

enum { OUTPUT, JSON, HELP, FLAG_COUNT };

static const struct flag flags[FLAG_COUNT] = {
    [OUTPUT] = {"output", "FILE", .alias = "o", .help = "The archive to make. Default: capture.tar.gz."},
    [JSON] = {"json", .help = "Print the archive's path and sizes as JSON."},
    [HELP] = {"help", .help = "Print this help.", .alias = "h"},
};

static const struct help help = {
    "usage: cairn pack [--output=FILE] CAPTURE|DIR|ARCHIVE\n\n"
    "Makes one .tar.gz of the raw captures, which every command reads. Host names, user names, paths,\n"
    "addresses and command lines are masked. Operators' names and shapes stay.",
    "  cairn pack prof/\n"
    "  cairn pack prof/ --output=slow.tar.gz && cairn stats slow.tar.gz",
};

static void take_captures(struct pack *pack, const struct sources *sources, bool learns)
{
    vec_each (path, &sources->search.captures) {
        struct source source;
        struct capture capture;
        struct findings findings = {0};
        source_begin(&source, sources, *path);
        source_open(&source, &capture, &findings);
        if (learns)
            pack_learn(pack, &capture, *path);
        else
            pack_add(pack, &capture, *path);
        capture_close(&capture);
        findings_free(&findings);
        source_end(&source);
    }
}

static void print_result(const struct pack *pack, size_t captures, const char *output, bool is_json)
{
    struct stat status = {0};
    stat(output, &status);
    struct sheet sheet = sheet_open(stdout, is_json);
    sheet_line(&sheet, "Wrote %s: %s, from %s in %zu capture%s.", output,
               shown(SHOW_BYTES, (double)status.st_size).text, shown(SHOW_BYTES, (double)pack->size).text,
               captures, plural(captures));
    sheet_line(&sheet,
               "Host names, user names, paths, addresses and command lines are masked. Operators' names "
               "and shapes are not.");
    sheet_line(&sheet, "Only raw records and metadata are in it, PyTorch's too: no exports or logs.");
    sheet_field(&sheet, "output", SHOW_TEXT, sheet_string(output));
    sheet_field(&sheet, "captures", SHOW_COUNT, sheet_number((double)captures));
    sheet_field(&sheet, "files", SHOW_COUNT, sheet_number((double)pack->files));
    sheet_field(&sheet, "raw_bytes", SHOW_COUNT, sheet_number((double)pack->size));
    sheet_field(&sheet, "bytes", SHOW_COUNT, sheet_number((double)status.st_size));
    sheet_close(&sheet);
}

struct writing {
    const struct sources *sources;
    struct pack *pack;
};

static int write_archive(void *context, const char *path)
{
    const struct writing *writing = context;
    struct pack *pack = writing->pack;
    pack->tar = tar_gz_create(path);
    if (!pack->tar)
        return -errno;
    take_captures(pack, writing->sources, true);
    take_captures(pack, writing->sources, false);
    int error = pack_close(pack);
    return pack->fault ? -EIO : error;
}

static bool write_pack(const struct sources *sources, const char *output, bool is_json)
{
    struct pack pack = {0};
    int error = write_staged_new(output, write_archive, &(struct writing){sources, &pack});
    if (pack.fault)
        print_line(stderr, "%s: cannot read %s. Nothing was written.", program_invocation_short_name,
                   pack.fault);
    else if (error)
        print_line(stderr, "%s: cannot write %s: %s.", program_invocation_short_name, output,
                   error == -ELIBACC ? LIBARCHIVE_FILE " is missing: install libarchive" : strerror(-error));
    else
        print_result(&pack, sources->search.captures.count, output, is_json);
    free(pack.fault);
    return !error;
}

static bool check_output(const char *output)
{
    struct stat status;
    if (!text_ends(text_of(output), ".tar.gz") && !text_ends(text_of(output), ".tgz"))
        return refuse("--output must end in .tar.gz or .tgz, which is what it will be");
    return lstat(output, &status) != 0 ||
           refuse("%s exists. Remove it, or name another with --output", output);
}

int command_pack(int argc, char **argv)
{
    const char *given[FLAG_COUNT] = {0};
    const struct flag_group group = {"Options", flags, FLAG_COUNT, given};
    int ending = 0;
    char **words = read_command_line(&help, &group, 1, argc, argv, &ending);
    if (!words)
        return ending;
    if (!words[0] || words[1]) {
        refuse("name one capture, or one folder or archive that holds captures");
        return EXIT_USAGE;
    }
    signal(SIGXFSZ, SIG_IGN);
    char *output = flag_path(given[OUTPUT] ? given[OUTPUT] : "capture.tar.gz"), *input = flag_path(words[0]);
    int status = EXIT_USAGE;
    if (check_output(output)) {
        struct sources sources;
        sources_find(&sources, input, NULL, "");
        /* A pack of what is left of a damaged archive would pass for a whole one. */
        status = !sources.search.captures.count || sources.unpacked.fault ||
                 !write_pack(&sources, output, given[JSON] != NULL);
        sources_close(&sources, status != 0);
    }
    free(input);
    free(output);
    return status;
}
