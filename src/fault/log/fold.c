#include "fault/log/fold.h"

#include "base/sort.h"

/* Reports of one fault are close in time, so only this many of the drafts before it are compared with one. */
enum { NEIGHBOURS = 4096 };

static int standing(const struct fault *fault)
{
    return fault->is_stale ? 2 : fault->class == FAULT_OTHER;
}

DEFINE_SORT(sort_by_time, struct draft, a->order < b->order)
DEFINE_SORT(sort_by_standing, struct draft, standing(&a->fault) < standing(&b->fault))

static bool texts_differ(const char *a, const char *b)
{
    /* One may be cut short. */
    return a && b && strncmp(a, b, MIN(strlen(a), strlen(b))) != 0;
}

static bool may_share_process(const struct fault *a, const struct fault *b)
{
    return !differ(a->pid, b->pid) && !differ(a->rank, b->rank) && !texts_differ(a->host, b->host);
}

static bool shares_process(const struct fault *a, const struct fault *b)
{
    return a->pid == b->pid && may_share_process(a, b) && (a->pid != UNSAID || a->file == b->file);
}

static struct place place_of(const struct fault *fault)
{
    return (struct place){fault->device, fault->chip, fault->die, fault->stream, fault->task, fault->flip};
}

static bool has_same_field(const struct core_error *a, const struct core_error *b, const char *name)
{
    const struct field *one = core_field(a, name), *other = core_field(b, name);
    return one && other && one->values[0] == other->values[0];
}

static bool is_same_fault(const struct draft *one, const struct draft *other)
{
    const int64_t an_hour = 3600 * 1000000LL;
    const struct fault *a = &one->fault, *b = &other->fault;
    if (a->class != b->class || !may_share_process(a, b))
        return false;
    struct place place = place_of(b);
    bool is_same_process = shares_process(a, b);
    if (is_same_process && !(one->is_closed && other->is_closed))
        place.device = UNSAID; /* The framework may number it differently. */
    if (is_elsewhere(a, &place) || texts_differ(a->kernel.name, b->kernel.name))
        return false;
    /* A container's process has the same pid in every run. */
    if (a->time && b->time && llabs(a->microseconds - b->microseconds) > an_hour)
        return false;
    if (a->cores.count && b->cores.count) {
        const struct core_error *first = a->cores.items, *second = b->cores.items;
        bool is_same_record = first->serial != UNSAID && first->serial == second->serial;
        bool is_same_code =
            !memcmp(first->words, second->words,
                    first->has_extend && second->has_extend ? sizeof first->words : sizeof *first->words) &&
            !texts_differ(first->code, second->code);
        return has_same_field(first, second, "pc start")
                   ? is_same_code && (is_same_record || is_same_process)
                   : is_same_record && is_same_process && a->file != b->file;
    }
    if (a->class == FAULT_OTHER)
        return is_same_process && !texts_differ(a->message, b->message);
    /* A status from nobody in particular is taken for an echo. */
    bool is_echo = a->file == b->file &&
                   ((a->pid == UNSAID && !one->is_reported) || (b->pid == UNSAID && !other->is_reported));
    return is_same_process || is_echo || (a->task != UNSAID && b->task != UNSAID);
}

static bool has_core(const struct fault *fault, const struct core_error *core)
{
    vec_each (known, &fault->cores)
        if (known->core == core->core && known->is_vector == core->is_vector)
            return true;
    return false;
}

#define SWAP(a, b) \
    do { \
        __typeof__(a) swapped_ = (a); \
        (a) = (b); \
        (b) = swapped_; \
    } while (0)

#define KEEP_LONGER(into, from) \
    do { \
        if ((from).count > (into).count) \
            SWAP(into, from); \
    } while (0)

static void absorb_tensors(struct faulting_kernel *into, struct faulting_kernel *from)
{
    bool is_described = into->tensors.count && !into->tensors.items->is_argument;
    if (from->tensors.count && !is_described && (!from->tensors.items->is_argument || !into->tensors.count))
        SWAP(into->tensors, from->tensors);
    vec_each (other, &from->tensors)
        if (other->is_unreadable)
            vec_each (tensor, &into->tensors)
                tensor->is_unreadable |= tensor->address == other->address;
}

static void absorb_kernel(struct faulting_kernel *into, struct faulting_kernel *from)
{
    if (from->name && (!into->name || strlen(from->name) > strlen(into->name)))
        into->name = from->name;
    FILL_TEXT(into->binary, from->binary);
    FILL_TEXT(into->node, from->node);
    FILL_TEXT(into->node_type, from->node_type);
    FILL_TEXT(into->magic, from->magic);
    FILL_TEXT(into->tiling_key, from->tiling_key);
    FILL_TEXT(into->dump, from->dump);
    FILL(into->block_dim, from->block_dim);
    FILL(into->args_size, from->args_size);
    KEEP_LONGER(into->tiling, from->tiling);
    KEEP_LONGER(into->before, from->before);
    KEEP_LONGER(into->after, from->after);
    KEEP_LONGER(into->files, from->files);
    absorb_tensors(into, from);
}

static int detail_of(const struct draft *draft)
{
    const struct fault *fault = &draft->fault;
    return fault->cores.count ? 2 + fault->cores.items->has_extend : draft->is_reported;
}

