// SPDX-License-Identifier: GPL-2.0
/* Checks lib/base/workers.c: "worker-properties CASE". */
#undef NDEBUG
#include <assert.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/util.h"
#include "lib/base/workers.h"

struct outcome {
	bool done;
	char *result, *error;
	size_t size;
};

static struct workers *workers;

static char *echo(const void *input, size_t size, FILE *out)
{
	fwrite(input, 1, size, out);
	return NULL;
}

static char *obey(const void *input, size_t size __maybe_unused, FILE *out)
{
	static void *volatile hoard;
	char text[16] = "";
	int count = 0;

	if (!strcmp(input, "hang"))
		pause();
	if (!strcmp(input, "crash"))
		raise(SIGKILL);
	if (!strcmp(input, "hoard") && !hoard)
		hoard = xmalloc(WORKER_MEMORY_LIMIT + (64 << 20));
	if (!strcmp(input, "refuse"))
		return xstrdup("no");
	if (!strcmp(input, "pid"))
		fprintf(out, "%d", getpid());
	if (!strcmp(input, "descriptors")) {
		for (int fd = 0; fd < 1024; fd++)
			count += lseek(fd, 0, SEEK_CUR) >= 0;
		fprintf(out, "%d %s", count, getcwd(text, sizeof(text)));
	}
	if (!strcmp(input, "read") && read(job_open_file(), text, 15) > 0)
		fputs(text, out);
	return NULL;
}

static void note(void *result, size_t size, const char *error, void *arg)
{
	struct outcome *outcome = arg;

	assert(!outcome->done);
	*outcome = (struct outcome){ true, result,
				     error ? xstrdup(error) : NULL, size };
}

static struct outcome *submit(struct job job)
{
	static struct outcome outcomes[64], *next = outcomes;

	job.done = note;
	job.arg = next;
	workers_submit(workers, &job);
	return next++;
}

static struct outcome *order(const char *what, const char *path,
			     unsigned int time_limit_ms)
{
	return submit((struct job){ obey, what, strlen(what) + 1,
				    .file = path ? open(path, O_PATH) : -1,
				    .time_limit_ms = time_limit_ms });
}

static struct outcome *await(struct outcome *outcome)
{
	int64_t deadline = now_ms() + 20000;

	while (!outcome->done)
		assert(workers_wait(workers, deadline));
	return outcome;
}

static void check_results(void)
{
	size_t size = 3 << 20;
	char *bytes = xmalloc(size);
	struct outcome *big;
	FILE *file = fopen("file", "w");

	for (size_t i = 0; i < size; i++)
		bytes[i] = i * i >> 7;
	big = await(submit((struct job){ echo, bytes, size, .file = -1 }));
	assert(big->size == size && !memcmp(big->result, bytes, size));
	free(bytes);
	assert(!strcmp(await(order("refuse", NULL, 0))->error, "no"));
	assert(!strcmp(await(order("descriptors", NULL, 0))->result, "0 /"));
	assert(!strcmp(await(order("pid", NULL, 0))->result,
		       await(order("pid", NULL, 0))->result));

	fputs("contents", file);
	fflush(file);
	big = order("read", "file", 0);
	unlink("file");
	assert(!strcmp(await(big)->result, "contents"));
	assert(!await(order("read", "/dev/zero", 0))->size);
	fclose(file);
}

static void check_failures(void)
{
	struct outcome *crash = order("crash", NULL, 0);
	struct outcome *hoard = order("hoard", NULL, 0);
	struct outcome *hang = order("hang", NULL, 50);

	assert(await(order("pid", NULL, 0))->size);
	assert(strstr(await(crash)->error, "crashed"));
	assert(strstr(await(hoard)->error, "memory"));
	assert(strstr(await(hang)->error, "too long"));
}

/* More jobs hang on one mount than there are workers. */
static void check_shares(void)
{
	struct outcome *first = order("hang", "/proc/version", 0);

	for (int i = 0; i < 2 * WORKERS_MAX; i++)
		order("hang", "/proc/version", 0);
	assert(await(order("pid", ".", 0))->size);
	assert(!first->done);
}

int main(int argc, char **argv)
{
	assert(argc == 2);
	workers = workers_new();
	if (!strcmp(argv[1], "results"))
		check_results();
	else if (!strcmp(argv[1], "failures"))
		check_failures();
	else
		check_shares();
	workers_free(workers);
	return 0;
}
