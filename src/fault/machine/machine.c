/* The tables of asys info and asys health, with the vendor's labels. */
#include "fault/machine/machine.h"

#include "base/number.h"
#include "fault/machine/cards.h"
#include "fault/machine/host.h"

#include <errno.h>
#include <inttypes.h>

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define each_asked(card, cards) \
    for (const struct card *card = (cards)->list; card < (cards)->list + (cards)->count; card++) \
        if ((card)->is_asked)
/* NOLINTEND(bugprone-macro-parentheses) */

static const char *health_name(int64_t health)
{
    static const char *const names[] = {"Healthy", "Warning", "Alarm", "Critical"};
    return health == UNSAID ? "Unknown" : names[health];
}

static void add_group_head(struct sheet *sheet, const struct cards *cards, const char *title)
{
    sheet_add(sheet, arena_text(&sheet->arena, "Group of %d Device", cards->count), "%s", title);
    sheet_end_head(sheet);
}

static const char *device_label(struct sheet *sheet, const struct card *card)
{
    return arena_text(&sheet->arena, "Device ID: %d", card->id);
}

static void add_trouble(struct sheet *sheet, const struct cards *cards)
{
    if (!cards->count)
        sheet_add(sheet, "Not available", "%s", cards->trouble);
}

static void add_silence(struct sheet *sheet, const struct card *card)
{
    if (!card->is_finished)
        sheet_add(sheet, "Not available", "the rest: the driver crashed or gave no answer");
}

/* As "160 (20 * 8)". A device that does not say is taken to be like the one that does. */
static void add_total(struct sheet *sheet, const char *name, const struct cards *cards, enum reading reading)
{
    each_asked (card, cards) {
        int64_t each = card->readings[reading];
        if (each != UNSAID) {
            sheet_add(sheet, name, "%" PRId64 " (%" PRId64 " * %d)", each * cards->count, each, cards->count);
            return;
        }
    }
}

static void print_hardware(FILE *out, const struct cards *cards)
{
    struct sheet sheet = {0};
    add_group_head(&sheet, cards, "INFORMATION");
    add_host_hardware(&sheet);
    sheet.section = "Device Info";
    sheet_add(&sheet, "NPU Count", "%d", cards->count);
    add_trouble(&sheet, cards);
    each_asked (card, cards) {
        if (card->chip[0]) {
            sheet_add(&sheet, "Chip Info", "%s", card->chip);
            break;
        }
    }
    add_total(&sheet, "Control CPU Count", cards, READ_CONTROL_CPUS);
    add_total(&sheet, "AI CPU Count", cards, READ_AI_CPUS);
    add_total(&sheet, "AI Core Count", cards, READ_CORES);
    add_total(&sheet, "AI Vector Count", cards, READ_VECTOR_CORES);
    add_pcie_devices(&sheet);
    sheet_print(&sheet, out);
}

static void print_software(FILE *out, const struct cards *cards, bool is_for_bundle)
{
    struct sheet sheet = {0};
    add_group_head(&sheet, cards, "INFORMATION");
    add_versions(&sheet);
    if (is_for_bundle) {
        add_dependencies(&sheet);
        add_environment(&sheet);
    }
    sheet_print(&sheet, out);
}

