#include "cli/asys/asking.h"
#include "cli/asys/commands.h"

enum { SUBJECT, DEVICE, HELP, FLAG_COUNT };

static const struct flag flags[FLAG_COUNT] = {
    [SUBJECT] = {"run_mode", "hardware|software|status", .is_choice = true, .alias = "r",
                 .help = "The host's and the devices' parts, the installed versions,\n"
                         "or a device's sensors, load and memory"},
    [DEVICE] = {"device", "N", .alias = "d", .help = "The device for status (the first)"},
    [HELP] = {"help", .help = "Show this"},
};

int command_info(int argc, char **argv)
{
    const char *given[FLAG_COUNT] = {0};
    int status = read_command(&(struct flag_group){"Options", flags, FLAG_COUNT, given},
                              "usage: asys info -r hardware|software|status [-d N]\n", argc, argv);
    if (status != GO_ON)
        return status;
    if (!given[SUBJECT]) {
        refuse("say what to show: -r hardware, -r software or -r status");
        return EXIT_USAGE;
    }
    enum machine_subject subject = flag_is(given[SUBJECT], "hardware")   ? MACHINE_HARDWARE
                                   : flag_is(given[SUBJECT], "software") ? MACHINE_SOFTWARE
                                                                         : MACHINE_STATUS;
    return tell_machine(subject, &flags[DEVICE], given[DEVICE], FIRST_DEVICE);
}
