// SPDX-License-Identifier: GPL-2.0
/* The running kernel: its histogram, the module's files, and its map. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "lib/base/escape.h"
#include "lib/base/file.h"
#include "lib/base/util.h"
#include "readprof/readprof.h"

#define SHARED_PROFILE "/proc/profile"
#define MODULE_CONTROL "/proc/nmiprof/control"
#define MODULE_PROFILE "/proc/nmiprof/profile"
#define MODULE_STATUS "/proc/nmiprof/status"
#define MODULE_TOP "/proc/nmiprof/top"

/* Each search by name reads the whole map. */
#define MAX_NAME_SEARCHES 32

/* The kernel's release goes between prefix and suffix. */
static const struct {
	const char *prefix, *suffix;
} map_places[] = {
	{ "/boot/System.map-", "" },
	{ "/usr/lib/debug/boot/System.map-", "" },
	{ "/lib/modules/", "/System.map" },
	{ "/lib/modules/", "/build/System.map" },
};

static char *read_if_possible(const char *path)
{
	char *error = NULL;
	size_t size;
	char *text = read_file(path, &size, &error);

	free(error);
	return text;
}

/* After a boot with profile=N, /proc/profile is not the module's. */
static bool kernel_has_own_profile(void)
{
	char *setting = read_if_possible("/sys/kernel/profiling");
	bool on = setting && *setting != '0';

	free(setting);
	return on;
}

bool live_is_profile(const char *path)
{
	return !strcmp(path, SHARED_PROFILE) || !strcmp(path, MODULE_PROFILE);
}

const char *live_profile_path(const struct options *options)
{
	if (!options->legacy && !access(MODULE_PROFILE, F_OK))
		return MODULE_PROFILE;
	if (access(SHARED_PROFILE, F_OK))
		die("there is no %s: load the module with 'modprobe nmiprof', or name a saved profile with -p",
		    SHARED_PROFILE);
	return SHARED_PROFILE;
}

static bool is_modules_profile(const char *path)
{
	return !strcmp(path, MODULE_PROFILE) ||
	       (!strcmp(path, SHARED_PROFILE) && !kernel_has_own_profile());
}

/* opctl loads the module idle, and a later modprobe does not change that. */
static void start_if_stopped(void)
{
	char *status = read_if_possible(MODULE_STATUS);
	bool stopped = status && status_is(status, "state", "stopped");
	int fd;

	free(status);
	if (!stopped)
		return;
	fd = open(MODULE_CONTROL, O_WRONLY | O_CLOEXEC);
	if (fd < 0)
		die_errno("the histogram is stopped, and cannot be started");
	if (write(fd, "start", strlen("start")) < 0) {
		const char *why = status_value(
			read_if_possible(MODULE_STATUS) ?: "", "error");

		die("the histogram is stopped, and cannot be started: %s",
		    escape(xstrndup(why, strcspn(why, "\n"))));
	}
	close(fd);
	warnx("started the histogram; to stop it: echo stop > " MODULE_CONTROL);
}

void live_reset(const struct options *options)
{
	/* The length tells a multiplier from a plain reset. */
	size_t length = options->multiplier ? sizeof(options->multiplier) : 1;
	const char *path = options->profile_path;
	int fd;

	/* As in readprofile, -r never writes to a saved profile. */
	if (!path || !live_is_profile(path))
		path = live_profile_path(options);

	fd = open(path, O_WRONLY | O_CLOEXEC);
	if (fd < 0)
		die_errno("cannot reset %s", path);
	if (write(fd, &options->multiplier, length) < 0) {
		if (errno == EINVAL || errno == ERANGE)
			die("%s refuses a multiplier of %d; if it is the module's, 'error' in %s says why",
			    path, options->multiplier, MODULE_STATUS);
		die_errno("cannot reset %s", path);
	}
	close(fd);
	if (is_modules_profile(path))
		start_if_stopped();
}

void live_read_module(struct input *input, const char *profile_path)
{
	const struct bins *bins = input->bins;

	if (!is_modules_profile(profile_path))
		return;

	input->status = read_if_possible(MODULE_STATUS);
	if (bins->counts[bins->nr_bins - 1])
		input->top = read_if_possible(MODULE_TOP);
}

