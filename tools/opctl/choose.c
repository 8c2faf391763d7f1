// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "lib/profile/bare_name.h"
#include "lib/profile/naming.h"
#include "opctl/choose.h"

#define LISTED 8
#define LONGEST_NAME 160

enum fit {
	FIT_NONE,
	FIT_SIMILAR, /* is only ever suggested */
	FIT_TAIL, /* with fewer namespaces */
	FIT_BARE,
	FIT_EXACT,
};

struct match {
	uint32_t function;
	enum fit fit;
	char *bare;
	uint64_t samples; /* in or under it */
	uint32_t last_sample;
	bool chosen;
};

/* The best come first, once they are ranked. */
struct matches {
	const struct profile *profile;
	struct match *list;
	size_t count;
	enum fit best;
};

static bool is_exact(const struct profile *profile,
		     const struct function *function, const char *text)
{
	size_t length = strlen(text);

	if (function_is(function, text))
		return true;
	/* One tier of a script's function, without its source position. */
	if (!strncmp(function->name, text, length) &&
	    function->name[length] == ' ' && strpbrk(text, "*~^+") &&
	    profile->mappings[function->mapping].kind == MAPPING_ANON)
		return true;
	return !mapping_is_kernel(&profile->mappings[function->mapping]) &&
	       is_cpu_variant(function->name, text);
}

static enum fit fit_of(const char *name, const char *bare, const char *text,
		       const char *bare_text)
{
	size_t length = strlen(bare), tail = strlen(bare_text);

	if (tail && tail <= length &&
	    !strcmp(bare + length - tail, bare_text)) {
		if (tail == length)
			return FIT_BARE;
		if (strchr(":./", bare[length - tail - 1]))
			return FIT_TAIL;
	}
	return strcasestr(name, text) ? FIT_SIMILAR : FIT_NONE;
}

/* "libc" will do for libc.so.6, and "kernel" for [kernel]. */
static bool is_image(const struct mapping *mapping, const char *text)
{
	const char *name = mapping_name(mapping);
	size_t length = strlen(text);

	if (!strcmp(mapping->path, text))
		return true;
	name += *name == '[';
	return !strncmp(name, text, length) && strchr(".-]", name[length]);
}

static void find_matches(struct matches *matches, const char *text,
			 const char *image)
{
	const struct profile *profile = matches->profile;
	char *bare_text = bare_name(text);

	/* Whoever gives parameters means no other overload. */
	if (strchr(text, '(') && !strstr(text, "(*") &&
	    !strstr(bare_text, "()"))
		*bare_text = '\0';
	for (uint32_t id = 0; id < profile->nr_functions; id++) {
		const struct function *function = &profile->functions[id];
		struct match match = { .function = id,
				       .last_sample = PROFILE_NONE };

		if (image &&
		    !is_image(&profile->mappings[function->mapping], image))
			continue;
		match.bare = bare_name(function->name);
		match.fit = is_exact(profile, function, text) ?
				    FIT_EXACT :
				    fit_of(function->name, match.bare, text,
					   bare_text);
		if (match.fit > matches->best)
			matches->best = match.fit;
		if (match.fit)
			*ARRAY_APPEND(matches->list, matches->count) = match;
		else
			free(match.bare);
	}
	free(bare_text);
}

static void clear_matches(struct matches *matches)
{
	for (size_t i = 0; i < matches->count; i++)
		free(matches->list[i].bare);
	free(matches->list);
	*matches = (struct matches){ .profile = matches->profile };
}

static void count_samples(const struct matches *matches)
{
	const struct profile *profile = matches->profile;
	struct match **of_function =
		xcalloc(profile->nr_functions, sizeof(struct match *));

	for (size_t i = 0; i < matches->count; i++)
		of_function[matches->list[i].function] = &matches->list[i];
	for (uint32_t id = 0; id < profile->nr_samples; id++) {
		const struct sample *sample = &profile->samples[id];
		const uint32_t *frames = profile_frames(profile, sample);

		for (unsigned int i = 0; i < sample->depth; i++) {
			uint32_t function =
				profile->locations[frames[i]].function;
			struct match *match = function == PROFILE_NONE ?
						      NULL :
						      of_function[function];

			if (match && match->last_sample != id) {
				match->samples += sample->count;
				match->last_sample = id;
			}
		}
	}
	free(of_function);
}

static int compare_matches(const void *left, const void *right)
{
	const struct match *a = left, *b = right;

	return COMPARE(b->fit, a->fit)		       ?:
		       COMPARE(b->samples, a->samples) ?:
		       COMPARE(a->function, b->function);
}

