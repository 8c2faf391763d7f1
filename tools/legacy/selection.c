// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "legacy/legacy.h"
#include "legacy/selection.h"
#include "legacy/store.h"

#define LISTED 30

static const char *const tag_names[NR_TAGS] = {
	[TAG_ARCHIVE] = "archive",
	[TAG_SESSION] = "session",
	[TAG_SESSION_EXCLUDE] = "session-exclude",
	[TAG_IMAGE] = "image",
	[TAG_IMAGE_EXCLUDE] = "image-exclude",
	[TAG_LIB_IMAGE] = "lib-image",
	[TAG_EVENT] = "event",
	[TAG_COUNT] = "count",
	[TAG_UNIT_MASK] = "unit-mask",
	[TAG_CPU] = "cpu",
	[TAG_TID] = "tid",
	[TAG_TGID] = "tgid",
};

/* A recording has real paths, and people type "./prog" or a link. */
void selection_add_image(struct selection *selection, enum tag tag,
			 const char *name)
{
	struct strtab *list = &selection->tags[tag];
	char *real = realpath(name, NULL);

	strtab_add(list, name);
	if (!real && strchr(name, '/'))
		real = absolute_path(name + (strncmp(name, "./", 2) ? 0 : 2));
	if (real)
		strtab_add(list, real);
	free(real);
}

static void add_value(struct selection *selection, enum tag tag,
		      const char *value)
{
	struct strtab *list = &selection->tags[tag];

	if (tag >= TAG_IMAGE && tag <= TAG_LIB_IMAGE) {
		selection_add_image(selection, tag, value);
	} else if (tag < TAG_COUNT || strcmp(value, "all") != 0) {
		if (tag >= TAG_CPU)
			in_number_list(value, 0);
		else if (tag >= TAG_COUNT)
			parse_c_number(tag_names[tag], value);
		strtab_add(list, value);
	}
}

void selection_add(struct selection *selection, const char *word)
{
	size_t length = strcspn(word, ":/");
	struct strtab values = {};
	enum tag tag = 0;

	if (word[length] != ':' || !access(word, F_OK)) {
		selection_add_image(selection, TAG_IMAGE, word);
		return;
	}
	while (strncmp(word, tag_names[tag], length) != 0 ||
	       tag_names[tag][length])
		if (++tag == NR_TAGS)
			usage_error(
				"'%s' has no tag of a profile specification",
				escape(word));
	list_add(&values, word + length + 1);
	for (uint32_t i = 0; i < values.nr_strings; i++)
		add_value(selection, tag, values.strings[i]);
	strtab_free(&values);
}

static unsigned int parse_merge(const char *word)
{
	if (!strcmp(word, "lib"))
		return MERGE_LIB;
	if (!strcmp(word, "cpu"))
		return MERGE_CPU;
	if (!strcmp(word, "tid"))
		return MERGE_TID;
	if (!strcmp(word, "tgid"))
		return MERGE_TID | MERGE_TGID;
	if (!strcmp(word, "all"))
		return MERGE_LIB | MERGE_CPU | MERGE_TID | MERGE_TGID;
	/* Runs of one event are always summed. */
	if (!strcmp(word, "unitmask"))
		return 0;
	usage_error("cannot merge by '%s'", escape(word));
}

static void add_search_path(struct image_paths *paths, const char *directory)
{
	struct stat status;

	if (stat(directory, &status) || !S_ISDIR(status.st_mode))
		die("the image path %s is not a directory", escape(directory));
	paths->search = paths->search ?
				xasprintf("%s,%s", paths->search, directory) :
				xstrdup(directory);
}

static bool list_option(struct selection *selection, int option,
			const char *argument)
{
	struct strtab items = {};

	list_add(&items, argument);
	for (uint32_t i = 0; i < items.nr_strings; i++) {
		if (option == 'm')
			selection->merge |= parse_merge(items.strings[i]);
		else
			add_search_path(&selection->paths, items.strings[i]);
	}
	strtab_free(&items);
	return true;
}

bool selection_option(struct selection *selection, int option,
		      const char *argument)
{
	switch (option) {
	case 'p':
	case 'm':
		return list_option(selection, option, argument);
	case 'R':
		selection->paths.sysroot = argument;
		return true;
	case 'x':
		selection->no_dependents = true;
		return true;
	case 'D':
		selection->mangled = !strcmp(argument, "none");
		if (!selection->mangled && strcmp(argument, "normal") != 0 &&
		    strcmp(argument, "smart") != 0)
			usage_error("--demangle takes none, normal or smart");
		return true;
	case 'i':
	case 'e':
		/* A C++ name has commas of its own, so try it whole as well. */
		strtab_add(option == 'i' ? &selection->symbols :
					   &selection->excluded_symbols,
			   argument);
		list_add(option == 'i' ? &selection->symbols :
					 &selection->excluded_symbols,
			 argument);
		return true;
	case OPTION_SESSION:
		strtab_add(&selection->tags[TAG_SESSION], argument);
		return true;
	case OPTION_SESSION_DIR:
		selection->session_dir = argument;
		return true;
	default:
		return false;
	}
}

bool images_match(const struct strtab *patterns, const char *path,
		  bool is_kernel)
{
	if (list_matches(patterns, path) ||
	    list_matches(patterns, basename(path)))
		return true;
	for (uint32_t i = 0; is_kernel && i < patterns->nr_strings; i++)
		if (!fnmatch("vmlinux*", basename(patterns->strings[i]), 0))
			return true;
	return false;
}

