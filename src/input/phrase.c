// SPDX-License-Identifier: BSD-2-Clause
#include "input/phrase.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <errno.h>
#include <strings.h>

#include "base/fail.h"

typedef uint8_t block __attribute__((vector_size(16), aligned(1), may_alias));

struct phrase phrase_of(const char *text, size_t size, struct buffer *room)
{
	char *lower = buffer_room(room, size + sizeof(block));

	if (!lower)
		fail_out_of_memory();
	memset(mempcpy(lower, text, size), 0, sizeof(block));
	for (block *at = (block *)lower; (char *)at < lower + size; at++) {
		const block is_control = (block)(*at < ' '),
			    is_upper = (block)((block)(*at - 'A') < 26);

		*at = (*at & ~is_control) | ((is_control | is_upper) & ' ');
	}
	lower[size] = '\0';
	return (struct phrase){ lower, text };
}

static const char *skip_filler(const char *text)
{
	while (*text == ' ' || *text == '=' || *text == ':' || *text == '\t' || *text == '.')
		text++;
	return text;
}

static bool has_hex_prefix(const char *text)
{
	return text[0] == '0' && (text[1] | 0x20) == 'x';
}

uint64_t hex_at(const char *text)
{
	uint64_t value = 0;

	text = skip_filler(text ?: "");
	for (text += has_hex_prefix(text) ? 2 : 0; hex_value(*text) >= 0; text++)
		value = value << 4 | (unsigned)hex_value(*text);
	return value;
}

uint64_t number_at(const char *text)
{
	uint64_t value = 0;

	text = skip_filler(text ?: "");
	if (has_hex_prefix(text))
		return hex_at(text);
	for (; *text >= '0' && *text <= '9'; text++)
		value = value * 10 + (unsigned)(*text - '0');
	return value;
}

bool find_number(const char *text, const char *label, uint64_t *value)
{
	while ((text = text_after(text, label))) {
		const char *digits = skip_filler(text);

		if (has_hex_prefix(digits) ? hex_value(digits[2]) >= 0 :
					     isdigit((unsigned char)*digits)) {
			*value = number_at(digits);
			return true;
		}
	}
	return false;
}

bool gid_at(const char *text, uint8_t gid[16])
{
	char address[INET6_ADDRSTRLEN] = "";

	text = text ?: "";
	text += text[0] == ':' && text[1] != ':';
	text += strspn(text, " ");
	memcpy(address, text, MIN(strspn(text, "0123456789abcdef:"), sizeof(address) - 1));
	return inet_pton(AF_INET6, address, gid) == 1;
}

size_t route_at(const char *text, uint8_t ports[64])
{
	size_t count = 0;

	for (text = skip_filler(text ?: ""); *text == '[' && count < 64; text += *text == ']') {
		ports[count++] = (uint8_t)hex_at(++text);
		while (hex_value(*text) >= 0)
			text++;
	}
	for (; *text >= '0' && *text <= '9' && count < 64; text++) {
		unsigned port = 0;

		for (; *text >= '0' && *text <= '9'; text++)
			port = port * 10 + (unsigned)(*text - '0');
		ports[count++] = (uint8_t)port;
		if (*text != ',')
			break;
	}
	return count;
}

int error_at(const char *text)
{
	int longest = EIO;
	size_t size = 0;

	for (int error = 1; text && error <= EHWPOISON; error++) {
		const char *words = strerrordesc_np(error);

		if (words && (*words | 0x20) == *text && strlen(words) > size &&
		    !strncasecmp(text, words, strlen(words))) {
			longest = error;
			size = strlen(words);
		}
	}
	return longest;
}
