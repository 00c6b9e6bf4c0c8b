/* SPDX-License-Identifier: BSD-2-Clause */
/* Turns the events of the libibumad interposer into observations. */
#ifndef INPUT_UMAD_RECORDS_H
#define INPUT_UMAD_RECORDS_H

#include "input/inputs.h"
#include "input/observation.h"

/* Reads the inputs to their end. What comes well after `until` is skipped. */
void observe_inputs(struct inputs *inputs, int64_t until, observation_sink *sink, void *context);

#endif
