#include "model/fabric.h"

#include "base/sort.h"
#include "model/loading.h"

static uint64_t instruction_key(uint32_t task, uint16_t instruction)
{
    return (uint64_t)task << 16 | instruction;
}

DEFINE_SORT(sort_notes, struct ccu_note_record,
            instruction_key(a->task, a->instruction) < instruction_key(b->task, b->instruction))
DEFINE_SEARCH(notes_below, struct ccu_note_record, uint64_t,
              instruction_key(item->task, item->instruction) < key)

const struct ccu_note_record *find_ccu_note(const struct profile *profile,
                                            const struct ccu_mission_record *mission)
{
    if (!profile->fabric)
        return NULL;
    bool waits = mission->wait_start;
    const struct ccu_note_record *notes = profile->fabric->notes[waits].items;
    uint64_t key =
        instruction_key(mission->task, waits ? mission->wait_instruction : mission->loop_instruction);
    size_t count = profile->fabric->notes[waits].count, at = notes_below(notes, count, key);
    return at < count && instruction_key(notes[at].task, notes[at].instruction) == key ? &notes[at] : NULL;
}

static const struct sample *last_before(const struct series *channels, uint32_t channel, int64_t time)
{
    size_t low = 0;
    for (size_t high = channels->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const struct sample *sample = series_at(channels, middle);
        if (sample->key != channel ? sample->key < channel : sample->time < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low && series_at(channels, low - 1)->key == channel ? series_at(channels, low - 1) : NULL;
}

const struct sample *slowest_channel(const struct device *device, const struct ccu_note_record *note,
                                     int64_t time)
{
    const struct sample *slowest = NULL;
    for (size_t i = 0; i < CCU_RANKS; i++) {
        const struct sample *sample =
            note->ranks[i] == NONE ? NULL : last_before(&device->fabric->channels, note->channels[i], time);
        if (sample &&
            sample->values[CHANNEL_WORST_COUNTS] > (slowest ? slowest->values[CHANNEL_WORST_COUNTS] : 0))
            slowest = sample;
    }
    return slowest;
}

static void read_host(struct host_loading *host)
{
    static const struct record_kind kinds[] = {
        HOST_KIND("additional.ccu_group_info", struct ccu_note_record, "these CCU loops lack their sizes"),
        HOST_KIND("additional.ccu_wait_signal_info", struct ccu_note_record,
                  "these CCU waits lack their channels"),
    };
    struct profile *profile = host->profile;
    if (!has_serials(profile->chip))
        return;
    profile->fabric = arena_zeroed(&profile->arena, 1, sizeof *profile->fabric);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct reader reader = reader_open(host->side, &kinds[i], host->findings);
        for (const struct ccu_note_record *record; (record = reader_next(&reader));)
            vec_append(&profile->fabric->notes[i], record, 1);
        sort_notes(profile->fabric->notes[i].items, profile->fabric->notes[i].count, NULL);
    }
}

static void read_ports(struct device *device)
{
    static const struct record_kind kind = {"ub.data", sizeof(struct ub_record),
                                            .effect = "ub lacks these samples"};
    uint64_t impossible = 0;
    struct reader reader = reader_open(device->side, &kind, &device->findings);
    for (const struct ub_record *record; (record = reader_next(&reader));) {
        int64_t time = time_since_start(device->side, record->us);
        impossible += time == BAD_TIME;
        if (time == BAD_TIME)
            continue;
        double *rates = series_add(&device->fabric->ports, time, record->port);
        rates[0] = (double)record->received_mb_per_s;
        rates[1] = (double)record->sent_mb_per_s;
    }
    lose_records(device->side, &kind, &device->findings, impossible, "has samples with impossible times");
}

static void read_missions(struct device *device, const char *stream)
{
    struct record_kind kind = {stream, sizeof(struct ccu_mission_record),
                               .effect = "these CCU missions are missing"};
    const struct clock *clock = &device->side->clock;
    uint64_t impossible = 0;
    struct reader reader = reader_open(device->side, &kind, &device->findings);
    for (const struct ccu_mission_record *record; (record = reader_next(&reader));) {
        uint64_t start = record->wait_start ? record->wait_start : record->loop_start;
        if (start && epoch_ns(clock, start) == BAD_TIME)
            impossible++;
        else
            vec_append(&device->fabric->missions, record, 1);
    }
    lose_records(device->side, &kind, &device->findings, impossible, "has records with impossible times");
}

static void read_channels(struct device *device, const char *stream)
{
    struct record_kind kind = {stream, CCU_STATISTICS_SIZE, .effect = "ccu_channel lacks these samples"};
    const struct clock *clock = &device->side->clock;
    uint64_t impossible = 0;
    struct reader reader = reader_open(device->side, &kind, &device->findings);
    for (const char *all; (all = reader_next(&reader));)
        for (uint32_t channel = 0; channel < CCU_CHANNELS; channel++) {
            const struct ccu_channel_record *record = (const void *)(all + ccu_channel_offset(channel));
            int64_t time = epoch_ns(clock, record->time);
            impossible += record->time && time == BAD_TIME;
            if (!record->time || time == BAD_TIME)
                continue;
            double *values = series_add(&device->fabric->channels, time, channel);
            values[CHANNEL_MEAN_NS] = (double)clock_span(clock, record->mean);
            values[CHANNEL_LEAST_NS] = (double)clock_span(clock, record->least);
            values[CHANNEL_MOST_NS] = (double)clock_span(clock, record->most);
            values[CHANNEL_WORST_COUNTS] = record->mean;
        }
    lose_records(device->side, &kind, &device->findings, impossible, "has samples with impossible times");
}

static void read_device(const struct profile *profile, struct device *device)
{
    (void)profile;
    if (!has_serials(device->chip))
        return;
    struct fabric_of_device *fabric = device->fabric = arena_zeroed(&device->arena, 1, sizeof *fabric);
    fabric->ports.width = 2;
    fabric->channels.width = CHANNEL_VALUES;
    read_ports(device);
    read_missions(device, "ccu0.instr");
    read_missions(device, "ccu1.instr");
    read_channels(device, "ccu0.stat");
    read_channels(device, "ccu1.stat");
    series_sort_by_time(&fabric->channels);
    series_sort_by_key(&fabric->channels);
    const struct sample *before = NULL;
    series_each (sample, &fabric->channels) {
        double *worst = &sample->values[CHANNEL_WORST_COUNTS];
        if (before && before->key == sample->key)
            *worst = MAX(*worst, before->values[CHANNEL_WORST_COUNTS]);
        before = sample;
    }
}

static bool has_traffic(const struct profile *profile)
{
    vec_each (device, &profile->devices)
        if (device->fabric &&
            (device->fabric->ports.count || device->fabric->channels.count || device->fabric->missions.count))
            return true;
    return false;
}

static void release(struct profile *profile)
{
    for (size_t i = 0; profile->fabric && i < COUNT_OF(profile->fabric->notes); i++)
        vec_free(&profile->fabric->notes[i]);
    vec_each (device, &profile->devices) {
        if (!device->fabric)
            continue;
        series_free(&device->fabric->ports);
        series_free(&device->fabric->channels);
        vec_free(&device->fabric->missions);
    }
}

const struct subject fabric_subject = {
    .read_host = read_host, .read_device = read_device, .has_records = has_traffic, .release = release};