static const struct status_row {
    const char *name;
    enum reading reading;
    enum { AS_READ, AS_TENTHS, AS_WHOLE_MIB, AS_MIB, AS_HEALTH } form;
    const char *opens; /* A section. */
} status_rows[] = {
    {"Power (W)", READ_DECIWATTS, AS_TENTHS, NULL},
    {"Temperature (C)", READ_CELSIUS, AS_READ, NULL},
    {"health", READ_HEALTH, AS_HEALTH, NULL},
    {"AI CPU Count", READ_AI_CPUS, AS_READ, "CPU Information"},
    {"AI CPU Usage (%)", READ_AI_CPU_LOAD, AS_READ, NULL},
    {"Control CPU Count", READ_CONTROL_CPUS, AS_READ, NULL},
    {"Control CPU Usage (%)", READ_CONTROL_CPU_LOAD, AS_READ, NULL},
    {"Control CPU Frequency (MHZ)", READ_CONTROL_CPU_MHZ, AS_READ, NULL},
    {"Control CPU Voltage (MV)", READ_CONTROL_CPU_MV, AS_READ, NULL},
    {"AI Core Count", READ_CORES, AS_READ, "AI Core Information"},
    {"AI Core Usage (%)", READ_CORE_LOAD, AS_READ, NULL},
    {"AI Core Frequency (MHZ)", READ_CORE_MHZ, AS_READ, NULL},
    {"AI Core Voltage (MV)", READ_CORE_MV, AS_READ, NULL},
    {"Bus Voltage (MV)", READ_BUS_MV, AS_READ, "Bus Information"},
    {"Ring Frequency (MHZ)", READ_RING_MHZ, AS_READ, NULL},
    {"CPU Frequency (MHZ)", READ_CPU_MHZ, AS_READ, NULL},
    {"Mata Frequency (MHZ)", READ_MATA_MHZ, AS_READ, NULL},
    {"L2buffer Frequency (MHZ)", READ_L2_MHZ, AS_READ, NULL},
    {"DDR Total (MB)", READ_DDR_KIB, AS_WHOLE_MIB, "Memory Information"},
    {"DDR Used (MB)", READ_DDR_USED_KIB, AS_MIB, NULL},
    {"DDR Bandwidth Usage (%)", READ_DDR_LOAD, AS_READ, NULL},
    {"DDR Frequency (MHZ)", READ_DDR_MHZ, AS_READ, NULL},
    {"HBM Total (MB)", READ_HBM_KIB, AS_WHOLE_MIB, NULL},
    {"HBM Used (MB)", READ_HBM_USED_KIB, AS_MIB, NULL},
    {"HBM Bandwidth Usage (%)", READ_HBM_LOAD, AS_READ, NULL},
    {"HBM Frequency (MHZ)", READ_HBM_MHZ, AS_READ, NULL},
    {"HBM Voltage (MV)", READ_HBM_MV, AS_READ, NULL},
};

static void add_reading(struct sheet *sheet, const struct status_row *row, int64_t value)
{
    char text[NUMBER_ROOM + 1];
    if (row->form == AS_HEALTH) {
        sheet_add(sheet, row->name, "%s", health_name(value));
    } else if (value != UNSAID) {
        char *end = row->form == AS_TENTHS ? put_rounded(text, (double)value / 10, 1)
                    : row->form == AS_MIB
                        ? put_rounded(text, (double)value / 1024, 2)
                        : put_signed(text, row->form == AS_WHOLE_MIB ? value / 1024 : value);
        sheet_add(sheet, row->name, "%.*s", (int)(end - text), text);
    }
}

/* A driver may give a clock or a load of memory that the device lacks. */
static bool is_of_absent_memory(const struct card *card, enum reading reading)
{
    return reading >= READ_DDR_KIB &&
           card->readings[reading >= READ_HBM_KIB ? READ_HBM_KIB : READ_DDR_KIB] == UNSAID;
}

static void print_status(FILE *out, const struct card *card)
{
    struct sheet sheet = {0};
    sheet_add(&sheet, device_label(&sheet, card), "INFORMATION");
    sheet_end_head(&sheet);
    sheet_add(&sheet, "Chip Name", "%s", card->chip[0] ? card->chip : "Unknown");
    for (const struct status_row *row = status_rows; row < status_rows + COUNT_OF(status_rows); row++) {
        sheet.section = row->opens ? row->opens : sheet.section;
        if (!is_of_absent_memory(card, row->reading))
            add_reading(&sheet, row, card->readings[row->reading]);
    }
    sheet.section = NULL;
    add_silence(&sheet, card);
    sheet_print(&sheet, out);
}

static void print_alarms(FILE *out, const struct card *card)
{
    struct sheet sheet = {.is_ruled = true};
    sheet_add(&sheet, device_label(&sheet, card), "Overall Health: %s",
              health_name(card->readings[READ_HEALTH]));
    if (card->alarm_count < 0)
        sheet_add(&sheet, "", "ErrorCode Num: Unknown");
    else
        sheet_add(&sheet, "", "ErrorCode Num: %d", card->alarm_count);
    sheet_end_head(&sheet);
    for (int i = 0; i < card->alarm_count; i++) {
        const struct alarm *alarm = &card->alarms[i];
        sheet_add(&sheet, arena_text(&sheet.arena, "0x%x", alarm->code), "%s",
                  alarm->text[0] ? alarm->text : "NA");
    }
    sheet_print(&sheet, out);
}

