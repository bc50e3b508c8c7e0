/* What the interpreter did: the tracer's calls and returns replayed into frames, and garbage collections. */
#include "base/sort.h"
#include "model/torch_loading.h"

static const char *const effect = "Python calls are missing, or have the wrong caller";

struct trace {
    int64_t time;
    name title;
    uint32_t tag;
};

struct thread {
    uint32_t id;
    VEC(struct trace) traces;
};

struct tracing {
    struct torch_loading *loading;
    struct intern keys; /* Of the tracer's hash, or in older releases the places of modules' calls. */
    indices titles;     /* For each key. */
    struct intern thread_ids;
    VEC(struct thread) threads;
    uint32_t recent;
};

DEFINE_SORT(sort_traces, struct trace, a->time < b->time)
DEFINE_SORT(sort_threads, struct thread, a->id < b->id)

static void set_title(struct tracing *tracing, uint64_t key, name title)
{
    uint32_t id = intern(&tracing->keys, &key, sizeof key);
    if (id == tracing->titles.count)
        vec_push(&tracing->titles, title);
    tracing->titles.items[id] = title;
}

static name title_of(const struct tracing *tracing, uint64_t key)
{
    uint32_t id = intern_find(&tracing->keys, &key, sizeof key);
    return id < tracing->titles.count ? tracing->titles.items[id] : NONE;
}

static bool is_call(uint32_t tag)
{
    return tag == TORCH_PYTHON_CALL || tag == TORCH_C_CALL;
}

static void add_trace(struct tracing *tracing, struct torch_reader *reader, struct torch_call_record record,
                      name title)
{
    struct trace trace = {0, title, record.tag};
    reader->malformed += record.tag > TORCH_C_RETURN;
    if (record.tag > TORCH_C_RETURN || !loading_time(tracing->loading, reader, record.time, &trace.time))
        return;
    uint32_t thread = (uint32_t)record.thread;
    if (!tracing->threads.count || tracing->threads.items[tracing->recent].id != thread)
        tracing->recent = intern(&tracing->thread_ids, &thread, sizeof thread);
    if (tracing->recent == tracing->threads.count)
        vec_push(&tracing->threads, {.id = thread});
    vec_push(&tracing->threads.items[tracing->recent].traces, trace);
    tracing->loading->pid = (uint32_t)record.pid;
}

static void read_traces(struct tracing *tracing)
{
    struct torch_loading *loading = tracing->loading;
    struct torch_reader reader;
    loading_open(loading, &reader, "torch.python_tracer_hash", "Python calls have numbers for names");
    uint64_t key = 0, unnamed = 0;
    uint16_t type = 0;
    for (struct text rest, title; torch_next_record(&reader, &key, sizeof key, &rest);)
        if (torch_next_text(&rest, &type, &title))
            set_title(tracing, key, loading_name(loading, title));
        else
            reader.malformed++;
    torch_reader_close(&reader);

    loading_open(loading, &reader, "torch.python_tracer_func", effect);
    for (const struct torch_call_record *record; (record = torch_next_fixed(&reader, sizeof *record));) {
        name title = is_call(record->tag) ? title_of(tracing, record->key) : NAME_NA;
        unnamed += title == NONE;
        if (title == NONE)
            title = intern_format(&loading->strings, "%llu", (unsigned long long)record->key);
        add_trace(tracing, &reader, *record, title);
    }
    torch_reader_close(&reader);
    if (unnamed)
        add_note(&loading->findings,
                 "FRAMEWORK/torch.python_tracer_hash lacks the names of %llu Python call%s.",
                 (unsigned long long)unnamed, plural(unnamed));
}

static void read_older_traces(struct tracing *tracing)
{
    struct torch_loading *loading = tracing->loading;
    struct torch_reader reader;
    loading_open(loading, &reader, "torch.python_module_call", "calls of modules show as functions");
    struct torch_older_module_record module;
    uint16_t type = 0;
    for (struct text rest, identity, kind; torch_next_record(&reader, &module, sizeof module, &rest);)
        if (torch_next_text(&rest, &type, &identity) && torch_next_text(&rest, &type, &kind))
            set_title(tracing, module.call,
                      intern_format(&loading->strings, "%.*s" TORCH_MODULE_SEPARATOR "%.*s", (int)kind.size,
                                    kind.data, (int)identity.size, identity.data));
        else
            reader.malformed++;
    torch_reader_close(&reader);

    loading_open(loading, &reader, "torch.python_func_call", effect);
    struct torch_older_call_record call;
    uint64_t place = 0;
    for (struct text rest, text; torch_next_record(&reader, &call, sizeof call, &rest); place++) {
        name title = call.tag == TORCH_PYTHON_CALL ? title_of(tracing, place) : NONE;
        if (title == NONE)
            title = torch_next_text(&rest, &type, &text) ? loading_name(loading, text) : NAME_EMPTY;
        add_trace(tracing, &reader, (struct torch_call_record){call.time, call.thread, call.pid, 0, call.tag},
                  title);
    }
    torch_reader_close(&reader);
}

/* What a recorded name shows as. Each thread numbers the modules of a class in the order of their first call.
 */
struct shown {
    name title;
    uint32_t module;
    uint32_t thread; /* For which that holds: its place plus one. */
};

struct replay {
    struct torch_loading *loading;
    struct shown *shown; /* For each recorded name. */
    uint32_t thread;
    struct intern classes, identities;
    indices counts, numbers; /* For each of those. */
};

