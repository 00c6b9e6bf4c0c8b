/* SPDX-License-Identifier: BSD-2-Clause */
/* What the commands that read files share: their options, and opening and closing the files. */
#ifndef CLI_READING_H
#define CLI_READING_H

#include "analysis/filter.h"
#include "cli/command.h"
#include "cli/moment.h"
#include "input/inputs.h"

/* Groups of options. Every command takes --json. */
enum reading_options {
	TAKES_TIMES = 0x01,
	TAKES_MAD_FILTERS = 0x02,
	TAKES_LEVELS = 0x04,
	TAKES_VERBOSE = 0x08,
	TAKES_ALL = 0x10,
	TAKES_FOLLOW = 0x20,
};

#define TIME_HELP                                                                                  \
	"  --since TIME, --until TIME\n"                                                           \
	"                     +1.5s after the start, 07:55:27.5, '2027-01-02 07:55' or "           \
	"@1798876527;\n"                                                                           \
	"                     by the recording host's clock, unless the time has a zone\n"
#define FOLLOW_HELP                                                                                \
	"  --follow           go on as the file grows and rotates, until the recording ends\n"
#define MAD_FILTER_HELP                                                                            \
	"  --class CLASS      smp, sa, perf, cm, another name as it is printed, or a number\n"     \
	"  --attribute NAME   such as PortInfo, or a number\n"                                     \
	"  --node NODE        the peer: a GUID, a LID, or a name, which may have wildcards\n"      \
	"  --outcome OUTCOME  answered, error_status, rejected, timed_out, send_failed, "          \
	"cancelled,\n"                                                                             \
	"                     one_way or unknown\n"                                                \
	"  --tid TID          a transaction ID; its low 32 bits are compared\n"

struct reading {
	bool json;
	bool verbose;
	bool all;
	bool follow;
	struct buffer out; /* is flushed before each wait for a file that is followed */
	struct filter filter;
	struct moment since, until;
	char **paths;
	size_t path_count;
	struct inputs inputs;
};

/* Parses the command line and opens the files. False, after a complaint, if one cannot be read. */
bool reading_start(struct reading *reading, const struct command *command, unsigned takes, int argc,
		   char **argv);

/*
 * A node's name comes after the first requests to it, so this reads the files once just to learn
 * the fabric. A pipe cannot be read twice: there, names are used as they become known.
 */
bool reading_learn_fabric(const struct reading *reading, struct fabric *fabric);

/* Flushes `out`. Complains of gaps in the files and of nodes that the fabric, if given, lacks.
 * Returns the exit status. */
int reading_finish(struct reading *reading, const struct fabric *fabric);

#endif
