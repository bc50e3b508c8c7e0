#include "base/file.h"
#include "base/print.h"
#include "cli/cairn/choosing.h"
#include "cli/cairn/commands.h"
#include "cli/cairn/sharing.h"
#include "cli/sources.h"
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

static const struct help help = {
    "usage: cairn torch [OPTION]... DIR...\n\n"
    "Writes " TORCH_OUTPUT " in each *_ascend_pt directory at or below DIR, as torch_npu's\n"
    "analyse() does. Under mpirun or srun, the processes share the directories. DIR may be an\n"
    "archive: its results go to a directory of its name.",
    "  cairn torch result/\n"
    "  cairn torch result/ --step=3 --no-stacks --dest=step3\n"
    "  mpirun -n 8 cairn torch /scratch/result",
};

struct job {
    char *title;                   /* What the user calls the directory. */
    const struct sources *archive; /* That it came out of, or null. */
};

struct conversion {
    const char *const *given;
    struct choice choice;
    char *dest;
    paths directories;
    VEC(struct job) jobs; /* For each directory. */
    paths places;         /* Where each one's output goes. */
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
    if (!has_records(profile) && !has_torch_records(profile->torch))
        return formatted("it holds no record that can be read. `cairn doctor` says why");
    const struct choice *choice = &conversion->choice;
    return choice->has_step ? narrow_to_torch_steps(profile, choice->first_step, choice->last_step) : NULL;
}

static json_t *convert(const struct conversion *conversion, size_t index)
{
    const char *path = conversion->directories.items[index], *place = conversion->places.items[index];
    const struct job *job = &conversion->jobs.items[index];
    const char *const *given = conversion->given;
    struct findings findings = {0};
    struct torch_profile whole;
    torch_profile_load(&whole, path, (struct torch_choice){.without_stacks = given[NO_STACKS]}, &findings);
    whole.directory.path = job->title;
    if (job->archive)
        add_archive_fault(job->archive, &findings);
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
    if (!fault && !output.failure && (conversion->dest || job->archive))
        fault = copy_all_metadata(&whole.directory, place);
    json_t *receipt = torch_receipt(&whole.profile, &output, &findings, fault ? fault : output.failure);
    torch_output_free(&output);
    torch_profile_free(&whole);
    findings_free(&findings);
    free(target);
    free(fault);
    return receipt;
}

/* Frees the receipt. */
static void put_receipt(json_t *receipt, bytes *result)
{
    size_t size = json_dumpb(receipt, NULL, 0, JSON_COMPACT);
    vec_reserve(result, size);
    result->count = json_dumpb(receipt, result->items, size, JSON_COMPACT);
    json_decref(receipt);
}

static void convert_one(void *context, size_t index, bytes *result)
{
    put_receipt(convert(context, index), result);
}

static void refuse_namesake(void *context, size_t index, bytes *result)
{
    const struct conversion *conversion = context;
    put_receipt(torch_refusal(conversion->jobs.items[index].title,
                              "another directory has the same name, so both would go to one place. "
                              "Convert them one at a time, each with its own --dest"),
                result);
}

/* Takes `job.title` and `place`. */
static void add_job(struct conversion *conversion, const char *path, struct job job, char *place)
{
    vec_push(&conversion->places, place);
    vec_push(&conversion->jobs, job);
    vec_push(&conversion->directories, formatted("%s", path));
}

/* What is named twice, or through a link, is done once. */
static bool is_new(struct intern *seen, const char *path)
{
    char *real = realpath(path, NULL);
    uint32_t known = intern_count(seen);
    bool is_first = intern_string(seen, real ? real : path) == known;
    free(real);
    return is_first;
}

static void add_directory(struct conversion *conversion, struct intern *seen, const char *path)
{
    if (!is_new(seen, path))
        return;
    char *real = realpath(path, NULL);
    add_job(conversion, path, (struct job){.title = formatted("%s", path)},
            conversion->dest ? formatted("%s/%s", conversion->dest, basename(real ? real : path))
                             : formatted("%s", path));
    free(real);
}

