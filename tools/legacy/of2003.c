// SPDX-License-Identifier: GPL-2.0
/* Sample files, as OProfile 0.5 knew them: op_merge and op_import. */
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "legacy/of2003.h"
#include "legacy/report_tree.h"
#include "legacy/store.h"
#include "opctl/output.h"

static uint64_t counter_bit(const char *text)
{
	return 1ULL << parse_option_number("the counter", text, 0,
					   PROFILE_MAX_EVENTS - 1);
}

void select_sample_file(struct selection *selection, const char *path)
{
	char *name = xstrdup(basename(path));
	char *counter = strrchr(name, '#'), *library = strstr(name, "}}}");
	bool exists = !access(path, F_OK);

	if (*name == '}') {
		if (counter) {
			*counter = '\0';
			selection->counters = counter_bit(counter + 1);
		}
		for (char *brace = name; (brace = strchr(brace, '}'));)
			*brace = '/';
		if (library) {
			*library = '\0';
			selection_add_image(selection, TAG_IMAGE, name);
		}
		selection_add_image(selection, TAG_LIB_IMAGE,
				    library ? library + 2 : name);
	} else if (!exists) {
		die_errno("cannot read %s", escape(path));
	}
	free(name);
	if (exists) {
		name = absolute_path(path);
		strtab_add(&selection->tags[TAG_SESSION], name);
		free(name);
	}
}

void select_image_2003(struct selection *selection, const char *name)
{
	if (*basename(name) == '}')
		select_sample_file(selection, name);
	else
		selection_add_image(selection, TAG_LIB_IMAGE, name);
}

bool option_2003(struct selection *selection, int option, const char *argument)
{
	struct strtab counters = {};

	switch (option) {
	case 'c':
		list_add(&counters, argument);
		selection->counters = 0;
		for (uint32_t i = 0; i < counters.nr_strings; i++)
			selection->counters |= counter_bit(counters.strings[i]);
		strtab_free(&counters);
		return true;
	case 'd':
		selection->mangled = false;
		return true;
	case 'f':
		select_sample_file(selection, argument);
		return true;
	default:
		return selection_option(selection, option, argument);
	}
}

static const char merge_help[] =
	"Usage: op_merge [-c N] LIBRARY | SAMPLE-FILE...\n"
	"Sum a library's samples over all the programs that used it, into a file\n"
	"in this directory, for 'oprofpp -f'.  See also 'opctl merge'.\n\n"
	"  -c, --counter N              this event, by its order (0)\n"
	"      --session NAME           a saved session, not the current one\n";

/* Leaves the profile with the tree's samples alone, and no tasks or callers. */
static void keep_only_tree(struct report_tree *tree)
{
	struct profile *profile = &tree->profile;
	struct context nobody = CONTEXT_UNKNOWN;
	uint32_t context;

	profile_forget_samples(profile);
	context = profile_add_context(profile, &nobody);
	for (size_t s = 0; s < tree->symbols.nr; s++) {
		const struct nodes *addresses = &tree->symbols.at[s]->children;

		for (size_t i = 0; i < addresses->nr; i++) {
			const struct node *node = addresses->at[i];
			uint32_t location = profile_add_location(
				profile, node->mapping, node->offset);

			profile_add_sample(profile, tree->columns[0].event,
					   context, &location, 1,
					   node->counts[0]);
		}
	}
}

int cmd_op_merge(int argc, char **argv)
{
	static const struct option options[] = { OPTIONS_2003, {} };
	static struct selection selection = SELECTION_2003;
	const struct nodes *images;
	struct report_tree *tree;
	char *name;
	int c;

	while ((c = legacy_getopt(argc, argv, ":c:", options, merge_help)) !=
	       -1)
		option_2003(&selection, c, optarg);
	if (optind == argc)
		usage_error("name a library, or sample files");
	while (optind < argc)
		select_image_2003(&selection, argv[optind++]);
	selection.merge |= MERGE_LIB;
	tree = report_tree_load(&selection);
	images = &tree->root->children;
	if (images->nr > 1 || tree->nr_columns > 1)
		die("can sum only one image and one counter at a time");

	name = xasprintf("%s#%u", images->at[0]->name, tree->columns[0].event);
	for (char *slash = name; (slash = strchr(slash, '/'));)
		*slash = '}';
	keep_only_tree(tree);
	output_recording(name, &tree->profile);
	free(name);
	return EXIT_SUCCESS;
}

static const char import_help[] =
	"Usage: op_import [-a FILE] [-f] -o OUTPUT INPUT\n"
	"Make a recording, for 'oprofpp -f', of another machine's capture of\n"
	"/dev/oprofile/stream.  See also 'opctl import'.\n\n"
	"  -o, --output FILE            write this\n"
	"  -a, --abi FILE               not needed: a capture describes itself\n"
	"  -f, --force                  copy a recording, which needs no converting\n";

static bool read_if_recording(const char *path, struct profile *profile)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char *error = NULL;
	bool ok;

	if (fd < 0)
		die_errno("cannot read %s", escape(path));
	ok = recording_read(profile, fd, path, NULL, &error);
	free(error);
	close(fd);
	return ok;
}

int cmd_op_import(int argc, char **argv)
{
	static const struct option options[] = {
		{ "abi", required_argument, NULL, 'a' },
		{ "output", required_argument, NULL, 'o' },
		{ "force", no_argument, NULL, 'f' },
		{ "verbose", no_argument, NULL, 0 },
		{},
	};
	static struct profile profile;
	char *import[6] = { argv[0], "-o", NULL, "--" };
	struct stat status;
	bool force = false;
	int c;

	while ((c = legacy_getopt(argc, argv, ":a:o:f", options,
				  import_help)) != -1) {
		if (c == 'o')
			import[2] = optarg;
		else if (c == 'f')
			force = true;
		else
			warnx("--abi is not needed: the input describes itself");
	}
	if (!import[2] || optind != argc - 1)
		usage_error("give -o and one input");
	import[4] = argv[optind];

	/* A pipe can be read only once. */
	if ((!force &&
	     (stat(argv[optind], &status) || !S_ISREG(status.st_mode))) ||
	    !read_if_recording(argv[optind], &profile)) {
		optind = 0;
		return cmd_import(5, import);
	}
	if (!force)
		die("%s reads on any machine as it is; -f copies it all the same",
		    escape(argv[optind]));
	output_recording(import[2], &profile);
	return EXIT_SUCCESS;
}
