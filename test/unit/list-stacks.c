// SPDX-License-Identifier: GPL-2.0
/* list-stacks RECORDING: prints "COUNT END IMAGE|OFFSET..." for the user frames. */
#include <inttypes.h>
#include <stdio.h>

#include "lib/base/util.h"
#include "lib/pprof/recording.h"

int main(int argc, char **argv)
{
	struct profile profile = {};

	if (argc != 2)
		die("usage: list-stacks RECORDING");
	recording_load(&profile, argv[1], NULL);
	for (uint32_t i = 0; i < profile.nr_samples; i++) {
		const struct sample *sample = &profile.samples[i];
		const uint32_t *frames = profile_frames(&profile, sample);

		printf("%" PRIu64 " %s", sample->count,
		       stack_end_names[profile.contexts[sample->context]
					       .stack_end]);
		for (unsigned int j = 0; j < sample->depth; j++) {
			const struct mapping *image =
				location_mapping(&profile, frames[j]);

			if (image->kind == MAPPING_FILE)
				printf(" %s|%" PRIx64, image->path,
				       profile.locations[frames[j]].offset);
		}
		putchar('\n');
	}
	profile_free(&profile);
	return 0;
}