/* False, after saying why, if it gives nothing to convert. */
static bool find_in_archive(struct conversion *conversion, struct sources *archive, const char *root)
{
    const char *program = program_invocation_short_name;
    if (among_processes()) {
        print_line(stderr, "%s: processes cannot share the archive %s. Unpack it, or run one process.",
                   program, root);
        return false;
    }
    char *stem = archive_stem(root);
    const char *dest = conversion->dest ? conversion->dest : stem;
    if (sources_open(archive, root, dest)) {
        find_torch_directories(archive->top, &archive->search);
        if (!archive->search.captures.count)
            print_line(stderr,
                       "%s: no *_ascend_pt directory is in %s. For a bare PROF_*, use msprof --export=on.",
                       program, root);
    }
    vec_each (path, &archive->search.captures) {
        /* One that was packed from inside has no name but the archive's. */
        bool is_nameless = !archive->unpacked.has_one_top && strcmp(*path, archive->top) == 0;
        add_job(conversion, *path, (struct job){source_below(archive, root, *path), .archive = archive},
                formatted("%s/%s", dest, basename(is_nameless ? stem : *path)));
    }
    free(stem);
    return archive->search.captures.count > 0;
}

/* False, after saying why, if something that was named is left out. `is_settled` stays false if only another
 * process can tell. */
static bool find_below(struct conversion *conversion, struct intern *seen, const char *root, bool *is_settled)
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
    char *around = error || search.captures.count ? NULL : torch_directory_around(root);
    *is_settled = search.captures.count || around || !may_be_elsewhere;
    if (!search.captures.count && *is_settled) {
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
        is_whole = false;
    }
    free(around);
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
    end_answer();
    return failed;
}

static int convert_all(struct conversion *conversion, char **words)
{
    struct intern seen = {0};
    bool is_whole = true;
    size_t count = 0;
    while (words[count])
        count++;
    struct sources *archives = zeroed(count, sizeof *archives);
    bool *is_settled = zeroed(count, sizeof *is_settled);
    paths roots = {0};
    for (size_t i = 0; i < count; i++) {
        char *root = flag_path(words[i]);
        vec_push(&roots, root);
        is_settled[i] = may_be_archive(root);
        if (!is_settled[i])
            is_whole &= find_below(conversion, &seen, root, &is_settled[i]);
        else if (is_new(&seen, root))
            is_whole &= find_in_archive(conversion, &archives[i], root);
    }
    intern_free(&seen);
    /* Without --dest, equal paths on different nodes are different places. */
    bool may_collide = conversion->dest || !among_processes();
    vec_reserve(&conversion->places, 1); /* Not null, also in a first process that has no directory. */
    const struct shared_work work = {
        .paths = (const char *const *)conversion->directories.items,
        .count = conversion->directories.count,
        .work = convert_one,
        .context = conversion,
        .is_root_found = is_settled,
        .root_count = count,
        .names = may_collide ? (const char *const *)conversion->places.items : NULL,
        .refuse = refuse_namesake,
    };
    shared_results results = {0};
    bool is_first = share_work(&work, &results);
    for (size_t i = 0; i < count; i++) {
        if (is_first && !is_settled[i]) {
            print_line(stderr, "%s: no process found a *_ascend_pt directory in or below %s.",
                       program_invocation_short_name, roots.items[i]);
            is_whole = false;
        }
        sources_close(&archives[i], !archives[i].search.captures.count);
        free(roots.items[i]);
    }
    free(archives);
    free(is_settled);
    vec_free(&roots);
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
    int ending = 0;
    char **words = read_command_line(&help, &group, 1, argc, argv, &ending);
    if (!words)
        return ending;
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
    vec_each (job, &conversion.jobs)
        free(job->title);
    vec_free(&conversion.jobs);
    vec_each (place, &conversion.places)
        free(*place);
    vec_free(&conversion.places);
    free(conversion.dest);
    return status;
}
