// SPDX-License-Identifier: BSD-2-Clause
#include "cost/compile_line.h"

#include <ctype.h>
#include <stdlib.h>

#define FLAGS_WITH_VALUE                                                                           \
	"-I -D -U -A -B -include -imacros -isystem -iquote -idirafter -iprefix -iwithprefix "      \
	"-iwithprefixbefore -isysroot -imultilib -include-pch --include --sysroot --param "        \
	"-Xpreprocessor -Xassembler -Xclang -mllvm -target -aux-info -dumpbase -dumpbase-ext "     \
	"-dumpdir -specs -wrapper -resource-dir --config "
#define DEPENDENCY_WITH_VALUE "-MF -MT -MQ -MJ "
#define LINKER_WITH_VALUE "-l -L -T -u -z -e -Xlinker -rpath "
#define LINKER_FLAGS "-shared -static -static-pie -rdynamic -pie -no-pie -s -r "
#define MAKES_NO_CODE "-E -M -MM -fsyntax-only -### - -emit-llvm --analyze "

enum {
	RESPONSE_DEPTH_MAX = 16
};

static bool is(const char *word, const char *list)
{
	return is_listed(word, strlen(word), list);
}

static void add_expanded(struct words *words, const char *word, int depth);

static void add_response(struct words *words, const char *at, int depth)
{
	struct buffer word = {};

	while (*(at += strspn(at, " \t\r\n\f\v"))) {
		word.size = 0;
		for (char quote = 0; *at && (quote || !isspace((uint8_t)*at)); at++) {
			if (*at == '\\' && at[1])
				buffer_add_char(&word, *++at);
			else if (quote ? *at == quote : *at == '"' || *at == '\'')
				quote = quote ? 0 : *at;
			else
				buffer_add_char(&word, *at);
		}
		add_expanded(words, buffer_text(&word), depth + 1);
	}
	buffer_free(&word);
}

static void add_expanded(struct words *words, const char *word, int depth)
{
	struct buffer response = {};

	if (*word == '@' && depth < RESPONSE_DEPTH_MAX && read_file(word + 1, &response))
		add_response(words, response.data, depth);
	else
		words_add(words, word);
	buffer_free(&response);
}

bool is_source_name(const char *path)
{
	const char *dot = strrchr(path, '.');

	return dot && is(dot, ".c .cc .cp .cxx .cpp .CPP .c++ .C ");
}

static enum role role_of(const char *word, const char *language)
{
	if (*word != '-')
		return (language ? is(language, "c c++ ") : is_source_name(word)) ? ROLE_SOURCE :
										    ROLE_INPUT;
	if (starts_with(word, "-M") || starts_with(word, "-Wp,-M"))
		return ROLE_DEPENDENCY;
	if (is(word, LINKER_WITH_VALUE LINKER_FLAGS) || starts_with(word, "-l") ||
	    starts_with(word, "-L") || starts_with(word, "-Wl,") || starts_with(word, "-fuse-ld="))
		return ROLE_LINKER;
	return ROLE_FLAG;
}

/* Of -oFILE or -o FILE. */
static const char *take_value(char ***word)
{
	return (**word)[2] || !(*word)[1] ? **word + 2 : *++*word;
}

struct compile_line compile_line_parse(char *const *argv)
{
	struct compile_line line = {};
	const char *language = nullptr;

	while (*argv)
		add_expanded(&line.words, *argv++, 0);
	for (char **word = line.words.items; word && *word; word++) {
		const enum role role = role_of(*word, language);

		if (is(*word, MAKES_NO_CODE)) {
			line.stage = STAGE_OTHER;
		} else if (is(*word, "-c -S ")) {
			line.stage =
				MAX(line.stage, is(*word, "-c ") ? STAGE_OBJECT : STAGE_ASSEMBLY);
		} else if (starts_with(*word, "-o")) {
			line.output = take_value(&word);
		} else if (starts_with(*word, "-x")) {
			language = take_value(&word);
			language = strcmp(language, "none") != 0 ? language : nullptr;
		} else {
			*APPEND(line.arguments, line.count) = (struct argument){
				*word, role, role & (ROLE_SOURCE | ROLE_INPUT) ? language : nullptr
			};
			if (word[1] &&
			    is(*word, FLAGS_WITH_VALUE DEPENDENCY_WITH_VALUE LINKER_WITH_VALUE))
				*APPEND(line.arguments, line.count) =
					(struct argument){ .text = *++word, .role = role };
		}
	}
	return line;
}

void compile_line_free(struct compile_line *line)
{
	words_free(&line->words);
	free(line->arguments);
}

bool compile_line_has(const struct compile_line *line, const char *start)
{
	FOREACH_IN(argument, line->arguments, line->count)
		if (starts_with(argument->text, start))
			return true;
	return false;
}

size_t compile_line_count(const struct compile_line *line, unsigned roles)
{
	size_t count = 0;

	FOREACH_IN(argument, line->arguments, line->count)
		count += (argument->role & roles) != 0;
	return count;
}

void argument_add(struct words *command, const struct argument *argument)
{
	if (argument->language)
		words_printf(command, "-x%s", argument->language);
	words_add(command, argument->text);
	if (argument->language)
		words_add(command, "-xnone");
}

void compile_line_add(struct words *command, const struct compile_line *line, unsigned roles)
{
	FOREACH_IN(argument, line->arguments, line->count)
		if (argument->role & roles)
			argument_add(command, argument);
}
