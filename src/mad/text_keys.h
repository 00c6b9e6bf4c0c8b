/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds the keys in the text of OpenSM's log, by the words that stand before them. */
#ifndef MAD_TEXT_KEYS_H
#define MAD_TEXT_KEYS_H

#include <stddef.h>
#include <stdint.h>

/* Whether the `size` bytes of text end with the name of a key, and perhaps a "0x". */
bool text_ends_with_key_label(const char *text, size_t size);

/* Whether a message of this format may show a key in a way that only its whole text reveals. */
bool format_hides_keys_in_strings(const char *format);

/* Rewrites the digits of each key, and keeps the text's length. */
void mask_text_keys(const uint32_t secret[4], char *text, size_t size);

#endif
