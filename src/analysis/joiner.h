/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Joins what several files show of one exchange. The view that knows most stands for it, and the
 * others are handed on as its echoes.
 */
#ifndef ANALYSIS_JOINER_H
#define ANALYSIS_JOINER_H

#include "analysis/engine.h"

struct joiner {
	transaction_sink *sink;
	void *context;
	struct pending_set held;
};

void joiner_start(struct joiner *joiner, transaction_sink *sink, void *context);
/* A transaction_sink, whose context is the joiner. */
void joiner_take(void *context, const struct transaction *transaction);
/* Hands on all that it holds. */
void joiner_flush(struct joiner *joiner);
void joiner_release(struct joiner *joiner);

#endif