static struct shown show(struct replay *replay, name title)
{
    struct text text = interned_text(&replay->loading->strings, title);
    const char *cut = memmem(text.data, text.size, TORCH_MODULE_SEPARATOR, strlen(TORCH_MODULE_SEPARATOR));
    if (!cut)
        return (struct shown){title, NONE, replay->thread};
    uint32_t kind = intern(&replay->classes, text.data, cut - text.data);
    uint32_t identity = intern(&replay->identities, cut, text.data + text.size - cut);
    if (kind == replay->counts.count)
        vec_push(&replay->counts, 0);
    if (identity == replay->numbers.count)
        vec_push(&replay->numbers, replay->counts.items[kind]++);
    uint32_t number = replay->numbers.items[identity];
    return (struct shown){intern_format(&replay->loading->strings, "nn.Module: %s_%u",
                                        (const char *)interned(&replay->classes, kind), number),
                          number, replay->thread};
}

/* Returns from calls that began before profiling are passed over, and calls that outlast it end with it. */
static void replay_thread(struct replay *replay, struct thread *thread)
{
    struct torch *torch = replay->loading->torch;
    sort_traces(thread->traces.items, thread->traces.count, NULL);
    uint32_t open = NONE;
    vec_each (trace, &thread->traces) {
        if (is_call(trace->tag)) {
            struct shown *shown = &replay->shown[trace->title];
            if (shown->thread != replay->thread)
                *shown = show(replay, trace->title);
            const struct torch_frame *caller = open == NONE ? NULL : &torch->frames.items[open];
            uint32_t inside = caller && caller->module == NONE ? caller->inside : open;
            vec_push(&torch->frames, {trace->time, vec_last(&thread->traces)->time, shown->title, thread->id,
                                      (uint32_t)(trace - thread->traces.items), open, shown->module, inside});
            open = (uint32_t)torch->frames.count - 1;
        } else if (open != NONE) {
            torch->frames.items[open].end = trace->time;
            open = torch->frames.items[open].parent;
        }
    }
    vec_free(&thread->traces);
    intern_free(&replay->classes);
    intern_free(&replay->identities);
    vec_free(&replay->counts);
    vec_free(&replay->numbers);
}

void read_torch_frames(struct torch_loading *loading)
{
    if (loading->choice.without_stacks)
        return;
    struct tracing tracing = {.loading = loading};
    read_traces(&tracing);
    if (!tracing.threads.count)
        read_older_traces(&tracing);
    sort_threads(tracing.threads.items, tracing.threads.count, NULL);
    struct shown *shown = zeroed(intern_count(&loading->strings), sizeof *shown);
    for (uint32_t i = 0; i < tracing.threads.count; i++)
        replay_thread(&(struct replay){.loading = loading, .shown = shown, .thread = i + 1},
                      &tracing.threads.items[i]);
    free(shown);
    intern_free(&tracing.keys);
    intern_free(&tracing.thread_ids);
    vec_free(&tracing.titles);
    vec_free(&tracing.threads);
}

void read_torch_collections(struct torch_loading *loading)
{
    struct torch_reader reader;
    loading_open(loading, &reader, "torch.gc_record", "garbage collections are missing");
    struct interval span;
    for (const struct torch_gc_record *record; (record = torch_next_fixed(&reader, sizeof *record));)
        if (loading_span(loading, &reader, record->start, record->end, &span)) {
            loading->pid = (uint32_t)record->pid;
            vec_push(&loading->torch->collections, span);
        }
    torch_reader_close(&reader);
}

DEFINE_SEARCH(frames_until, struct torch_frame, const struct torch_frame *,
              item->thread < key->thread || (item->thread == key->thread && item->start <= key->start))

static name module_around(const struct torch *torch, const struct torch_op *op)
{
    const struct torch_site *site = torch_op_site(torch, op);
    const struct torch_frame *frames = torch->frames.items,
                             key = {.start = op->start, .thread = site->thread};
    for (uint32_t at = (uint32_t)frames_until(frames, torch->frames.count, &key) - 1;
         at != NONE && frames[at].thread == site->thread; at = frames[at].inside)
        if (frames[at].module != NONE && frames[at].end > op->start)
            return frames[at].title;
    return site->modules == NAME_EMPTY ? NAME_NA : site->modules;
}

struct wanted_gradient {
    const struct torch_op *ops;
    int64_t sequence;
};
DEFINE_SEARCH(gradients_before, struct torch_gradient, struct wanted_gradient,
              key.ops[item->forward].sequence < key.sequence)

/* The forward operator of the backward node that `op` works for, or null. */
static const struct torch_op *forward_op(const struct torch *torch, uint32_t op)
{
    enum { MAX_NESTING = 64 };
    const struct torch_op *ops = torch->ops.items;
    for (int depth = 0; op != NONE && depth < MAX_NESTING; op = ops[op].parent, depth++) {
        if (!torch_op_site(torch, &ops[op])->forward_thread || ops[op].sequence < 0)
            continue;
        size_t at = gradients_before(torch->gradients.items, torch->gradients.count,
                                     (struct wanted_gradient){ops, ops[op].sequence});
        const struct torch_op *found =
            at < torch->gradients.count ? &ops[torch->gradients.items[at].forward] : NULL;
        return found && found->sequence == ops[op].sequence ? found : NULL;
    }
    return NULL;
}

name torch_op_module(const struct profile *profile, uint32_t op)
{
    const struct torch *torch = profile->torch;
    name own = module_around(torch, &torch->ops.items[op]);
    const struct torch_op *forward = own == NAME_NA ? forward_op(torch, op) : NULL;
    return forward ? module_around(torch, forward) : own;
}
