/* Each process offers the directories that it sees. The first deals them out, and gathers the results. */
#include "cli/cairn/sharing.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/walk.h"
#include "cli/cairn/processes.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { METADATA_LIMIT = 16 << 20, METADATA_DEPTH = 3 };
enum task { LEAVE, WORK, REFUSE };

/* A directory, as one process sees it. */
struct offer {
    char *path, *title;
    uint64_t mark; /* Tells apart different captures that have one path on different nodes. */
    int process;
    size_t index; /* Among that process's paths. */
};

/* The offers of one directory. */
struct directory {
    const struct offer *offers;
    size_t count;
};

struct dealing {
    VEC(struct offer) offers;
    const struct shared_work *shared;
    bytes *hands;    /* For each process, the task for each of its paths. */
    indices *places; /* For each process and each of its paths, where the result belongs. */
    shared_results *results;
};

struct doing {
    const struct shared_work *shared;
    const char *hand;
    indices chosen;
    bytes *results; /* One for each of `chosen`. */
};

static void do_one(void *context, size_t index, unsigned worker)
{
    (void)worker;
    const struct doing *doing = context;
    const struct shared_work *shared = doing->shared;
    size_t chosen = doing->chosen.items[index];
    (doing->hand[chosen] == REFUSE ? shared->refuse : shared->work)(shared->context, chosen,
                                                                    &doing->results[index]);
}

static struct doing do_chosen(const struct shared_work *shared, const char *hand)
{
    struct doing doing = {shared, hand, .results = zeroed(shared->count, sizeof(bytes))};
    for (size_t i = 0; i < shared->count; i++)
        if (hand[i] != LEAVE)
            vec_push(&doing.chosen, i);
    parallel_for(doing.chosen.count, do_one, &doing);
    return doing;
}

/* One for each of `count` directories. `names` may be null. */
static bytes tasks_of(const char *const *names, size_t count)
{
    bytes tasks = {0};
    struct intern seen = {0};
    size_t *first_with = zeroed(count + 1, sizeof *first_with);
    for (size_t i = 0; i < count; i++) {
        vec_push(&tasks, WORK);
        if (!names)
            continue;
        size_t *first = &first_with[intern_string(&seen, names[i])]; /* Counted from 1. */
        if (*first)
            tasks.items[i] = tasks.items[*first - 1] = REFUSE;
        else
            *first = i + 1;
    }
    intern_free(&seen);
    free(first_with);
    return tasks;
}

static bool leads_to_metadata(void *context, const char *name, bool is_file)
{
    (void)context, (void)is_file;
    return text_starts(text_of(name), "PROF_") || strcmp(name, "host") == 0 ||
           strcmp(name, "info.json") == 0 || strcmp(name, "start_info") == 0 ||
           text_starts(text_of(name), "profiler_info");
}

static bool add_to_mark(void *context, const char *path, const struct stat *status)
{
    uint64_t *mark = context;
    bytes content = {0};
    *mark = XXH3_64bits_withSeed(path, strlen(path), *mark);
    if (S_ISREG(status->st_mode) && read_file(path, METADATA_LIMIT, &content) == 0)
        *mark = XXH3_64bits_withSeed(content.items, content.count, *mark);
    vec_free(&content);
    return true;
}

/* The work itself reports what cannot be read. */
static void pass_over(void *context, const char *path, int error)
{
    (void)context, (void)path, (void)error;
}

/* A message is a list of parcels: a number, a size and that many bytes. */
static void put_parcel(bytes *message, uint64_t number, const char *data, uint64_t size)
{
    uint64_t head[] = {number, size};
    vec_append(message, head, sizeof head);
    vec_append(message, data, size);
}

static struct text take_parcel(struct text *rest, uint64_t *number)
{
    uint64_t head[2];
    memcpy(head, rest->data, sizeof head);
    struct text content = {rest->data + sizeof head, head[1]};
    *number = head[0];
    *rest = (struct text){content.data + content.size, rest->size - sizeof head - content.size};
    return content;
}

static void take_offers(void *context, int process, const bytes *given)
{
    struct dealing *dealing = context;
    struct text rest = {given->items, given->count};
    uint64_t unused = 0;
    struct text found = take_parcel(&rest, &unused);
    for (size_t i = 0; i < MIN(found.size, dealing->shared->root_count); i++)
        dealing->shared->is_root_found[i] |= found.data[i];
    while (rest.size) {
        struct offer offer = {.process = process, .index = dealing->hands[process].count};
        struct text path = take_parcel(&rest, &offer.mark);
        offer.path = formatted("%.*s", (int)path.size, path.data);
        struct text title = take_parcel(&rest, &unused);
        offer.title = formatted("%.*s", (int)title.size, title.data);
        vec_push(&dealing->offers, offer);
        vec_push(&dealing->hands[process], LEAVE);
        vec_push(&dealing->places[process], NONE);
    }
}

static int by_directory(const void *left, const void *right)
{
    const struct offer *a = left, *b = right;
    int order = strcmp(a->path, b->path);
    return order ? order : (a->mark > b->mark) - (a->mark < b->mark);
}

static int by_fewest_offers(const void *left, const void *right)
{
    const struct directory *a = left, *b = right;
    return a->count != b->count ? (a->count > b->count ? 1 : -1) : by_directory(a->offers, b->offers);
}

