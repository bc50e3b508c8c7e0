#include "base/file.h"
#include "base/print.h"
#include "cli/cairn/choosing.h"
#include "cli/cairn/commands.h"
#include "cli/cairn/sharing.h"
#include "model/torch_steps.h"
#include "sinks/torch_receipt.h"

#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <unistd.h>

enum { DEST, STEP, NO_STACKS, TYPE, JSON, HELP, FLAG_COUNT };

static const struct flag flags[FLAG_COUNT] = {
    [DEST] = {"dest", "DIR",
              .help = "Write to DIR/<name of the directory>/, and nothing beside the records."},
    [STEP] = {"step", "N[-M]", .help = "Only ProfilerStep#N, or those from N to M.", .is_list = true},
    [NO_STACKS] = {"no-stacks", .help = "Leave out Python's calls and the operators' call stacks."},
    [TYPE] = {"type", "text|db", true, .help = "Only the CSV and JSON files, or only the databases."},
    [JSON] = {"json", .help = "Print what became of each directory as JSON."},
    [HELP] = {"help", .help = "Print this help.", .alias = "h"},
};

static void print_help(const struct flag_group *group)
{
    puts("usage: cairn torch [OPTION]... DIR...\n\n"
         "Writes " TORCH_OUTPUT " in each *_ascend_pt directory at or below DIR, as torch_npu's\n"
         "analyse() does. Under mpirun or srun, the processes share the directories.");
    flags_print(stdout, group);
    puts("\nExamples:\n"
         "  cairn torch result/\n"
         "  cairn torch result/ --step=3 --no-stacks --dest=step3\n"
         "  mpirun -n 8 cairn torch /scratch/result");
}

struct conversion {
    const char *const *given;
    struct choice choice;
    char *dest;
    paths directories;
    struct intern names; /* Of the directories, without their paths. */
    indices name_of;     /* For each directory. */
    indices users;       /* For each name, how many directories have it. */
};

static int write_metadata(void *value, const char *path)
{
    return json_dump_file(value, path, JSON_INDENT(4)) == 0 ? 0 : errno ? -errno : -EIO;
}

/* msprof-analyze and MindStudio Insight find the rank and its groups beside the output. One that is there
 * stays, since it may be the run's own. */
static int copy_metadata(json_t *value, char *path)
{
    int error = value && access(path, F_OK) != 0 ? write_staged(path, write_metadata, value) : 0;
    free(path);
    return error;
}

static char *copy_all_metadata(const struct torch_directory *directory, const char *place)
{
    int error = copy_metadata(
        directory->info, directory->rank < 0 ? formatted("%s/profiler_info.json", place)
                                             : formatted("%s/profiler_info_%d.json", place, directory->rank));
    error = error ? error : copy_metadata(directory->metadata, formatted("%s/profiler_metadata.json", place));
    return error ? formatted("cannot write to %s: %s", place, strerror(-error)) : NULL;
}

/* Returns null, or why nothing is to be written, which the caller frees. */
static char *prepare(const struct conversion *conversion, struct profile *profile)
{
    const struct torch *torch = profile->torch;
    if (!has_records(profile) && !torch->ops.count && !torch->frames.count && !torch->memory.count)
        return formatted("it holds no record that can be read. `cairn doctor` says why");
    const struct choice *choice = &conversion->choice;
    return choice->has_step ? narrow_to_torch_steps(profile, choice->first_step, choice->last_step) : NULL;
}

static json_t *convert(const struct conversion *conversion, const char *path, const char *place)
{
    const char *const *given = conversion->given;
    struct findings findings = {0};
    struct torch_profile whole;
    torch_profile_load(&whole, path, (struct torch_choice){.without_stacks = given[NO_STACKS]}, &findings);
    char *target = formatted("%s/" TORCH_OUTPUT, place), *fault = prepare(conversion, &whole.profile);
    struct torch_catalog catalog;
    struct torch_output output = {&catalog, target, .text = !flag_is(given[TYPE], "db"),
                                  .db = !flag_is(given[TYPE], "text"),
                                  .shows_progress = conversion->directories.count == 1};
    if (!fault) {
        torch_catalog_build(&catalog, &whole.profile, given[NO_STACKS], &findings);
        torch_output_write(&output);
        torch_catalog_free(&catalog);
    }
    if (!fault && !output.failure && conversion->dest)
        fault = copy_all_metadata(&whole.directory, place);
    json_t *receipt = torch_receipt(&whole.profile, &output, &findings, fault ? fault : output.failure);
    torch_output_free(&output);
    torch_profile_free(&whole);
    findings_free(&findings);
    free(target);
    free(fault);
    return receipt;
}

static void convert_one(void *context, size_t index, bytes *result)
{
    const struct conversion *conversion = context;
    const char *path = conversion->directories.items[index];
    uint32_t title = conversion->name_of.items[index];
    char *place = conversion->dest ? formatted("%s/%s", conversion->dest,
                                               (const char *)interned(&conversion->names, title))
                                   : formatted("%s", path);
    json_t *receipt =
        conversion->dest && conversion->users.items[title] > 1
            ? torch_refusal(path, "another directory has the same name, so both would go to one place "
                                  "in --dest. Convert them one at a time, each with its own")
            : convert(conversion, path, place);
    size_t size = json_dumpb(receipt, NULL, 0, JSON_COMPACT);
    vec_reserve(result, size);
    result->count = json_dumpb(receipt, result->items, size, JSON_COMPACT);
    json_decref(receipt);
    free(place);
}

