#include "analysis/torch_groups.h"

#include "base/sort.h"
#include "model/communication.h"

/* What one call of an operator launched. */
struct launched {
    int64_t self, total, communication;
    uint32_t runs;
    uint32_t owner;   /* The operator that is credited with it. */
    uint32_t forward; /* In the backward pass, the operator whose gradient it computes. Else NONE. */
    bool is_backward;
};

struct grouping {
    torch_ranking *groups;
    struct intern titles; /* A title's id is its group's index. */
};

static uint32_t group_named(struct grouping *g, name title)
{
    uint32_t id = intern(&g->titles, &title, sizeof title);
    if (id == g->groups->count)
        vec_push(g->groups, {.title = title, .inside = NAME_NA});
    return id;
}

static void credit(struct torch_group *group, const struct launched *launched)
{
    group->self += (double)launched->self;
    group->backward += launched->is_backward ? (double)launched->self : 0;
    group->communication += (double)launched->communication;
    group->runs += launched->runs;
}

static void add_run(struct torch_groups *groups, struct launched *all, const struct torch *torch,
                    uint32_t call, int64_t duration, bool communicates)
{
    enum torch_join join = torch_call_join(torch, call);
    groups->total += (double)duration;
    groups->joins[join].time += (double)duration;
    groups->joins[join].runs++;
    if (join != TORCH_JOINED)
        return;
    struct launched *launched = &all[torch_call_op(torch, call)];
    launched->self += duration;
    launched->communication += communicates ? duration : 0;
    launched->runs++;
}

static void add_runs(struct torch_groups *groups, struct launched *all, const struct profile *profile)
{
    vec_each (device, &profile->devices) {
        vec_each (task, &device->tasks)
            if (task_work(profile, device, task)->is_listed)
                add_run(groups, all, profile->torch, task_call(device, task), task->end - task->start, false);
        vec_each (op, &device->communication->ops)
            if (has_time(op) && !op->is_fused)
                add_run(groups, all, profile->torch, op->what.call, op->time.end - op->time.start, true);
    }
}

static uint32_t forward_of(const struct torch *torch, int64_t sequence)
{
    size_t low = 0, high = torch->gradients.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        uint32_t forward = torch->gradients.items[middle].forward;
        if (torch->ops.items[forward].sequence == sequence)
            return forward;
        if (torch->ops.items[forward].sequence < sequence)
            low = middle + 1;
        else
            high = middle;
    }
    return NONE;
}

/* torch_npu wraps each launch in a range named after the kernel, such as aclnnMatmul. PyTorch's own operators
 * have a namespace, so a launch is credited to the nearest of its thread that has one. */
static void trace_back(struct launched *all, const struct profile *profile)
{
    const struct torch *torch = profile->torch;
    struct kind {
        bool has_namespace, is_backward;
    } *kinds = zeroed(torch->sites.count + 1, sizeof *kinds);
    vec_each (site, &torch->sites) {
        const char *title = name_string(profile, site->title);
        kinds[site - torch->sites.items] = (struct kind){
            strstr(title, "::"), site->forward_thread || text_starts(text_of(title), "autograd::engine::")};
    }
    for (uint32_t i = 0; i < torch->ops.count; i++) {
        const struct torch_op *op = &torch->ops.items[i];
        const struct torch_site *site = torch_op_site(torch, op);
        all[i].owner = i;
        all[i].forward = NONE;
        if (op->parent != NONE &&
            torch_op_site(torch, &torch->ops.items[op->parent])->thread == site->thread) {
            const struct launched *above = &all[op->parent];
            if (!kinds[op->site].has_namespace && kinds[torch->ops.items[above->owner].site].has_namespace)
                all[i].owner = above->owner;
            all[i].forward = above->forward;
            all[i].is_backward = above->is_backward;
        }
        if (site->forward_thread && op->sequence >= 0)
            all[i].forward = forward_of(torch, op->sequence);
        all[i].is_backward |= kinds[op->site].is_backward;
    }
    free(kinds);
}

