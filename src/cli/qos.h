/* SPDX-License-Identifier: BSD-2-Clause */
/* What the qos commands and `show --policy` share: a policy with its partitions, and port names. */
#ifndef CLI_QOS_H
#define CLI_QOS_H

#include "cli/reading.h"
#include "qos/judge.h"

/* clang-format off */
#define POLICY_HELP \
	"  --policy FILE      OpenSM's qos-policy.conf\n" \
	"  --partitions FILE  its partitions.conf; /dev/null if it has none\n" \
	"  --sm PORT          the port that OpenSM runs on, if the input does not say\n"
#define TOPOLOGY_HELP \
	"  --topology FILE    the output of ibnetdiscover (also -p), opensm-subnet.lst, or a\n" \
	"                     recording of a sweep\n" \
	"  --node-name-map FILE\n" \
	"                     names for GUIDs, as the diagnostic tools take them\n"
#define POLICY_OPTIONS(files) \
	{ "policy", .value = &(files).policy_path }, \
	{ "partitions", .value = &(files).partitions_path }, \
	{ "sm", .value = &(files).sm }
/* clang-format on */

extern const struct command qos_explain_command, qos_replay_command, qos_check_command;

struct qos_files {
	const char *policy_path, *partitions_path, *sm;
	struct policy policy;
	struct partitions partitions;
	bool sm_is_assumed;
};

/* These are false after a complaint. This one readies the judge, which has no model yet. */
bool qos_read_files(struct qos_files *files, struct judge *judge);
/* The same, but a file that is past a limit is refused, since no answer would be right. */
bool qos_read_whole_files(struct qos_files *files, struct judge *judge);
void qos_release(struct qos_files *files, struct judge *judge);

/* For commands that read no requests: the fabric from --topology, and the judge's model. */
bool qos_bind_topology(struct qos_files *files, struct judge *judge, struct reading *reading);

/* For those that do: applies --sm, once the fabric is known. */
bool qos_place_sm(const struct qos_files *files, struct judge *judge, const struct fabric *fabric);

/* By GUID, GID, LID, or name with or without /P and a number. null after a complaint. */
const struct port *qos_find_port(const struct subnet *subnet, const char *option, const char *text);

/* Adds what the answers assume of the SM to the model's problems. */
void qos_note_sm(struct qos_files *files, struct judge *judge);

/* Says what OpenSM makes of files that it refuses. */
void qos_add_consequences(struct buffer *out, const struct qos_files *files,
			  const struct judge *judge);

/* Errors and assumptions, on standard error. False if there is an error. */
bool qos_complain(struct qos_files *files, struct judge *judge);

#endif