/* As the vendor has it, one device of unknown health makes the group's unknown. */
static void print_group_health(FILE *out, const struct cards *cards)
{
    int64_t worst = HEALTH_GOOD;
    each_asked (card, cards) {
        int64_t health = card->readings[READ_HEALTH];
        worst = worst == UNSAID || health == UNSAID ? UNSAID : MAX(worst, health);
    }
    struct sheet sheet = {.is_ruled = true};
    add_group_head(&sheet, cards, arena_text(&sheet.arena, "Overall Health: %s", health_name(worst)));
    each_asked (card, cards) {
        sheet_add(&sheet, device_label(&sheet, card), "%s", health_name(card->readings[READ_HEALTH]));
    }
    sheet_print(&sheet, out);
}

static void print_each(FILE *out, const struct cards *cards, void (*print)(FILE *, const struct card *))
{
    each_asked (card, cards) {
        print(out, card);
    }
}

static void report_silence(const struct cards *cards, bool wants_health, struct findings *findings)
{
    if (!cards->count)
        add_absence(findings, "the devices' state", cards->trouble);
    each_asked (card, cards) {
        char *reason = NULL;
        if (!card->is_finished)
            reason = formatted("the driver crashed, or gave no answer within %d s", DRIVER_PATIENCE_S);
        else if (wants_health && (card->readings[READ_HEALTH] == UNSAID || card->alarm_count < 0))
            reason = formatted("the driver does not give its health (result %d) or error codes (result %d)",
                               card->health_result, card->alarm_result);
        if (reason)
            add_absence(findings, arena_text(&findings->arena, "the state of device %d", card->id), reason);
        free(reason);
    }
}

static void report_wrong_device(const struct cards *cards, int device, struct findings *findings)
{
    const char *reason = "there is no such device; the driver lists";
    for (int i = 0; i < cards->count; i++) {
        if (cards->list[i].id == device)
            return;
        reason = arena_text(&findings->arena, "%s%s %d", reason, i ? "," : "", cards->list[i].id);
    }
    add_absence(findings, arena_text(&findings->arena, "the state of device %d", device), reason);
}

void machine_print(FILE *out, enum machine_subject subject, int device, struct findings *findings)
{
    if (subject == MACHINE_HARDWARE || subject == MACHINE_SOFTWARE)
        device = subject == MACHINE_HARDWARE ? ALL_DEVICES : NO_DEVICE;
    struct cards *cards = cards_read(device);
    if (subject == MACHINE_HARDWARE)
        print_hardware(out, cards);
    else if (subject == MACHINE_SOFTWARE)
        print_software(out, cards, false);
    else if (subject == MACHINE_HEALTH && device == ALL_DEVICES && cards->count)
        print_group_health(out, cards);
    else
        print_each(out, cards, subject == MACHINE_HEALTH ? print_alarms : print_status);
    if (subject != MACHINE_SOFTWARE)
        report_silence(cards, subject == MACHINE_HEALTH, findings);
    if (device >= 0 && cards->count)
        report_wrong_device(cards, device, findings);
    cards_free(cards);
}

static int write_subject(const char *path, enum machine_subject subject, const struct cards *cards)
{
    FILE *out = fopen(path, "we");
    if (!out)
        return -errno;
    if (subject == MACHINE_HARDWARE)
        print_hardware(out, cards);
    else if (subject == MACHINE_SOFTWARE)
        print_software(out, cards, true);
    else if (!cards->count)
        fprintf(out, "Not available: %s\n", cards->trouble);
    else
        print_each(out, cards, subject == MACHINE_HEALTH ? print_alarms : print_status);
    bool has_failed = ferror(out);
    return fclose(out) != 0 ? -errno : has_failed ? -EIO : 0;
}

int machine_write(const char *directory, struct findings *findings)
{
    static const char *const names[] = {[MACHINE_HARDWARE] = "hardware_info.txt",
                                        [MACHINE_SOFTWARE] = "software_info.txt",
                                        [MACHINE_STATUS] = "status_info.txt",
                                        [MACHINE_HEALTH] = "health_result.txt"};
    struct cards *cards = cards_read(ALL_DEVICES);
    report_silence(cards, true, findings);
    int error = 0;
    for (size_t subject = 0; subject < COUNT_OF(names) && !error; subject++) {
        char *path = formatted("%s/%s", directory, names[subject]);
        error = write_subject(path, subject, cards);
        free(path);
    }
    cards_free(cards);
    return error;
}
