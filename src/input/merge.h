/* SPDX-License-Identifier: BSD-2-Clause */
/* The observations of all the inputs, in order of time. */
#ifndef INPUT_MERGE_H
#define INPUT_MERGE_H

#include "input/inputs.h"

enum observing {
	OBSERVE_MADS = 0x1,
	OBSERVE_MESSAGES = 0x2,
};

/* Reads the inputs to their end. What comes well after `until` may be skipped. */
void observe_inputs(struct inputs *inputs, unsigned what, int64_t until, observation_sink *sink,
		    void *context);

#endif
