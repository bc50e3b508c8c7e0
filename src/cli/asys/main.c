#include "base/memory.h"
#include "cli/asys/commands.h"
#include "cli/commands.h"

int main(int argc, char **argv)
{
    static const struct command commands[] = {COMMANDS(COMMAND_ROW)};
    return run_command("asys", commands, COUNT_OF(commands), argc, argv);
}
