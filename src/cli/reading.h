/* SPDX-License-Identifier: BSD-2-Clause */
/* What the commands that read files share: their options, and opening and closing the files. */
#ifndef CLI_READING_H
#define CLI_READING_H

#include "analysis/filter.h"
#include "analysis/pipeline.h"
#include "cli/command.h"
#include "cli/moment.h"

/* Groups of options. */
enum reading_options {
	TAKES_TIMES = 0x001,
	TAKES_MAD_FILTERS = 0x002,
	TAKES_LEVELS = 0x004,
	TAKES_VERBOSE = 0x008,
	TAKES_ALL = 0x010,
	TAKES_FOLLOW = 0x020,
	TAKES_JSON = 0x040,
	TAKES_FABRIC = 0x080,
	TAKES_KEYS = 0x100,
	TAKES_OUTPUT = 0x200,
	TAKES_NO_FILE = 0x400, /* the command itself checks how many were named */
	TAKES_FORCE = 0x800,
	TAKES_LIVE = 0x1000,
};

/* clang-format off */
#define TIME_HELP \
	"  --since TIME, --until TIME\n" \
	"                     +1.5s after the start, 07:55:27.5, '2027-01-02 07:55' or @1798876527;\n" \
	"                     by the recording host's clock, unless the time has a zone\n"
#define FOLLOW_HELP \
	"  --follow           go on as a recording grows and rotates, until it ends\n"
#define KEYS_HELP \
	"  --keep-keys        do not mask the keys in captures and logs\n"
#define FABRIC_HELP \
	"  --topology FILE    the output of ibnetdiscover (also -p), or opensm-subnet.lst\n" \
	"  --node-name-map FILE\n" \
	"                     names for GUIDs, as the diagnostic tools take them\n" \
	"  --origin NODE      where directed routes start, if the input does not say\n"
#define MAD_FILTER_HELP \
	"  --class CLASS      smp, sa, perf, cm, another name as it is printed, or a number\n" \
	"  --attribute NAME   such as PortInfo, or a number\n" \
	"  --node NODE        the peer: a GUID, a LID, or a name, which may have wildcards\n" \
	"  --outcome OUTCOME  answered, error_status, rejected, timed_out, send_failed, cancelled,\n" \
	"                     one_way or unknown\n" \
	"  --tid TID          a transaction ID; its low 32 bits are compared\n"
/* clang-format on */

struct reading {
	bool json;
	bool verbose;
	bool all;
	bool follow;
	bool keep_keys;
	bool force;
	bool kernel;
	int pid;
	const char *format, *output, *window;
	struct filter_list topologies, name_maps;
	struct filter_value origin;
	struct buffer out; /* is flushed before each wait for a file that is followed */
	struct filter filter;
	struct moment since, until;
	char **paths;
	size_t path_count;
	struct inputs inputs;
	struct fabric fabric;
};

/* An option of one command alone. It has either a value or a flag to set. */
struct own_option {
	const char *name;
	const char **value;
	bool *flag;
};

/* Ends the program at wrong usage. `own` ends with a null name, or is null. */
void reading_parse(struct reading *reading, const struct command *command, unsigned takes,
		   const struct own_option *own, int argc, char **argv);

/* Topologies and names. False after a complaint. reading_open() does it too. */
bool reading_load_fabric(struct reading *reading);

/* Opens the files and sets their clocks alike. False, after a complaint, if one cannot be read. */
bool reading_open(struct reading *reading);

/* After opening: leaves out what comes before --since, where that changes no name. */
void reading_skip_early_chunks(struct reading *reading);

/*
 * A node's name comes after the first requests to it, so this reads the files once just to learn
 * the fabric. A pipe cannot be read twice: there, names are used as they become known.
 */
bool reading_learn_fabric(struct reading *reading);

/* A file for a result, which replaces another only by force. -1 after a complaint. */
int reading_create(const struct reading *reading, const char *path);

/*
 * Learns the fabric, and then runs. Most of a long file teaches nothing, so the learning stops once
 * the nodes have settled, and is done in full only if another turns up. False after a complaint.
 */
bool reading_run_with_names(struct reading *reading, struct pipeline pipeline);

/* With the reading's own fabric, files and end. */
void reading_run(struct reading *reading, struct pipeline pipeline);

/* Flushes `out`, and complains of gaps in the files and of nodes that they lack. The exit status.
 */
int reading_finish(struct reading *reading);

#endif
