/* SPDX-License-Identifier: BSD-2-Clause */
/* Tells text that can never change from text in a buffer, so that its address can stand for it. */
#ifndef CAPTURE_CONSTANT_TEXT_H
#define CAPTURE_CONSTANT_TEXT_H

/* True within the read-only segments of the program and of OpenSM's libraries. */
bool text_is_constant(const char *text);

#endif
