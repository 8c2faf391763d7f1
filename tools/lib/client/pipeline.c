// SPDX-License-Identifier: GPL-2.0
#include "lib/base/clock.h"
#include "lib/base/util.h"
#include "lib/client/command_lines.h"
#include "lib/client/pipeline.h"
#include "lib/stream/stream.h"
#include "lib/symbols/kernel_notes.h"
#include "lib/symbols/namer.h"
#include "lib/symbols/symbolizer.h"
#include "lib/unwind/live_tables.h"

struct pipeline {
	struct pipeline_options options;
	struct stream *stream;
	struct workers *workers;
	struct live_files files;
	struct live_tables tables;
	struct unwinder *unwinder;
	struct namer *namer;
	struct command_lines commands;
	/* For a System.map or vmlinux, which are the user's own; or NULL. */
	struct symbolizer *kernel;
	char *sysroot;
};

static void identify(struct mapping *mapping, const struct file_version *file,
		     char hex[BUILD_ID_SIZE], void *arg)
{
	struct pipeline *pipeline = arg;

	if (file->cookie)
		live_files_tell_apart(&pipeline->files, mapping, file);
	else if (running_kernel_build_id(mapping, hex))
		mapping->build_id = hex;
}

static void mapped(uint32_t mapping, const struct file_version *file, void *arg)
{
	struct pipeline *pipeline = arg;

	if (!file->cookie)
		return;
	live_files_note(&pipeline->files, mapping, file);
	unwinder_retry_tables(pipeline->unwinder, mapping);
}

static void owned(uint32_t mapping, const struct process_identity *process,
		  void *arg)
{
	struct pipeline *pipeline = arg;

	namer_note_process(pipeline->namer, mapping, process->own_pid,
			   process->uid);
}

static struct symbolizer *kernel_symbolizer(struct profile *profile,
					    const struct image_paths *paths)
{
	const struct symbolizer_options options = { .paths = *paths,
						    .quiet = true,
						    .kernel_only = true };

	if (!paths->system_map && !paths->vmlinux && !paths->sysroot)
		return NULL;
	return symbolizer_new(profile, &options);
}

struct pipeline *pipeline_new(struct profile *profile,
			      const struct pipeline_options *options)
{
	struct pipeline *pipeline = xcalloc(1, sizeof(*pipeline));
	const struct unwinder_options unwinding = {
		.max_depth = options->max_depth,
		.request_tables = live_tables_request,
		.arg = &pipeline->tables,
	};
	struct stream_options decoding = {
		.identify = identify,
		.mapped = mapped,
		.owned = owned,
		.arg = pipeline,
	};

	pipeline->options = *options;
	pipeline->kernel = kernel_symbolizer(profile, &options->paths);
	if (options->paths.sysroot)
		pipeline->sysroot = realpath(options->paths.sysroot, NULL);
	pipeline->workers = workers_new();
	pipeline->files = (struct live_files){
		.profile = profile,
		.workers = pipeline->workers,
		.sysroot = pipeline->sysroot,
		.open_cookie = options->open_cookie,
		.arg = options->arg,
	};
	pipeline->commands.profile = profile;
	pipeline->commands.workers = pipeline->workers;
	pipeline->namer = namer_new(&pipeline->files);
	pipeline->unwinder = unwinder_new(profile, &unwinding, &decoding);
	pipeline->tables.files = &pipeline->files;
	pipeline->tables.unwinder = pipeline->unwinder;
	pipeline->stream = stream_new(profile, &decoding);
	return pipeline;
}

void pipeline_free(struct pipeline *pipeline)
{
	workers_free(pipeline->workers);
	live_tables_free(&pipeline->tables);
	unwinder_free(pipeline->unwinder);
	stream_free(pipeline->stream);
	command_lines_free(&pipeline->commands);
	namer_free(pipeline->namer);
	live_files_free(&pipeline->files);
	symbolizer_free(pipeline->kernel);
	free(pipeline->sysroot);
	free(pipeline);
}

void *pipeline_space(struct pipeline *pipeline, size_t *size)
{
	return stream_space(pipeline->stream, size);
}

const char *pipeline_decode(struct pipeline *pipeline, size_t size)
{
	return stream_decode(pipeline->stream, size) ?
		       NULL :
		       stream_error(pipeline->stream);
}

int pipeline_fd(const struct pipeline *pipeline)
{
	return workers_fd(pipeline->workers);
}

void pipeline_pump(struct pipeline *pipeline)
{
	workers_pump(pipeline->workers);
	if (pipeline->options.command_lines)
		command_lines_ask(&pipeline->commands);
	namer_ask_early(pipeline->namer);
}

static void finish_unwinding(struct pipeline *pipeline, int64_t deadline)
{
	while (unwinder_has_parked(pipeline->unwinder) &&
	       workers_wait(pipeline->workers, deadline))
		;
	unwinder_finish(pipeline->unwinder);
}

static void collect(struct pipeline *pipeline, bool all)
{
	int64_t now = now_ms();
	int64_t deadline = now + (all ? PIPELINE_FINAL_MS : PIPELINE_BRIEF_MS);
	/* A job that is slow already is not worth a brief wait. */
	int64_t since = all ? 0 : now - WORKER_SLOW_MS;

	workers_pump(pipeline->workers);
	/* Tables that never come must leave time for the names. */
	if (all)
		finish_unwinding(pipeline, now + PIPELINE_FINAL_MS / 2);
	else
		unwinder_resume(pipeline->unwinder);
	if (pipeline->options.command_lines)
		command_lines_ask(&pipeline->commands);
	namer_ask(pipeline->namer, all);
	if (pipeline->kernel)
		symbolizer_run(pipeline->kernel);
	while ((namer_is_busy(pipeline->namer, since) ||
		(all && pipeline->commands.nr_jobs)) &&
	       workers_wait(pipeline->workers, deadline))
		;
	namer_settle(pipeline->namer, all);
	command_lines_end_round(&pipeline->commands);
}

void pipeline_collect(struct pipeline *pipeline)
{
	collect(pipeline, false);
}

void pipeline_collect_all(struct pipeline *pipeline)
{
	collect(pipeline, true);
}