/* Of functions in several namespaces, those of the hottest one are chosen. */
static void choose(struct matches *matches)
{
	if (matches->count > 1 || matches->best < FIT_EXACT)
		count_samples(matches);
	qsort(matches->list, matches->count, sizeof(*matches->list),
	      compare_matches);
	for (size_t i = 0; i < matches->count; i++) {
		struct match *match = &matches->list[i];

		match->chosen = match->fit == matches->best &&
				(match->fit > FIT_TAIL ||
				 (match->fit == FIT_TAIL &&
				  !strcmp(match->bare, matches->list->bare)));
	}
}

static size_t count_matches(const struct matches *matches, bool chosen,
			    enum fit least)
{
	size_t count = 0;

	for (size_t i = 0; i < matches->count; i++)
		count += matches->list[i].chosen == chosen &&
			 matches->list[i].fit >= least;
	return count;
}

static void list_matches(const struct matches *matches, bool chosen,
			 enum fit least)
{
	const struct profile *profile = matches->profile;
	size_t count = count_matches(matches, chosen, least), listed = 0;

	for (size_t i = 0; listed < count && listed < LISTED; i++) {
		const struct match *match = &matches->list[i];
		const struct function *function =
			&profile->functions[match->function];
		bool is_long = strlen(function->name) > LONGEST_NAME;

		if (match->chosen != chosen)
			continue;
		fprintf(stderr, "  %s%s in %s, %" PRIu64 " sample%s\n",
			escape(is_long ? match->bare : function->name),
			is_long ? "(...)" : "",
			escape(mapping_name(
				&profile->mappings[function->mapping])),
			match->samples, match->samples == 1 ? "" : "s");
		listed++;
	}
	if (listed < count)
		fprintf(stderr, "  and %zu more\n", count - listed);
}

static void explain(const struct matches *matches, const char *text)
{
	const struct function *first =
		&matches->profile->functions[matches->list->function];
	size_t others = count_matches(matches, false, FIT_TAIL);

	if (!others && count_matches(matches, true, FIT_TAIL) == 1 &&
	    function_is(first, text))
		return;
	warnx("taking '%s' to mean:", escape(text));
	list_matches(matches, true, FIT_TAIL);
	if (!others)
		return;
	warnx("a longer name, or NAME@IMAGE, would choose one of these instead:");
	list_matches(matches, false, FIT_TAIL);
}

/* A row with no name is called after its offset.  True if there is one. */
static bool select_offset(const struct profile *profile, const char *text,
			  bool *set)
{
	bool any = false;
	uint64_t offset;

	if (strncmp(text, "0x", 2) != 0 || !parse_u64(text + 2, 16, &offset))
		return false;
	for (uint32_t id = 0; id < profile->nr_locations; id++) {
		set[id] |= profile->locations[id].offset == offset &&
			   !location_has_name(profile, id);
		any |= set[id];
	}
	return any;
}

static void select_chosen(const struct matches *matches, bool *set)
{
	const struct profile *profile = matches->profile;
	bool *functions = xcalloc(profile->nr_functions, sizeof(bool));

	for (size_t i = 0; i < matches->count; i++)
		functions[matches->list[i].function] = matches->list[i].chosen;
	for (uint32_t id = 0; id < profile->nr_locations; id++)
		if (profile->locations[id].function != PROFILE_NONE)
			set[id] |= functions[profile->locations[id].function];
	free(functions);
}

static void find_symbol(struct matches *matches, const char *symbol)
{
	const char *at = strrchr(symbol, '@');

	find_matches(matches, symbol, NULL);
	if (at && matches->best < FIT_TAIL) {
		char *name = xstrndup(symbol, at - symbol);

		clear_matches(matches);
		find_matches(matches, name, at + 1);
		free(name);
	}
}

bool can_choose_function(const struct profile *profile, const char *symbol)
{
	struct matches matches = { .profile = profile };
	bool found;

	find_symbol(&matches, symbol);
	found = matches.best >= FIT_TAIL;
	clear_matches(&matches);
	return found;
}

bool *choose_symbol(const struct profile *profile, const char *symbol)
{
	bool *set = xcalloc(profile->nr_locations, sizeof(*set));
	struct matches matches = { .profile = profile };
	bool has_offset = select_offset(profile, symbol, set);

	find_symbol(&matches, symbol);
	if (matches.count)
		choose(&matches);
	if (matches.best >= FIT_TAIL) {
		explain(&matches, symbol);
		select_chosen(&matches, set);
	} else if (!has_offset) {
		warnx("no sample has a function called '%s'; %s",
		      escape(symbol),
		      matches.count ? "these are similar:" :
				      "'opctl report' lists the functions");
		list_matches(&matches, false, FIT_SIMILAR);
		exit(EXIT_FAILURE);
	}
	clear_matches(&matches);
	return set;
}
