#include "cli/cairn/commands.h"
#include "cli/cairn/input.h"
#include "sinks/statistics.h"

#include <strings.h>

enum { SHOW, TOP, JSON, HELP, FLAG_COUNT };

static const struct flag flags[FLAG_COUNT] = {
    [SHOW] = {"show", "SECTION,...",
              .help = "Only these of time, findings, steps, types, names, shapes, torch, communication, "
                      "api\nand memory.",
              .is_list = true},
    [TOP] = {"top", "N|all", .help = "The rows of each ranking. By default a few, and with --json all."},
    [JSON] = {"json", .help = "Print one JSON object. Times are microseconds."},
    [HELP] = {"help", .help = "Print this help.", .alias = "h"},
};

static const struct help help = {
    "usage: cairn stats [OPTION...] CAPTURE|DIR|ARCHIVE|CSV\n\n"
    "Says where the time went and what to change, then ranks steps, operators, API calls and memory\n"
    "peaks. It reads a raw capture, an op_summary.csv or a kernel_details.csv.",
    "  cairn stats ./prof\n"
    "  cairn stats ./prof --step=3-10 --show=shapes --top=30\n"
    "  cairn stats ./prof --step-range=decode --show=steps\n"
    "  cairn stats op_summary.csv --json",
};

static bool read_sections(const char *given, bool wanted[SECTION_COUNT])
{
#define WORD(constant, word) word,
    static const char *const words[] = {SECTIONS(WORD)};
#define LISTED(constant, word) " " word
    for (size_t i = 0; i < SECTION_COUNT; i++)
        wanted[i] = !given;
    for (const char *at = given; at; at = strchr(at, ',') ? strchr(at, ',') + 1 : NULL) {
        at += strspn(at, " ");
        size_t size = strcspn(at, ","), i = 0;
        while (i < SECTION_COUNT && (strlen(words[i]) != size || strncasecmp(at, words[i], size) != 0))
            i++;
        if (i == SECTION_COUNT)
            return refuse("--show has no section '%.*s'. It takes:" SECTIONS(LISTED), (int)size, at);
        wanted[i] = true;
    }
    return true;
}

static void print_title(struct sheet *sheet, const struct command_input *input)
{
    const struct chip *chip = input->profile.chip;
    sheet_heading(sheet, "%s%s%s%s%s", input->capture.title, chip ? ", " : "", chip ? chip->product : "",
                  input->selected ? ", " : "", input->selected ? input->selected : "");
    if (input->capture.simulated)
        sheet_line(sheet, "Simulated device: the times are modelled, not measured.");
    size_t tasks = 0;
    vec_each (device, &input->profile.devices)
        tasks += device->tasks.count;
    if (!tasks)
        sheet_line(sheet, "It holds no device task. cairn doctor says why.");
    sheet_field(sheet, "input", SHOW_TEXT, sheet_string(input->capture.title));
    sheet_field(sheet, "chip", SHOW_TEXT, sheet_string(chip ? chip->product : NULL));
    sheet_field(sheet, "selection", SHOW_TEXT, sheet_string(input->selected));
    sheet_field(sheet, "losses", SHOW_COUNT, sheet_number((double)input->findings.losses.count));
    sheet_member(sheet, "simulated");
    if (sheet->is_json)
        fputs(input->capture.simulated ? "true" : "false", sheet->out);
}

int command_stats(int argc, char **argv)
{
    const char *given[FLAG_COUNT] = {0}, *selecting[INPUT_FLAGS] = {0};
    const struct flag_group groups[] = {{"Options", flags, FLAG_COUNT, given}, input_flags(selecting)};
    int ending = 0;
    char **words = read_command_line(&help, groups, COUNT_OF(groups), argc, argv, &ending);
    if (!words)
        return ending;
    struct statistics statistics = {0};
    bool wants_all = given[TOP] && strcasecmp(given[TOP], "all") == 0;
    uint64_t top = wants_all ? SIZE_MAX : 0;
    if (!read_sections(given[SHOW], statistics.wanted) ||
        (!wants_all && !flag_number(&flags[TOP], given[TOP], 1, UINT32_MAX, &top)))
        return EXIT_USAGE;
    if (words[0] && words[1]) {
        refuse("name one input; cairn diff compares two");
        return EXIT_USAGE;
    }
    struct command_input input;
    int status = input_open(&input, words[0], selecting);
    if (status == 0) {
        statistics.profile = &input.profile;
        statistics.step_range = input.step_range;
        statistics_find(&statistics);
        struct sheet sheet = sheet_open(stdout, given[JSON]);
        print_title(&sheet, &input);
        print_statistics(&(struct statistics_page){&sheet, &statistics, top, given[SHOW], input.origin});
        sheet_close(&sheet);
        statistics_free(&statistics);
    }
    input_close(&input);
    return status;
}
