// SPDX-License-Identifier: GPL-2.0
/* Other tools' pprof files.  What is taken must come back from an export. */
#include <assert.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"
#include "lib/analysis/pprof_export.h"
#include "lib/base/util.h"
#include "lib/pprof/foreign.h"
#include "lib/pprof/recording.h"

static void check_export(const struct profile *profile)
{
	struct pprof_bytes bytes = pprof_export(&(struct pprof_export){
		.profile = profile, .count = profile->nr_samples });
	int fd = memfd_create("export", 0);
	struct profile copy = {};
	char *error;

	assert(pwrite(fd, bytes.data, bytes.size, 0) == (ssize_t)bytes.size);
	assert(recording_read(&copy, fd, "export", NULL, &error));
	assert(copy.events[0].samples == profile->events[0].samples);
	profile_free(&copy);
	free(bytes.data);
	close(fd);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct profile profile = {};
	char *error = NULL;

	if (foreign_read(&profile, data, size, "input", &error) == READ_DONE)
		check_export(&profile);
	free(error);
	profile_free(&profile);
	return 0;
}
