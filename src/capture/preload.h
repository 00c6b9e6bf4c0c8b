/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The preload is in every process below a recorded command, shells included. Only those that come
 * to use libibumad or libopensm call this, and get sites and a control thread.
 */
#ifndef CAPTURE_PRELOAD_H
#define CAPTURE_PRELOAD_H

void preload_start(void);

#endif
