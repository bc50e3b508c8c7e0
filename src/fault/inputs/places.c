/* Which logs belong together. A process's debug/ and run/ logs must meet wherever the user put them, and
 * equal pids of two hosts must not. Only the paths tell the two cases apart. */
#include "fault/inputs/internal.h"

#include <ctype.h>
#include <fnmatch.h>

#define DIGITS "+([0-9])"

/* The folders of CANN, msnpureport, asys and msaicerr. */
static const char LAYOUT[] =
    "@(.|plog?(s)|slog?(d)|log?(s)|debug|run|security|cann|host|host-0|dfx|ascend|atrace|extra-info|"
    "collection|"
    "device|device-?(os-|app-)" DIGITS "|dev-os-" DIGITS "|firmware|application|system|message|"
    "task_launch_host_log|npu_collect_intermediates|asys_output_" DIGITS "|info_" DIGITS ")";
static const char HOST[] = "@(*@(node|host|worker|server|machine)?([-_.])" DIGITS "*|?(*[-_])master?([-_]*)|"
                           "?(*[!0-9])" DIGITS "." DIGITS "." DIGITS "." DIGITS "*)";
static const char NO_HOST[] =
    "@(+([-0-9_.:])|..|@(run|try|attempt|job|rank|local_rank|log|plog|pid|dev|device|card|npu)*([-_0-9]))";

static bool matches(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static void drop_extensions(char *name)
{
    for (char *dot; (dot = strrchr(name, '.')) && dot > name &&
                    matches(".@(gz|zst|xz|bz2|tgz|zip|tar|log|txt|out|err)", dot);)
        *dot = '\0';
}

/* The path's folders, but for those of the layout, each followed by a slash. */
static char *place_path(const char *path)
{
    char *folders = formatted("%.*s", (int)(last_part(path) - path), path), *rest = NULL;
    bytes kept = {0};
    for (char *part = strtok_r(folders, "/", &rest); part; part = strtok_r(NULL, "/", &rest)) {
        drop_extensions(part);
        if (matches(LAYOUT, part))
            continue;
        vec_append(&kept, part, strlen(part));
        vec_push(&kept, '/');
    }
    vec_push(&kept, '\0');
    free(folders);
    return kept.items;
}

/* As node1/ and node2/ do. */
static bool differ_in_numbers(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, "0123456789");
        b += strspn(b, "0123456789");
        if (*a != *b || !*a)
            return *a == *b;
    }
}

/* The number in rank3, rank_3 or Rank-3. A local rank is not the job's. */
static int64_t rank_in(const char *path)
{
    int64_t rank = UNSAID;
    for (const char *at = path; (at = strcasestr(at, "rank")); at++) {
        const char *digits = at + strlen("rank");
        digits += *digits == '-' || *digits == '_';
        bool is_other = at > path && isalpha((unsigned char)at[-1]);
        is_other |= at - path >= 6 && strncasecmp(at - 6, "local", 5) == 0;
        is_other |= at - path >= 5 && strncasecmp(at - 5, "node", 4) == 0;
        size_t size = strspn(digits, "0123456789");
        if (!is_other && size && size < 8)
            rank = strtol(digits, NULL, 10);
    }
    return rank;
}

/* Neighbouring files mostly share their folder. */
static void place_by_folder(source_list *sources, struct intern *paths)
{
    vec_each (source, sources) {
        size_t size = last_part(source->name) - source->name;
        if (source > sources->items && strncmp(source[-1].name, source->name, size) == 0 &&
            last_part(source[-1].name) == source[-1].name + size) {
            source->place = source[-1].place;
            continue;
        }
        char *path = place_path(source->name);
        source->place = intern_string(paths, path);
        free(path);
    }
}

/* node1.log beside node2.log, or rank0.log beside rank1.log: each such file is a place. */
static void part_consoles(source_list *sources, struct intern *paths)
{
    uint32_t *consoles = zeroed(intern_count(paths) + 1, sizeof *consoles);
    for (int pass = 0; pass < 2; pass++)
        vec_each (source, sources) {
            struct text name = text_of(last_part(source->name));
            if (text_starts(name, "plog-") || text_starts(name, "device-"))
                continue;
            char *stem = formatted("%s", name.data);
            drop_extensions(stem);
            bool is_apart = matches(HOST, stem) || rank_in(stem) != UNSAID ||
                            (source->pid == UNSAID && strpbrk(stem, "0123456789"));
            if (is_apart && pass == 0)
                consoles[source->place]++;
            else if (is_apart && consoles[source->place] > 1)
                source->place =
                    intern_format(paths, "%s%s", (const char *)interned(paths, source->place), stem);
            free(stem);
        }
    free(consoles);
}

