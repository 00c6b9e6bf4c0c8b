/* SPDX-License-Identifier: BSD-2-Clause */
/* Rebuilds what a connection's MADs say from RDMA-CM's own events, where there is only a header. */
#ifndef INPUT_KERNEL_CONNECTIONS_H
#define INPUT_KERNEL_CONNECTIONS_H

#include "input/kernel_observer.h"

/* For the event that comes just before a connection request is sent. */
void remember_connecting(struct task_memory *memory, const struct kernel_event *event);

/* For a MAD that is sent or received. `connecting` may be null. */
void complete_connection_mad(struct table *connections, struct kernel_event *event,
			     const struct task_memory *connecting);

/* Makes news of a connection the REJ, or the REQ that timed out. False if it is neither. */
bool recall_connection_mad(struct table *connections, struct kernel_event *event);

#endif