static bool has_symbol_at(const struct kmap *map, size_t first,
			  uint64_t address, const char *name)
{
	for (size_t i = first;
	     i < map->nr_symbols && map->symbols[i].address == address; i++)
		if (!strcmp(map->symbols[i].name, name))
			return true;
	return false;
}

/*
 * Two builds often have text of the same size, since it is padded, so compare
 * where the global functions lie.  A name that only one list has proves
 * nothing: nm, System.map and kallsyms each leave out different ones.
 */
static char *compare_with_kallsyms(const struct kmap *map,
				   const struct kmap *kallsyms)
{
	unsigned int searches = 0;
	size_t cursor = 0;

	for (size_t i = kmap_first_above(map, map->stext);
	     i < map->nr_symbols && map->symbols[i].address < map->etext; i++) {
		const struct kmap_symbol *symbol = &map->symbols[i], *running;
		uint64_t offset = symbol->address - map->stext;
		uint64_t address = kallsyms->stext + offset;

		while (cursor < kallsyms->nr_symbols &&
		       kallsyms->symbols[cursor].address < address)
			cursor++;
		if (symbol->type != 'T' ||
		    has_symbol_at(kallsyms, cursor, address, symbol->name))
			continue;
		if (++searches > MAX_NAME_SEARCHES)
			break;
		running = kmap_find(kallsyms, symbol->name);
		if (running && running->type == 'T')
			return xasprintf(
				"the map is of another kernel: it has %s at _stext+%#" PRIx64
				", and the running kernel at _stext+%#" PRIx64,
				escape(symbol->name), offset,
				running->address - kallsyms->stext);
	}
	return NULL;
}

void live_check_map(const struct kmap *map, const char *path)
{
	struct kmap *kallsyms;
	char *error = NULL;

	if (!strcmp(path, KALLSYMS_PATH))
		return;

	/* Without kallsyms, the size of the text is all there is to go by. */
	kallsyms = kmap_load(KALLSYMS_PATH, &error);
	free(error);
	error = kallsyms ? compare_with_kallsyms(map, kallsyms) : NULL;
	if (error)
		die("%s: %s", escape(path), error);
	kmap_free(kallsyms);
}

/* Returns the map at @path if it fits.  If not, adds the reason to *@tried. */
static struct kmap *try_map(const char *path, const struct bins *bins,
			    const struct kmap *kallsyms, char **tried)
{
	char *error, *mismatch, *before = *tried;
	struct kmap *map;

	if (access(path, F_OK))
		return NULL;

	map = kmap_load(path, &error);
	if (map) {
		mismatch = bins_check_map(bins, map);
		if (!mismatch && kallsyms)
			mismatch = compare_with_kallsyms(map, kallsyms);
		if (!mismatch)
			return map;
		error = xasprintf("%s: %s", escape(path), mismatch);
		free(mismatch);
		kmap_free(map);
	}
	*tried = xasprintf("%s\n  %s", before ?: "", error);
	free(before);
	free(error);
	return NULL;
}

struct kmap *live_find_map(const struct bins *bins)
{
	char *error = NULL, *tried = NULL;
	struct kmap *kallsyms = kmap_load(KALLSYMS_PATH, &error);
	struct kmap *map = NULL;
	struct utsname system;

	uname(&system);
	for (size_t i = 0; !map && i < ARRAY_SIZE(map_places); i++) {
		char *path = xasprintf("%s%s%s", map_places[i].prefix,
				       system.release, map_places[i].suffix);

		map = try_map(path, bins, kallsyms, &tried);
		free(path);
	}
	/* This name says nothing of the kernel, so it needs kallsyms' word. */
	if (!map && kallsyms)
		map = try_map("/boot/System.map", bins, kallsyms, &tried);

	if (map) {
		kmap_free(kallsyms);
	} else if (kallsyms) {
		map = kallsyms;
		error = bins_check_map(bins, map);
		if (error)
			die("%s: %s; name the right map with -m", KALLSYMS_PATH,
			    error);
	} else {
		die("found no usable map; name one with -m%s\n  %s",
		    tried ?: "", error);
	}
	free(error);
	free(tried);
	return map;
}
