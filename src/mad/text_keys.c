// SPDX-License-Identifier: BSD-2-Clause
#include "mad/text_keys.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/digits.h"
#include "base/macros.h"
#include "mad/keys.h"

static bool ends_with(const char *text, size_t size, const char *end)
{
	return size >= strlen(end) && !strncasecmp(text + size - strlen(end), end, strlen(end));
}

bool text_ends_with_key_label(const char *text, size_t size)
{
	static const char *const labels[] = { "m_key", "mkey",	 "sa_key",    "cc_key",
					      "b_key", "vs_key", "ServiceKey" };

	if (ends_with(text, size, "0x"))
		size -= 2;
	while (size && strchr(" .:=<", text[size - 1]))
		size--;
	if (!ends_with(text, size, "key"))
		return false;
	FOREACH(label, labels)
		if (ends_with(text, size, *label))
			return true;
	return false;
}

/* The cache files are read and written as text, and guid2mkey holds an M_Key for each GUID. */
bool format_hides_keys_in_strings(const char *format)
{
	return strstr(format, "value:%s") || strstr(format, "(file:%s)");
}

static size_t count_hex_digits(const char *text, size_t size)
{
	size_t count = 0;

	while (count < size && isxdigit((unsigned char)text[count]))
		count++;
	return count;
}

/* A cached key stands alone. A cached range of LIDs has a second number, and a neighbour a port. */
static bool is_cached_key(const char *text, size_t start, size_t end, size_t size)
{
	const bool alone = end == size || strchr("\n.", text[end]) ||
			   (text[end] == ' ' && (end + 1 == size || text[end + 1] != '0'));

	return alone && (ends_with(text, start, "value:0x") || ends_with(text, start, "value: 0x"));
}

static void mask_digits(const uint32_t secret[4], char *digits, size_t count)
{
	for (size_t at = 0; at < count; at += 16) {
		const unsigned part = (unsigned)MIN(count - at, 16);
		uint64_t key = 0;

		for (const char *digit = digits + at; digit < digits + at + part; digit++)
			key = key << 4 | (uint64_t)hex_value(*digit);
		put_hex(digits + at, mask_key(secret, key) & UINT64_MAX >> (64 - 4 * part), part,
			HEX_LOWER);
	}
}

void mask_text_keys(const uint32_t secret[4], char *text, size_t size)
{
	/* An error that quotes a line of that file: there is no telling which number is the key. */
	const bool all = memmem(text, size, "guid2mkey)", strlen("guid2mkey)"));

	for (char *x = text; (x = memchr(x, 'x', size - (size_t)(x - text))); x++) {
		const size_t start = (size_t)(x + 1 - text);
		const size_t count =
			ends_with(text, start, "0x") ? count_hex_digits(x + 1, size - start) : 0;

		if (count && (all || text_ends_with_key_label(text, start) ||
			      is_cached_key(text, start, start + count, size)))
			mask_digits(secret, x + 1, count);
	}
}
