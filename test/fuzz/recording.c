// SPDX-License-Identifier: GPL-2.0
/*
 * The reader of recordings.  An input is the unpacked text of one member, since
 * no mutation would get past a checksum; one that looks packed is read as it
 * is.  Whatever is accepted must sum rightly, and survive being written again.
 */
#include <assert.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "fuzz.h"
#include "lib/analysis/aggregate.h"
#include "lib/pprof/recording.h"
#include "lib/base/util.h"

static bool read_from_start(struct profile *profile, int fd, unsigned int omit)
{
	struct recording_filter filter = { .omit = omit, .growing = true };
	char *error = NULL;
	bool ok;

	lseek(fd, 0, SEEK_SET);
	ok = recording_read(profile, fd, "input", &filter, &error);
	assert(ok == !error);
	free(error);
	return ok;
}

static void check_sums(const struct profile *profile)
{
	for (uint32_t event = 0; event < profile->nr_events; event++) {
		struct query query = { .event = event,
				       .by = BY_SYMBOL | BY_COMM | BY_CALLER,
				       .view = VIEW_INCLUSIVE };
		struct table table;
		uint64_t self = 0;

		aggregate(&table, profile, &query);
		for (size_t i = 0; i < table.nr_rows; i++)
			self += table.rows[i].self;
		assert(self == profile->events[event].samples);
		table_free(&table);
	}
}

static void check_copy(struct profile *profile)
{
	int fd = memfd_create("copy", 0);
	struct profile copy = {};

	assert(!recording_write(fd, profile));
	assert(read_from_start(&copy, fd, OMIT_CONTEXT | OMIT_CALLERS));
	assert(profile_samples(&copy) == profile_samples(profile));
	assert(profile_lost(&copy) == profile_lost(profile));
	profile_free(&copy);
	close(fd);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd = memfd_create("input", 0);
	gzFile out = gzdopen(dup(fd), size && *data == 0x1f ? "wT" : "w0");
	struct profile profile = {};

	gzwrite(out, data, size);
	gzclose(out);
	if (read_from_start(&profile, fd, 0)) {
		check_sums(&profile);
		check_copy(&profile);
	}
	profile_free(&profile);
	close(fd);
	return 0;
}
