/* SPDX-License-Identifier: BSD-2-Clause */
/* What any of the kernel's steps may do to its transaction. */
#ifndef ANALYSIS_LIFE_KEEPING_H
#define ANALYSIS_LIFE_KEEPING_H

#include "analysis/kernel_match.h"

/* For word of a loss, a late reply or a late completion. */
constexpr int64_t LINGER_NS = 2 * NS_PER_S;

void life_add_step(struct pending *pending, enum step_kind kind, enum step_subject subject,
		   uint32_t number, int64_t steady);

void life_set_deadline(struct pending *pending, int64_t now);

void life_note(struct pending *pending, const struct observation *seen, enum step_subject subject);

/* Each layer shows the same MAD, and some show more of it. */
void life_keep_mad(struct pending_set *set, struct pending *pending, const struct observation *seen,
		   bool is_reply);

void life_learn_addresses(struct transaction *transaction, const struct observation *seen);

void life_learn_tid(struct pending *pending, const struct observation *seen);

void life_learn_program(struct pending *pending, const struct observation *seen);

struct pending *life_begin(struct pending_set *set, const struct observation *seen, bool incoming,
			   bool is_reply);

/* For a step that the input has no beginning of. */
struct pending *life_begin_late(struct pending_set *set, const struct observation *seen,
				bool incoming, bool is_reply);

/* It stands unless the kernel shows that it dropped the reply. */
void life_take_reply(struct pending_set *set, struct pending *pending,
		     const struct observation *seen, bool is_timed);

/* A send that no reply ended. */
void life_give_send_up(struct pending *pending, int64_t now);

void life_time_out(struct pending *pending, int64_t now);

bool life_is_in_flight(const struct pending *pending, int64_t now);

#endif
