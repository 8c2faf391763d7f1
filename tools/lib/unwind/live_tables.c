// SPDX-License-Identifier: GPL-2.0
#include "lib/base/util.h"
#include "lib/unwind/live_tables.h"

struct table_job {
	LIST_ENTRY(table_job) link;
	struct unwinder *unwinder;
	uint32_t mapping;
};

/* In a worker. */
static char *copy_tables(const void *input __maybe_unused,
			 size_t size __maybe_unused, FILE *out)
{
	char *error;
	struct image *image = job_open_image(&error);

	if (!image)
		return error;
	unwind_tables_write(image, out);
	return job_close_image(image);
}

static void take_tables(void *result, size_t size, const char *error, void *arg)
{
	struct table_job *job = arg;

	LIST_REMOVE(job, link);
	unwinder_give_tables(job->unwinder, job->mapping,
			     error ? NULL : unwind_tables_adopt(result, size));
	free(job);
}

void live_tables_request(uint32_t mapping, uint32_t pid, void *arg)
{
	struct table_job *job = xmalloc(sizeof(*job));
	struct live_tables *live = arg;

	*job = (struct table_job){ .unwinder = live->unwinder,
				   .mapping = mapping };
	LIST_INSERT_HEAD(&live->jobs, job, link);
	live_files_submit(live->files, mapping,
			  &(struct job){
				  .run = copy_tables,
				  .pid = pid == PROFILE_NONE ? 0 : (pid_t)pid,
				  .done = take_tables,
				  .arg = job,
			  });
}

void live_tables_free(struct live_tables *live)
{
	for (struct table_job *job = LIST_FIRST(&live->jobs), *next; job;
	     job = next) {
		next = LIST_NEXT(job, link);
		free(job);
	}
}
