// SPDX-License-Identifier: BSD-2-Clause
#include "cost/support.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io.h"

static PRINTF_LIKE(1, 0) char *text_of_list(const char *format, va_list arguments)
{
	char *text;

	if (vasprintf(&text, format, arguments) < 0)
		fail_out_of_memory();
	return text;
}

void die(const char *format, ...)
{
	va_list arguments;

	va_start(arguments);
	char *text = text_of_list(format, arguments);
	va_end(arguments);
	complain("%s", text);
	free(text);
	exit(EXIT_FAILURE);
}

void die_of(const char *subject)
{
	die("%s: %s", subject, strerror(errno));
}

char *text_of(const char *format, ...)
{
	va_list arguments;

	va_start(arguments);
	char *text = text_of_list(format, arguments);
	va_end(arguments);
	return text;
}

bool is_listed(const char *word, size_t size, const char *list)
{
	for (const char *end; (end = strchr(list, ' ')); list = end + 1)
		if ((size_t)(end - list) == size && !memcmp(list, word, size))
			return true;
	return false;
}

const char *path_within(const char *path, const char *folder)
{
	if (!starts_with(path, folder))
		return nullptr;
	path += strlen(folder);
	return *path == '/' ? path + 1 : *path ? nullptr : path;
}

static void words_take(struct words *words, char *word)
{
	if (!words->items)
		words->items = must_allocate(1, sizeof(char *));
	words->items = must_make_room(words->items, words->count + 1, sizeof(char *));
	words->items[words->count++] = word;
}

void words_add(struct words *words, const char *word)
{
	words_take(words, must_copy(word));
}

void words_printf(struct words *words, const char *format, ...)
{
	va_list arguments;

	va_start(arguments);
	words_take(words, text_of_list(format, arguments));
	va_end(arguments);
}

void words_add_all(struct words *words, char *const *more)
{
	while (more && *more)
		words_add(words, *more++);
}

void words_free(struct words *words)
{
	FOREACH_IN(word, words->items, words->count)
		free(*word);
	free(words->items);
	*words = (struct words){};
}

uint64_t words_hash(const struct words *words)
{
	uint64_t hash = 0;

	FOREACH_IN(word, words->items, words->count)
		hash = hash_pair(hash_text(*word), hash);
	return hash;
}

void words_save(const struct words *words, const char *path)
{
	struct buffer all = {};

	FOREACH_IN(word, words->items, words->count)
		buffer_add(&all, *word, strlen(*word) + 1);
	write_file(path, all.data, all.size);
	buffer_free(&all);
}

struct words words_load(const char *path)
{
	struct words words = {};
	struct buffer all = {};

	if (!read_file(path, &all))
		die_of(path);
	for (size_t at = 0; at < all.size; at += strlen(all.data + at) + 1)
		words_add(&words, all.data + at);
	buffer_free(&all);
	return words;
}

struct words list_folder(const char *folder)
{
	struct words paths = {};
	struct dirent **entries;
	const int count = scandir(folder, &entries, nullptr, alphasort);

	for (int i = 0; i < count; i++) {
		if (!is_listed(entries[i]->d_name, strlen(entries[i]->d_name), ". .. "))
			words_printf(&paths, "%s/%s", folder, entries[i]->d_name);
		free(entries[i]);
	}
	if (count >= 0)
		free(entries);
	return paths;
}

bool read_file(const char *path, struct buffer *contents)
{
	const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	const int error = read_all(file, contents, SIZE_MAX);

	if (error == ENOMEM)
		fail_out_of_memory();
	return file >= 0 && !close(file) && !error;
}

void write_file(const char *path, const void *data, size_t size)
{
	FILE *file = fopen(path, "we");

	if (!file || (size && fwrite(data, size, 1, file) != 1) || fclose(file))
		die_of(path);
}

bool copy_file(const char *from, const char *to)
{
	const int source = open(from, O_RDONLY | O_CLOEXEC);
	struct stat status;
	ssize_t size;

	if (source < 0 || fstat(source, &status))
		return false;
	unlink(to);

	const int target = open(to, O_WRONLY | O_CREAT | O_CLOEXEC, status.st_mode & ACCESSPERMS);

	while ((size = target < 0 ? -1 : sendfile(target, source, nullptr, 1024 * MIB)) > 0)
		;
	if (size < 0 || close(target))
		die_of(to);
	close(source);
	return true;
}

void make_folder(const char *path)
{
	if (mkdir(path, S_IRWXU) && errno != EEXIST)
		die_of(path);
}