void no_samples(const char *why, const struct strtab *recorded)
{
	fflush(stdout);
	fprintf(stderr, "%s error: No sample file found: %s\n",
		program_invocation_short_name, why);
	for (uint32_t i = 0; i < recorded->nr_strings && i < LISTED; i++)
		fprintf(stderr, "  %s\n", escape(recorded->strings[i]));
	if (recorded->nr_strings > LISTED)
		fputs("  ...\n", stderr);
	exit(EXIT_FAILURE);
}

struct tasks {
	const struct selection *selection;
	struct strtab passed_over;
};

static bool allows(const struct strtab *list, uint32_t number)
{
	for (uint32_t i = 0; i < list->nr_strings; i++)
		if (in_number_list(list->strings[i], number))
			return true;
	return !list->nr_strings;
}

static bool is_wanted(const struct context *context, void *arg)
{
	struct tasks *tasks = arg;
	const struct strtab *tags = tasks->selection->tags;
	char *task;

	if (allows(&tags[TAG_CPU], context->cpu) &&
	    allows(&tags[TAG_TID], context->tid) &&
	    allows(&tags[TAG_TGID], context->pid))
		return true;
	if (tasks->passed_over.nr_strings <= LISTED) {
		task = xasprintf("tgid:%d tid:%d cpu:%d (%s)", context->pid,
				 context->tid, context->cpu, context->comm);
		strtab_add(&tasks->passed_over, task);
		free(task);
	}
	return false;
}

static char *choose_directory(const struct selection *selection)
{
	const struct strtab *archive = &selection->tags[TAG_ARCHIVE];
	const char *directory = selection->session_dir;
	bool local = !access(STORE_LOCAL, F_OK);
	char *chosen;

	if (archive->nr_strings)
		return xasprintf("%s/%s", archive->strings[0],
				 directory ? directory : STORE_SYSTEM);
	if (directory)
		return xstrdup(directory);
	if (selection->system_first)
		local &= store_is_empty(STORE_SYSTEM "/samples/" STORE_CURRENT);
	chosen = absolute_path(local ? STORE_LOCAL : STORE_SYSTEM);
	if (!selection->system_first)
		fprintf(stderr, "Using %s/samples/ for samples directory.\n",
			escape(chosen));
	return chosen;
}

static struct strtab list_sessions(const char *directory)
{
	char *samples = store_path(directory, "");
	struct dirent **entries = NULL;
	int count = scandir(samples, &entries, NULL, versionsort);
	struct strtab sessions = {};

	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;
		char *path = store_path(directory, name);
		struct stat status;

		if (*name != '.' && !stat(path, &status) &&
		    S_ISDIR(status.st_mode))
			strtab_add(&sessions, name);
		free(path);
		free(entries[i]);
	}
	free(entries);
	free(samples);
	return sessions;
}

static bool is_chosen(const struct selection *selection, const char *session)
{
	const struct strtab *wanted = &selection->tags[TAG_SESSION];

	if (list_matches(&selection->tags[TAG_SESSION_EXCLUDE], session))
		return false;
	return wanted->nr_strings ? list_matches(wanted, session) :
				    !strcmp(session, STORE_CURRENT);
}

static void load_sessions(const struct selection *selection,
			  struct profile *profile,
			  const struct recording_filter *filter)
{
	char *directory = choose_directory(selection);
	struct strtab sessions = list_sessions(directory);

	for (uint32_t i = 0; i < sessions.nr_strings; i++) {
		char *path = store_path(directory, sessions.strings[i]);

		if (is_chosen(selection, sessions.strings[i]))
			store_load(path, profile, filter);
		free(path);
	}
	if (!profile->nr_events)
		no_samples(
			xasprintf(
				sessions.nr_strings ?
					"the sessions in %s are:" :
					"%s has none; run operf, or opcontrol --start",
				escape(directory)),
			&sessions);
	strtab_free(&sessions);
	free(directory);
}

/* The module names the kernel's code, unless the kernel has no kallsyms. */
static void name_the_rest(const struct selection *selection,
			  struct profile *profile)
{
	const char *vmlinux = profile_info(profile, INFO_VMLINUX);
	struct image_paths paths = selection->paths;
	bool kernel_has_names = false;

	for (uint32_t i = 0; i < profile->nr_functions; i++)
		kernel_has_names |=
			profile->mappings[profile->functions[i].mapping].kind ==
			MAPPING_KERNEL;
	if (!kernel_has_names && vmlinux && *vmlinux == '/' &&
	    !access(vmlinux, R_OK))
		paths.vmlinux = vmlinux;
	input_name(&paths, profile);
}

void selection_load(const struct selection *selection, struct profile *profile)
{
	const struct strtab *sessions = &selection->tags[TAG_SESSION];
	struct tasks tasks = { .selection = selection };
	struct recording_filter filter = {
		.omit = OMIT_COMM | (selection->stacks ? 0 : OMIT_CALLERS),
		.wanted = is_wanted,
		.arg = &tasks,
		.growing = true,
	};
	uint32_t nr_paths = 0;

	/* A session with a slash in its name is a recording, or a directory. */
	for (uint32_t i = 0; i < sessions->nr_strings; i++) {
		if (strchr(sessions->strings[i], '/')) {
			store_load(sessions->strings[i], profile, &filter);
			nr_paths++;
		}
	}
	if (!nr_paths || nr_paths < sessions->nr_strings)
		load_sessions(selection, profile, &filter);
	if (!profile->nr_samples)
		no_samples(
			tasks.passed_over.nr_strings ?
				"no task or CPU matches; these were recorded:" :
				"none was taken; run for longer, or with a lower count",
			&tasks.passed_over);
	strtab_free(&tasks.passed_over);
	name_the_rest(selection, profile);
}
