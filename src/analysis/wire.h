/* SPDX-License-Identifier: BSD-2-Clause */
/* What the silence after a request means in a packet capture, which shows no time-outs. */
#ifndef ANALYSIS_WIRE_H
#define ANALYSIS_WIRE_H

#include "analysis/pending.h"

struct wire {
	int64_t slowest_reply[2]; /* of other classes, and of SMPs */
};

/* Whether it is the same packet again, as a capture on several interfaces has it. */
bool wire_is_copy(const struct pending *pending, const struct observation *seen);

void wire_note_reply(struct wire *wire, const struct transaction *transaction);

/* For a request that has had no reply, in a capture that went on until `until`. */
void wire_judge_silence(const struct wire *wire, struct pending *pending, int64_t until);

#endif
