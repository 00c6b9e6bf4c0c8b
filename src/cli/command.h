/* SPDX-License-Identifier: BSD-2-Clause */
/* The subcommands of madtrace, and the values that several of them take. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include <stdint.h>

#include "base/command.h"

extern const struct command record_command, report_command, show_command, log_command,
	export_command, top_command, serve_command, qos_command, info_command, ctl_command;

/* Decimal, or hex after 0x. False if it is neither. */
bool command_number(const char *text, uint64_t *value);

/* A process's ID, or the end of the program. */
int command_pid(const struct command *command, const char *text);

/* Adds an option's patterns to a list of `room` bytes, or ends the program. */
void command_add_patterns(const struct command *command, char *list, size_t room,
			  const char *patterns, bool on);

#endif
