/* What info, health and analyze share. */
#pragma once

#include "base/findings.h"
#include "cli/flags.h"
#include "fault/machine/machine.h"

enum { GO_ON = -1 };

/* Reads a command that takes only options, of which the last is --help. Returns GO_ON or the exit status. */
int read_command(const struct flag_group *group, const char *usage, int argc, char **argv);

/* Prints them on stderr and frees them. Returns 1 if something is lost or absent, else 0. */
int tell_findings(struct findings *findings);

/* Prints the subject of the device that `flag` names, or else of `otherwise`. Returns the exit status. */
int tell_machine(enum machine_subject subject, const struct flag *flag, const char *given, int otherwise);