static void group_operators_of(torch_ranking *groups, struct launched *all, const struct torch *torch)
{
    for (size_t i = 0; i < torch->ops.count; i++)
        all[all[i].owner].total += all[i].self;
    for (size_t i = torch->ops.count; i-- > 0;)
        if (torch->ops.items[i].parent != NONE)
            all[torch->ops.items[i].parent].total += all[i].total;
    struct grouping g = {.groups = groups};
    VEC(int64_t) busy_until = {0}; /* By group. An operator inside one of its own name counts once. */
    for (size_t i = 0; i < torch->ops.count; i++) {
        const struct torch_op *op = &torch->ops.items[i];
        const struct torch_site *site = torch_op_site(torch, op);
        if (all[i].runs) {
            uint32_t id = group_named(&g, torch_op_site(torch, &torch->ops.items[all[i].owner])->title);
            credit(&groups->items[id], &all[i]);
        }
        if (!all[i].total || (site->is_step && !all[i].runs))
            continue;
        uint32_t id = group_named(&g, site->title);
        while (busy_until.count <= id)
            vec_push(&busy_until, INT64_MIN);
        if (op->start >= busy_until.items[id]) {
            groups->items[id].total += (double)all[i].total;
            busy_until.items[id] = op->end;
        }
    }
    vec_free(&busy_until);
    intern_free(&g.titles);
}

/* A module comes after the one that it is inside. */
static void list_modules(struct grouping *g, const struct torch *torch)
{
    name *around = resize(NULL, torch->frames.count + 1, sizeof *around);
    vec_each (frame, &torch->frames) {
        name outer = frame->parent == NONE ? NAME_NA : around[frame->parent];
        around[frame - torch->frames.items] = frame->module == NONE ? outer : frame->title;
        size_t known = g->groups->count;
        if (frame->module != NONE && group_named(g, frame->title) == known)
            g->groups->items[known].inside = outer;
    }
    free(around);
}

static void group_modules(torch_ranking *groups, const struct launched *all, const struct profile *profile)
{
    struct grouping g = {.groups = groups};
    list_modules(&g, profile->torch);
    for (uint32_t i = 0; i < profile->torch->ops.count; i++) {
        name module =
            all[i].runs ? torch_op_module(profile, all[i].forward == NONE ? i : all[i].forward) : NAME_NA;
        if (module == NAME_NA)
            continue;
        uint32_t id = group_named(&g, module);
        credit(&groups->items[id], &all[i]);
    }
    for (size_t i = groups->count; i-- > 0;) {
        struct torch_group *group = &groups->items[i];
        group->total += group->self;
        if (group->inside != NAME_NA)
            groups->items[intern_find(&g.titles, &group->inside, sizeof(name))].total += group->total;
    }
    intern_free(&g.titles);
}

DEFINE_SORT(sort_groups, struct torch_group, a->self != b->self ? a->self > b->self : a->total > b->total)

struct torch_groups group_by_torch(const struct profile *profile)
{
    struct torch_groups groups = {0};
    if (!profile->torch)
        return groups;
    struct launched *all = zeroed(profile->torch->ops.count + 1, sizeof *all);
    add_runs(&groups, all, profile);
    trace_back(all, profile);
    group_operators_of(&groups.by[BY_TORCH_OPERATOR], all, profile->torch);
    group_modules(&groups.by[BY_MODULE], all, profile);
    free(all);
    for (torch_ranking *ranking = groups.by; ranking < groups.by + TORCH_KEYS; ranking++) {
        sort_groups(ranking->items, ranking->count, NULL);
        while (ranking->count && !vec_last(ranking)->total && !vec_last(ranking)->runs)
            ranking->count--;
    }
    return groups;
}

void torch_groups_free(struct torch_groups *groups)
{
    for (size_t key = 0; key < TORCH_KEYS; key++)
        vec_free(&groups->by[key]);
}
