/* SPDX-License-Identifier: BSD-2-Clause */
/* A conclusion about the fabric, with the counts that it rests on. */
#ifndef ANALYSIS_FINDING_H
#define ANALYSIS_FINDING_H

#include "analysis/connection.h"

enum finding_kind {
	FINDING_LOSSY_ELEMENT,
	FINDING_UNREACHABLE_NODE,
	FINDING_SLOW_RESPONDER,
	FINDING_SA_FLOOD,
	FINDING_TRAP_STORM,
	FINDING_KEY_MISMATCH,
	FINDING_SEND_FAILURE,
	FINDING_REPLY_NOT_SENT,
	FINDING_JOIN_FAILURE,
	FINDING_CM_FAILURE,
	FINDING_SWEEP_LOOP,
	FINDING_REGISTRATION_FAILURE,
	FINDING_KIND_COUNT,
};

const char *finding_kind_name(enum finding_kind kind);

/* A node, or the cable at one of its ports. */
struct suspect {
	struct node *node;
	bool is_cable;
	uint8_t port;
};

struct finding_count {
	const char *name;
	double value;
};

/* The first of the connections that a finding is about. */
struct failed_connection {
	struct connection connection;
	const char *reason; /* or null */
	char device[24];    /* or empty */
	uint8_t port;
};

/* Its texts hold names from the fabric as they are: whoever prints them escapes them. */
struct finding {
	enum finding_kind kind;
	double severity; /* higher is worse */
	struct buffer summary;
	struct buffer next_step; /* numbers only from the fabric, so it is safe to paste */
	struct suspect *suspects;
	size_t suspect_count;
	struct finding_count evidence[10];
	size_t evidence_count;
	bool has_connection;
	struct failed_connection failed;
};

struct findings {
	struct finding **list;
	size_t count;
};

struct finding *findings_add(struct findings *findings, enum finding_kind kind, double severity);
void findings_sort(struct findings *findings);
void findings_release(struct findings *findings);

/* Does nothing if it is there already. */
void finding_add_suspect(struct finding *finding, struct suspect suspect);
/* For one that is known to be new. */
void finding_append_suspect(struct finding *finding, struct suspect suspect);
void finding_add_count(struct finding *finding, const char *name, double value);

/* "switch S7", or "the cable from L0 port 26 to S7 port 1". */
void suspect_add_name(const struct suspect *suspect, struct buffer *out);
/* Adds the first few suspects' names to the summary, with `last_joint` before the last. */
void finding_list_suspects(struct finding *finding, const char *last_joint);
/* The suspects' names, joined by "or", with a capital letter. */
void finding_name_suspects(struct finding *finding);

#endif
