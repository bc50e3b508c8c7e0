#include "base/memory.h"
#include "cli/cairn/commands.h"
#include "cli/commands.h"

int main(int argc, char **argv)
{
    static const struct command commands[] = {COMMANDS(COMMAND_ROW)};
    return run_command("cairn", commands, COUNT_OF(commands), argc, argv);
}
