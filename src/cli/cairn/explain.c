#include "cli/cairn/commands.h"

int command_explain(int argc, char **argv)
{
    return argc && argv;
}
