#include "views/cluster/timeline.h"

/* A pid ends in ten bits for the lane and the device: see numbered_pid(). */
enum { LANE_BITS = 10, LANES = 1 << LANE_BITS, PROCESSES = 4 };

struct moved_part {
    struct rank_timeline rank;
    const struct part *part;
    uint32_t position;
};

struct mover {
    struct event event; /* First, so that move() finds the rest. */
    struct event *next;
    const struct moved_part *moved;
};

/* Containers on different hosts often have the same pid. */
static uint32_t own_pid(const struct moved_part *moved, uint32_t pid)
{
    uint32_t process = MIN((pid >> LANE_BITS) - moved->rank.catalog->profile->pid, PROCESSES - 1U);
    return ((moved->position + 1) * PROCESSES + process) << LANE_BITS | pid % LANES;
}

static struct cell moved_cell(const struct rank_timeline *rank, struct cell cell)
{
    if (cell.kind == CELL_TIME)
        return cell_time(cell.integer + rank->shift);
    if (cell.kind != CELL_NAME)
        return cell;
    struct text text = cell_string(rank->catalog->profile, &cell);
    return (struct cell){CELL_TEXT, (uint32_t)text.size, .text = text.data};
}

/* Returns the text that the event now points to, or null. */
static char *mark_process(const struct moved_part *moved, struct event *event)
{
    if (event->phase != PHASE_METADATA || event->name.kind != CELL_TEXT || !event->arg_count)
        return NULL;
    struct text what = cell_string(NULL, &event->name);
    struct cell *value = &event->args[0].value;
    char *text = NULL;
    if (text_is(what, "process_sort_index"))
        *value = cell_integer((int64_t)moved->position * LANES + MIN(value->integer, LANES - 1));
    else if (text_is(what, "process_name") && value->kind == CELL_TEXT)
        text = formatted("Rank %u %.*s", moved->rank.rank, (int)value->size, value->text);
    else if (text_is(what, "process_labels") && value->kind == CELL_TEXT && *moved->rank.host)
        text = formatted("%s %.*s", moved->rank.host, (int)value->size, value->text);
    if (text)
        *value = cell_text(text);
    return text;
}

static void move(struct event *event)
{
    const struct mover *mover = (struct mover *)event;
    const struct moved_part *moved = mover->moved;
    struct event *next = mover->next;
    void (*emit)(struct event *) = next->emit;
    memcpy(next, event, offsetof(struct event, args) + event->arg_count * sizeof *event->args);
    next->emit = emit;
    next->pid = own_pid(moved, event->pid);
    next->start += moved->rank.shift;
    /* Ids fill all 64 bits, so each rank's are moved by a step that no two ids are likely to differ by. */
    next->flow += moved->position * 0x9E3779B97F4A7C15ULL;
    next->name = moved_cell(&moved->rank, event->name);
    for (size_t i = 0; i < event->arg_count; i++)
        next->args[i].value = moved_cell(&moved->rank, event->args[i].value);
    char *text = mark_process(moved, next);
    emit(next);
    free(text);
}

static void moved_events(const struct range *range, struct event *event)
{
    const struct moved_part *moved = range->data;
    struct range inner = part_range(moved->rank.catalog, moved->part, range->from, range->to);
    moved->part->events(&inner, &(&(struct mover){{.emit = move}, event, moved})->event);
}

void add_rank_timeline(struct catalog *merged, const struct rank_timeline *rank, uint32_t position)
{
    vec_each (part, &rank->catalog->timeline) {
        struct moved_part moved = {*rank, part, position};
        if (!part->device || (uint32_t)part->device->id == rank->card)
            add_events(merged, moved_events, part->size, NULL,
                       arena_copy(&merged->arena, &moved, sizeof moved));
    }
}
