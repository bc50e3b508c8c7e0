#include "cli/asys/asking.h"
#include "cli/asys/commands.h"

enum { DEVICE, HELP, FLAG_COUNT };

static const struct flag flags[FLAG_COUNT] = {
    [DEVICE] = {"device", "N", .alias = "d", .help = "One device, with its error codes"},
    [HELP] = {"help", .help = "Show this"},
};

int command_health(int argc, char **argv)
{
    const char *given[FLAG_COUNT] = {0};
    int status = read_command(&(struct flag_group){"Options", flags, FLAG_COUNT, given},
                              "usage: asys health [-d N]\n", argc, argv);
    return status != GO_ON ? status
                           : tell_machine(MACHINE_HEALTH, &flags[DEVICE], given[DEVICE], ALL_DEVICES);
}
