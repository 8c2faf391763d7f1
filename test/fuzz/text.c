// SPDX-License-Identifier: GPL-2.0
/* Folded stacks and the text of perf script.  What is taken must be storable. */
// links: opctl/convert
#include <assert.h>

#include "fuzz.h"
#include "lib/base/util.h"
#include "lib/pprof/recording.h"
#include "opctl/convert/convert.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	FILE *file = size ? fmemopen((void *)data, size, "r") : NULL;
	struct profile profile = {}, copy = {};
	char *error;

	if (!file)
		return 0;
	error = convert_text(&profile, file, "input");
	if (!error) {
		assert(recording_add(&copy, &profile, "input", NULL, &error));
		assert(profile_samples(&copy) == profile_samples(&profile));
	}
	free(error);
	profile_free(&profile);
	profile_free(&copy);
	fclose(file);
	return 0;
}
