/* SPDX-License-Identifier: BSD-2-Clause */
/* Strings, lists and whole files. What cannot be done ends the program. */
#ifndef COST_SUPPORT_H
#define COST_SUPPORT_H

#include "base/buffer.h"
#include "base/fail.h"
#include "base/hash.h"

/* Adds a zeroed element to an array that only this macro has grown, and points to it. */
#define APPEND(array, count)                                                                       \
	((array) = must_make_room(array, count, sizeof(typeof(*(array)))), &(array)[(count)++])
#define FOREACH_IN(item, array, count)                                                             \
	for (typeof(*(array)) *item = (array); item && item < (array) + (count); item++)

/* It owns its words, and ends with null as exec() wants. */
struct words {
	char **items;
	size_t count;
};

[[noreturn]] void die(const char *format, ...) PRINTF_LIKE(1, 2);
/* Says what errno says. */
[[noreturn]] void die_of(const char *subject);
/* The caller frees it. */
[[gnu::returns_nonnull]] char *text_of(const char *format, ...) PRINTF_LIKE(1, 2);

static inline bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

/* `list` is words with a space after each. */
bool is_listed(const char *word, size_t size, const char *list);
/* What follows the folder's name in the path: "" for the folder itself, null for a path outside. */
const char *path_within(const char *path, const char *folder);
void words_add(struct words *words, const char *word);
void words_printf(struct words *words, const char *format, ...) PRINTF_LIKE(2, 3);
/* Up to a null. */
void words_add_all(struct words *words, char *const *more);
#define WORDS_ADD(words, ...) words_add_all(words, (char *const[]){ __VA_ARGS__, nullptr })
void words_free(struct words *words);
uint64_t words_hash(const struct words *words);
void words_save(const struct words *words, const char *path);
struct words words_load(const char *path);
/* The paths of what a folder holds, sorted. */
struct words list_folder(const char *folder);

/* Replaces what the buffer holds, and puts a NUL after it. False if the file cannot be opened. */
bool read_file(const char *path, struct buffer *contents);
void write_file(const char *path, const void *data, size_t size);
/* With its mode, as a new file. False if `from` cannot be opened. */
bool copy_file(const char *from, const char *to);
void make_folder(const char *path);

#endif
