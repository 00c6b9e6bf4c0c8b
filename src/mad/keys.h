/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Masks keys with a block cipher under a secret that is thrown away with the recorder. Zero stays
 * zero, equal keys stay equal, different keys stay different, and a known key betrays no other.
 */
#ifndef MAD_KEYS_H
#define MAD_KEYS_H

#include <stddef.h>
#include <stdint.h>

uint64_t mask_key(const uint32_t secret[4], uint64_t key);

/* A key in wire order, of any size. */
void mask_key_bytes(const uint32_t secret[4], uint8_t *key, size_t size);

/* Every key in a MAD, or in a reassembled table. */
void mask_mad_keys(const uint32_t secret[4], uint8_t *mad, size_t size);

#endif