/* Where the errors of a pid are, or of any pid. */
struct home {
    uint32_t place;
    bool is_many, has_run_log;
};

static void settle(struct home *home, uint32_t place)
{
    home->is_many |= home->place != NONE && home->place != place;
    home->place = place;
}

static bool may_move(const struct source *source, const struct home *home, const struct intern *paths)
{
    if (home->place == NONE || home->is_many || home->has_run_log)
        return false;
    const char *from = interned(paths, source->place), *to = interned(paths, home->place);
    size_t common = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        common = from[i] == '/' ? i + 1 : common;
    return !differ_in_numbers(from, to) && !matches(HOST, from + common) &&
           (!from[common] || text_ends(text_of(from), "/"));
}

/* A log without errors joins the one place that has its process's errors and nothing else of it. Console text
 * joins the one place that has errors at all. */
static void join_strays(source_list *sources, const struct intern *paths)
{
    struct intern pids = {0};
    VEC(struct home) homes = {0};
    struct home any = {.place = NONE};
    for (int pass = 0; pass < 3; pass++)
        vec_each (source, sources) {
            uint32_t id = intern(&pids, &source->pid, sizeof source->pid);
            if (id >= homes.count)
                vec_push(&homes, {.place = NONE});
            struct home *home = source->pid == UNSAID ? &any : &homes.items[id];
            if (source->pid != UNSAID && source->has_errors) {
                settle(home, source->place);
                settle(&any, source->place);
            } else if (pass == 1 && source->pid != UNSAID) {
                home->has_run_log |= home->place == source->place;
            } else if (pass == 2 && may_move(source, home, paths)) {
                source->place = home->place;
            }
        }
    vec_free(&homes);
    intern_free(&pids);
}

/* From the part of its path that sets the place apart. A last part without a slash is a file's name. */
static void name_host(struct place *place, size_t common, struct arena *arena)
{
    for (struct text rest = text_of(place->path + common); rest.size;) {
        struct text part = text_cut(&rest, '/');
        const char *name = arena_text(arena, "%.*s", (int)part.size, part.data);
        if (matches(HOST, name)) {
            place->host = name;
            place->is_surely_host = true;
            return;
        }
        if (!place->host && part.data[part.size] == '/' && !matches(NO_HOST, name))
            place->host = name;
    }
}

static size_t common_folders(const place_list *places)
{
    size_t common = SIZE_MAX;
    vec_each (place, places) {
        size_t shared = 0;
        for (size_t i = 0; i < common && place->path[i] && place->path[i] == places->items->path[i]; i++)
            shared = place->path[i] == '/' ? i + 1 : shared;
        common = shared;
    }
    return common;
}

/* A folder of any name can be a host only beside another that has plogs too. */
static void doubt_lone_name(place_list *places)
{
    const char *first = NULL;
    bool is_many = false;
    vec_each (place, places)
        if (place->has_plog && place->host) {
            first = first ? first : place->host;
            is_many |= !same_text(first, place->host);
        }
    vec_each (place, places)
        if (!is_many && !place->is_surely_host)
            place->host = NULL;
}

void sort_into_places(source_list *sources, struct arena *arena, place_list *places)
{
    struct intern paths = {0}, used = {0};
    place_by_folder(sources, &paths);
    part_consoles(sources, &paths);
    join_strays(sources, &paths);
    vec_each (source, sources) {
        uint32_t id = intern(&used, &source->place, sizeof source->place);
        if (id >= places->count)
            vec_push(places, {arena_text(arena, "%s", (const char *)interned(&paths, source->place)),
                              .scan = source->scan});
        else
            scan_join(places->items[id].scan, source->scan);
        vec_append(&places->items[id].memberships, source->memberships.items, source->memberships.count);
        vec_free(&source->memberships);
        places->items[id].has_plog |= source->pid != UNSAID;
    }
    size_t common = common_folders(places);
    vec_each (place, places) {
        name_host(place, common, arena);
        place->rank = rank_in(place->path + common);
    }
    doubt_lone_name(places);
    intern_free(&used);
    intern_free(&paths);
}