/* Each directory goes to the least busy process that sees it, beginning with those that the fewest see. */
static void deal(struct dealing *dealing, int processes)
{
    if (!dealing->offers.count)
        return;
    qsort(dealing->offers.items, dealing->offers.count, sizeof(struct offer), by_directory);
    struct directory *directories = zeroed(dealing->offers.count, sizeof *directories);
    size_t count = 0, *loads = zeroed(processes, sizeof *loads);
    VEC(const char *) names = {0};
    vec_each (offer, &dealing->offers) {
        if (!count || by_directory(offer, offer - 1)) {
            directories[count++].offers = offer;
            vec_push(dealing->results,
                     (struct shared_result){.path = formatted("%s", offer->path), .is_elsewhere = true});
            vec_push(&names, offer->title);
        }
        if (offer->process == 0)
            dealing->results->items[count - 1].is_elsewhere = false;
        directories[count - 1].count++;
        dealing->places[offer->process].items[offer->index] = count - 1;
    }
    bytes tasks = tasks_of(dealing->shared->names ? names.items : NULL, count);
    qsort(directories, count, sizeof *directories, by_fewest_offers);
    for (const struct directory *directory = directories; directory < directories + count; directory++) {
        const struct offer *best = directory->offers;
        for (size_t i = 1; i < directory->count; i++)
            if (loads[directory->offers[i].process] < loads[best->process])
                best = &directory->offers[i];
        loads[best->process]++;
        dealing->hands[best->process].items[best->index] =
            tasks.items[dealing->places[best->process].items[best->index]];
    }
    vec_free(&tasks);
    vec_free(&names);
    free(directories);
    free(loads);
}

static void take_results(void *context, int process, const bytes *given)
{
    struct dealing *dealing = context;
    for (struct text rest = {given->items, given->count}; rest.size;) {
        uint64_t index = 0;
        struct text result = take_parcel(&rest, &index);
        bytes *kept = &dealing->results->items[dealing->places[process].items[index]].bytes;
        vec_append(kept, result.data, result.size);
    }
}

static bytes get_hand(const struct shared_work *shared, const struct processes *processes,
                      struct dealing *dealing)
{
    bytes offers = {0}, hand = {0};
    put_parcel(&offers, 0, (const char *)shared->is_root_found, shared->root_count);
    for (size_t i = 0; i < shared->count; i++) {
        uint64_t mark = 0;
        walk_below(&(struct walk){leads_to_metadata, add_to_mark, pass_over, &mark}, shared->paths[i],
                   METADATA_DEPTH);
        put_parcel(&offers, mark, shared->paths[i], strlen(shared->paths[i]));
        const char *title = shared->names ? shared->names[i] : "";
        put_parcel(&offers, 0, title, strlen(title));
    }
    processes_gather(processes, &offers, take_offers, dealing);
    deal(dealing, processes->place.processes);
    processes_scatter(processes, dealing->hands, &hand);
    vec_each (offer, &dealing->offers) {
        free(offer->path);
        free(offer->title);
    }
    vec_free(&dealing->offers);
    vec_free(&offers);
    return hand;
}

static bool share_among_processes(const struct shared_work *shared, shared_results *results)
{
    struct processes processes;
    processes_join(&processes);
    int count = processes.place.processes;
    struct dealing dealing = {.shared = shared,
                              .hands = zeroed(count, sizeof(bytes)),
                              .places = zeroed(count, sizeof(indices)),
                              .results = results};
    bytes hand = get_hand(shared, &processes, &dealing), message = {0};
    struct doing doing = do_chosen(shared, hand.items);
    for (size_t i = 0; i < doing.chosen.count; i++) {
        put_parcel(&message, doing.chosen.items[i], doing.results[i].items, doing.results[i].count);
        vec_free(&doing.results[i]);
    }
    processes_gather(&processes, &message, take_results, &dealing);
    processes_leave_at_exit(&processes);
    for (int process = 0; process < count; process++) {
        vec_free(&dealing.hands[process]);
        vec_free(&dealing.places[process]);
    }
    free(dealing.hands);
    free(dealing.places);
    free(doing.results);
    vec_free(&doing.chosen);
    vec_free(&hand);
    vec_free(&message);
    return processes.place.process == 0;
}

static int by_path(const void *a, const void *b)
{
    return strcmp(((const struct shared_result *)a)->path, ((const struct shared_result *)b)->path);
}

bool share_work(const struct shared_work *shared, shared_results *results)
{
    if (among_processes())
        return share_among_processes(shared, results);
    bytes hand = tasks_of(shared->names, shared->count);
    struct doing doing = do_chosen(shared, hand.items);
    for (size_t i = 0; i < shared->count; i++)
        vec_push(results, (struct shared_result){formatted("%s", shared->paths[i]), doing.results[i], false});
    if (results->count)
        qsort(results->items, results->count, sizeof *results->items, by_path);
    free(doing.results);
    vec_free(&doing.chosen);
    vec_free(&hand);
    return true;
}

void shared_results_free(shared_results *results)
{
    vec_each (result, results) {
        free(result->path);
        vec_free(&result->bytes);
    }
    vec_free(results);
}

bool among_processes(void)
{
    return processes_launched() > 1;
}