static void absorb(struct draft *draft, struct draft *other)
{
    if (detail_of(other) > detail_of(draft)) {
        SWAP(*draft, *other);
        draft->order = other->order;
    }
    struct fault *into = &draft->fault, *from = &other->fault;
    into->repeats += from->repeats + (other->is_reported || into->class == FAULT_OTHER);
    if (other->is_closed && !draft->is_closed && from->device != UNSAID)
        into->device = from->device;
    draft->is_closed |= other->is_closed;
    struct place place = place_of(from);
    add_place(into, &place);
    add_status(into, from->status, from->ret_code);
    FILL_TEXT(into->time, from->time);
    FILL(into->microseconds, from->microseconds);
    FILL(into->pid, from->pid);
    FILL(into->rank, from->rank);
    FILL(into->logged_offset, from->logged_offset);
    FILL(into->waited_s, from->waited_s);
    FILL_TEXT(into->host, from->host);
    FILL_TEXT(into->error_code, from->error_code);
    FILL_TEXT(into->error_id, from->error_id);
    FILL_TEXT(into->blamed, from->blamed);
    FILL_TEXT(into->assertion, from->assertion);
    FILL_TEXT(into->hardware, from->hardware);
    FILL_TEXT(into->message, from->message);
    into->is_stale |= from->is_stale;
    vec_each (core, &from->cores)
        if (core->serial == into->cores.items->serial && !has_core(into, core)) {
            vec_push(&into->cores, *core);
            *core = (struct core_error){0};
        }
    absorb_kernel(&into->kernel, &from->kernel);
    fault_free(from);
}

static void merge_repeats(drafts *all)
{
    size_t kept = 0;
    vec_each (draft, all) {
        struct draft *same = NULL;
        for (size_t i = kept; !same && i-- > kept - MIN(kept, NEIGHBOURS);)
            if (is_same_fault(&all->items[i], draft))
                same = &all->items[i];
        if (same)
            absorb(same, draft);
        else
            all->items[kept++] = *draft;
    }
    all->count = kept;
}

/* After a fault, every call of the process fails, and those errors say nothing new. Before it, an error that
 * the process outlived is stale: frameworks free their caches and go on when an allocation fails. */
static bool is_worth_listing(const drafts *all, size_t index)
{
    struct draft *draft = &all->items[index];
    struct fault *fault = &draft->fault;
    if (fault->class != FAULT_OTHER && (fault->class != FAULT_OOM || draft->is_reported))
        return true;
    if (fault->class == FAULT_OTHER && !fault->message && fault->status == UNSAID)
        return all->count == 1;
    for (size_t i = index - MIN(index, NEIGHBOURS); i < MIN(all->count, index + NEIGHBOURS); i++) {
        struct fault *other = &all->items[i].fault;
        if (other->class == FAULT_OTHER || other->is_stale || i == index || !shares_process(fault, other))
            continue;
        if (i < index && fault->class == FAULT_OTHER) {
            /* The framework prints its status above the fault, but with a later time. */
            if (draft->is_framework_status)
                add_status(other, fault->status, fault->ret_code);
            return false;
        }
        if (i > index && fault->class == FAULT_OTHER && (draft->is_bare_task || draft->is_framework_status)) {
            add_status(other, fault->status, fault->ret_code);
            return false;
        }
        fault->is_stale |= i > index && (fault->class == FAULT_OTHER || is_core_fault(other));
    }
    return true;
}

static bool has_cause(const struct core_error *core)
{
    return core->words[0] | core->words[1] | core->words[2] || core->numbers.count;
}

/* The other half of a mixed kernel is reported too, under its own serial number, though nothing failed there.
 */
static void drop_idle_half(struct fault *fault)
{
    struct core_error lead = *fault->cores.items;
    vec_each (core, &fault->cores)
        if (!has_cause(&lead) && has_cause(core) && (lead.has_extend || fault->family >= FAMILY_950))
            lead = *core;
    size_t kept = 0;
    vec_each (core, &fault->cores) {
        if (core->is_vector == lead.is_vector || core->serial == lead.serial || has_cause(core) ||
            fault->family < FAMILY_950) {
            fault->cores.items[kept++] = *core;
        } else {
            vec_free(&core->numbers);
            vec_free(&core->fields);
        }
    }
    fault->cores.count = kept;
}

static void settle_class(struct draft *draft)
{
    struct fault *fault = &draft->fault;
    enum fault_class said = class_by_status(fault);
    bool is_vector = said == FAULT_OTHER ? draft->is_vector : said == FAULT_AIVEC;
    if (fault->cores.count) {
        drop_idle_half(fault);
        if (fault->cores.items->core == UNSAID)
            fault->cores.items->is_vector = is_vector;
        is_vector = fault->cores.items->is_vector;
        fault->error_code = fault->cores.items->code;
    }
    fault->class = said == FAULT_TIMEOUT ? said : is_vector ? FAULT_AIVEC : FAULT_AICORE;
}

void fold_drafts(drafts *all, struct faults *faults)
{
    sort_by_time(all->items, all->count, NULL);
    merge_repeats(all);
    /* One that is left out may still add to any other, so none is copied before all are judged. */
    for (size_t i = 0; i < all->count; i++)
        all->items[i].is_listed = is_worth_listing(all, i);
    drafts listed = {0};
    vec_each (draft, all) {
        if (draft->is_listed)
            vec_push(&listed, *draft);
        else
            fault_free(&draft->fault);
    }
    sort_by_standing(listed.items, listed.count, NULL);
    vec_each (draft, &listed) {
        if (is_core_fault(&draft->fault))
            settle_class(draft);
        vec_push(&faults->list, draft->fault);
    }
    vec_free(&listed);
    vec_free(all);
}