/* One that is named twice, or through a link, is done once. */
static void add_directory(struct conversion *conversion, struct intern *seen, const char *path)
{
    char *real = realpath(path, NULL);
    const char *whole = real ? real : path, *slash = strrchr(whole, '/');
    if (intern_string(seen, whole) == conversion->directories.count) {
        uint32_t title = intern_string(&conversion->names, slash ? slash + 1 : whole);
        if (title == conversion->users.count)
            vec_push(&conversion->users, 0);
        conversion->users.items[title]++;
        vec_push(&conversion->name_of, title);
        vec_push(&conversion->directories, formatted("%s", path));
    }
    free(real);
}

/* False, after saying why, if something that was named is left out. */
static bool find_below(struct conversion *conversion, struct intern *seen, const char *root, paths *elsewhere)
{
    const char *program = program_invocation_short_name;
    struct search search = {0};
    int error = find_torch_directories(root, &search);
    bool is_whole = !search.closed.count;
    vec_each (path, &search.captures)
        add_directory(conversion, seen, *path);
    vec_each (closed, &search.closed)
        print_line(stderr, "%s: cannot read %s. Any directory there is left out.", program, *closed);
    bool may_be_elsewhere = among_processes() && (!error || error == -ENOENT);
    if (!search.captures.count && may_be_elsewhere)
        vec_push(elsewhere, formatted("%s", root));
    if (!search.captures.count && !may_be_elsewhere) {
        char *around = error ? NULL : torch_directory_around(root);
        if (error)
            print_line(stderr, "%s: cannot read %s: %s.", program, root, strerror(-error));
        else if (around)
            print_line(stderr, "%s: %s is only a part of a directory. Give the whole: \"%s\"", program, root,
                       around);
        else
            print_line(
                stderr,
                "%s: no *_ascend_pt directory is in or below %s. For a bare PROF_*, use msprof --export=on.",
                program, root);
        free(around);
        is_whole = false;
    }
    search_free(&search);
    return is_whole;
}

/* Returns the number that failed. */
static size_t report(const shared_results *results, bool as_json)
{
    json_t *receipts = json_array();
    size_t failed = 0;
    vec_each (result, results) {
        json_t *receipt = json_loadb(result->bytes.items, result->bytes.count, 0, NULL);
        receipt = receipt ? receipt : torch_refusal(result->path, "the process that had it gave no account");
        failed += torch_receipt_failed(receipt);
        if (!as_json)
            print_torch_receipt(receipt, results->count == 1);
        print_torch_troubles(receipt);
        json_array_append_new(receipts, receipt);
    }
    json_t *answer = json_pack("{si so}", "version", 1, "directories", receipts);
    if (as_json) {
        json_dumpf(answer, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII);
        putchar('\n');
    } else if (results->count > 1) {
        printf("Converted %zu of %zu directories.\n", results->count - failed, results->count);
    }
    json_decref(answer);
    if (fflush(stdout) != 0 || ferror(stdout))
        fatal("cannot write the answer: %s", strerror(errno));
    return failed;
}

static int convert_all(struct conversion *conversion, char **words)
{
    struct intern seen = {0};
    paths elsewhere = {0};
    bool is_whole = true;
    for (; *words; words++) {
        char *root = flag_path(*words);
        is_whole &= find_below(conversion, &seen, root, &elsewhere);
        free(root);
    }
    intern_free(&seen);
    const struct shared_work work = {(const char *const *)conversion->directories.items,
                                     conversion->directories.count, convert_one, .context = conversion};
    shared_results results = {0};
    bool is_first = share_work(&work, &results);
    vec_each (root, &elsewhere) {
        if (is_first && !has_result_below(&results, *root)) {
            print_line(stderr, "%s: no process found a *_ascend_pt directory in or below %s.",
                       program_invocation_short_name, *root);
            is_whole = false;
        }
        free(*root);
    }
    vec_free(&elsewhere);
    if (!is_first)
        return !is_whole;
    int status = !results.count || report(&results, conversion->given[JSON]) || !is_whole;
    shared_results_free(&results);
    return status;
}

int command_torch(int argc, char **argv)
{
    const char *given[FLAG_COUNT] = {0};
    const struct flag_group group = {"Options", flags, FLAG_COUNT, given};
    char **words = flags_read_anywhere(&group, 1, argc, argv);
    if (!words)
        return EXIT_USAGE;
    if (given[HELP]) {
        print_help(&group);
        return 0;
    }
    struct conversion conversion = {given, .choice = {.has_step = given[STEP]}};
    if ((given[STEP] && !read_steps(given[STEP], &conversion.choice)) ||
        (!words[0] && !refuse("name a *_ascend_pt directory, or a folder that holds some")))
        return EXIT_USAGE;
    signal(SIGXFSZ, SIG_IGN);           /* A file size limit is then an error like a full disk. */
    mallopt(M_MMAP_THRESHOLD, 1 << 20); /* Left to itself it rises, and freed tables stay resident. */
    conversion.dest = given[DEST] ? flag_path(given[DEST]) : NULL;
    int status = convert_all(&conversion, words);
    vec_each (path, &conversion.directories)
        free(*path);
    vec_free(&conversion.directories);
    vec_free(&conversion.name_of);
    vec_free(&conversion.users);
    intern_free(&conversion.names);
    free(conversion.dest);
    return status;
}
