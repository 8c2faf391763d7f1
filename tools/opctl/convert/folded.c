// SPDX-License-Identifier: GPL-2.0
#include "opctl/convert/folded.h"

#define COUNT_LIMIT (INT64_MAX / PROFILE_MAX_EVENTS)

/* Where the number that is the last word begins, or 0 if there is no such. */
static size_t find_count(const char *line)
{
	size_t length = strlen(line), at = length;

	while (at && strchr("0123456789.,-+eE", line[at - 1]))
		at--;
	if (!at || !strchr(TEXT_SPACE, line[at - 1]) ||
	    !strpbrk(line + at, "0123456789"))
		return 0;
	return at;
}

bool is_folded_line(const char *line)
{
	return find_count(line);
}

/* Takes the count off the end of the line. */
static bool take_count(struct text *text, uint64_t *count)
{
	size_t at = find_count(text->line);
	char *number = text->line + at, *point = strchr(number, '.');

	if (!at) {
		text_reject(text,
			    "a folded stack must end in a space and a count");
		return false;
	}
	/* 12.0 is whole, but 12.000 may be thousands. */
	if (point && !point[1 + strspn(point + 1, "0")] &&
	    strlen(point) != strlen(".000"))
		*point = '\0';
	if (!parse_u64(number, 10, count)) {
		text_reject(
			text,
			"the count must be a whole number, in digits alone");
		return false;
	}
	while (at && strchr(TEXT_SPACE, text->line[at - 1]))
		at--;
	text->line[at] = '\0';
	return true;
}

/* As "opctl export" writes one that is part of a name. */
static void restore_semicolons(char *name)
{
	char *to = name;

	while (*name) {
		bool escaped = !strncmp(name, "\\x3b", 4);

		*to++ = escaped ? ';' : *name;
		name += escaped ? 4 : 1;
	}
	*to = '\0';
}

static uint32_t add_frame(struct profile *profile, char *name)
{
	struct text_frame frame = { .image = "[unknown]" };
	size_t length = strlen(name);
	char *mark = name + (length > 4 ? length - 4 : length);

	/* FlameGraph's marks: kernel, JIT, inlined and waker. */
	if (!strncmp(mark, "_[", 2) && strchr("kjiw", mark[2]) &&
	    mark[3] == ']') {
		frame.kernel = mark[2] == 'k';
		*mark = '\0';
	}
	if (frame.kernel)
		frame.image = "[kernel]";
	restore_semicolons(name);
	frame.symbol = *name ? name : NULL;
	return text_add_frame(profile, &frame);
}

static void add_stack(struct profile *profile, char *stack, uint64_t count)
{
	uint32_t frames[PROFILE_MAX_DEPTH];
	unsigned int depth = 0;
	char *joint;

	stack += strspn(stack, TEXT_SPACE);
	for (size_t length = strlen(stack);; length = joint - stack) {
		if (depth == PROFILE_MAX_DEPTH) {
			profile->tally[TALLY_CUT_STACKS] += count;
			break;
		}
		joint = memrchr(stack, ';', length);
		frames[depth++] = add_frame(profile, joint ? joint + 1 : stack);
		if (!joint)
			break;
		*joint = '\0';
	}
	profile_add_sample(profile, 0,
			   profile_add_context(profile, &CONTEXT_UNKNOWN),
			   frames, depth, count);
}

void folded_read(struct text *text, struct profile *profile)
{
	size_t nr_stacks = 0, nr_with_two_counts = 0;
	uint64_t count;

	profile_add_event(profile, &(struct event){ .name = "samples" });
	profile_set_info(profile, INFO_SOURCE, "folded stacks");
	do {
		if (!take_count(text, &count))
			return;
		nr_stacks++;
		nr_with_two_counts += is_folded_line(text->line);
		if (count > COUNT_LIMIT - profile->events[0].samples)
			text_reject(text, "the count is too large");
		else if (count)
			add_stack(profile, text->line, count);
	} while (text_next(text));

	if (nr_stacks > 1 && nr_with_two_counts == nr_stacks) {
		text->number = 1;
		text_reject(
			text,
			"every stack has two counts, as a difference does; import each side, and use 'opctl diff'");
	}
}
