// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/file.h"
#include "lib/base/util.h"
#include "lib/symbols/elf_file.h"
#include "lib/symbols/live_files.h"

/* How far back a process that ran a file is looked for. */
#define SAMPLES_SEARCHED 65536

static const char changed[] = "it has changed since it was sampled";
static const char gone[] = "it was gone when it was to be read";

struct live_file {
	struct file_version version;
	pid_t pid;
};

/* The input of a job.  The inner job's follows, and then the path. */
struct file_request {
	char *(*run)(const void *input, size_t size, FILE *out);
	size_t input_size;
	struct live_file file;
	enum mapping_kind kind;
	uint64_t mtime;
	char build_id[BUILD_ID_SIZE];
	/* Older than any worker, so the pointer holds there. */
	const char *sysroot;
	uint64_t input[];
};

/* In a worker. */
static const struct file_request *current;
static bool has_descriptor;

static char *run_with_file(const void *input, size_t size __maybe_unused,
			   FILE *out)
{
	current = input;
	return current->run(current->input, current->input_size, out);
}

/* A path may lead to a copy, which has another time but the same build ID. */
static bool has_version(int fd)
{
	const struct file_version *version = &current->file.version;
	struct stat status;

	if (!version->cookie)
		return *current->build_id || file_mtime(fd) == current->mtime;
	return !fstat(fd, &status) &&
	       (uint64_t)status.st_size == version->size &&
	       (file_mtime(fd) == version->mtime_ns ||
		(!has_descriptor && *current->build_id));
}

/* Takes @fd over.  Returns NULL, or why it is not the file. */
static const char *adopt(struct elf_file *file, int fd,
			 const struct mapping *mapping)
{
	if (fd < 0 && (errno == EACCES || errno == EPERM))
		return "the recorder may not read it";
	if (fd < 0 && errno == ENOENT)
		return gone;
	if (fd < 0)
		return errno == EINVAL ? "it is no regular file" :
					 "its filesystem gave an error";
	if (!has_version(fd)) {
		close(fd);
		return changed;
	}
	if (!elf_file_adopt(file, fd, mapping->path))
		return errno == EFBIG ? "it " ELF_TOO_LARGE :
					"it is not an ELF file";
	if (!*mapping->build_id ||
	    elf_has_build_id(file->elf, mapping->build_id))
		return NULL;
	elf_file_close(file);
	return changed;
}

static const char *open_by_path(struct elf_file *file, const char *root,
				const struct mapping *mapping)
{
	char *path = xasprintf("%s%s", root, mapping->path);
	const char *problem =
		adopt(file, open_regular(AT_FDCWD, path, 0), mapping);

	free(path);
	return problem;
}

static const char *open_file(struct elf_file *file, const char *root,
			     const struct mapping *mapping)
{
	int fd = job_open_file();
	const char *problem, *in_own_root;

	has_descriptor = fd >= 0;
	if (has_descriptor)
		return adopt(file, fd, mapping);
	problem = open_by_path(file, "", mapping);
	if (!problem || !*root)
		return problem;
	in_own_root = open_by_path(file, root, mapping);
	return in_own_root == gone ? problem : in_own_root;
}

struct image *job_open_image(char **error)
{
	const struct mapping mapping = {
		.kind = current->kind,
		.path = (const char *)current->input + current->input_size,
		.build_id = current->build_id,
		.mtime = current->mtime,
	};
	struct image_paths paths = { .sysroot = current->sysroot };
	const char *problem = NULL;
	struct elf_file file = {};
	struct image *image;
	char root[32] = "";

	if (current->file.pid)
		snprintf(root, sizeof(root), "/proc/%d/root",
			 current->file.pid);
	if (mapping.kind == MAPPING_FILE)
		problem = open_file(&file, root, &mapping);
	else if (strcmp(mapping.path, "[vdso]") != 0 ||
		 !elf_file_own_vdso(&file) ||
		 (*mapping.build_id &&
		  !elf_has_build_id(file.elf, mapping.build_id)))
		problem = "the kernel provides it, and it is in no file";
	if (problem) {
		elf_file_close(&file);
		return fail(error, "%s", problem);
	}
	image = image_from_file(&mapping, file, &paths, error);
	if (!image) {
		free(*error);
		return fail(error, "it has no code");
	}
	return image;
}

char *job_close_image(struct image *image)
{
	bool same = current->kind != MAPPING_FILE ||
		    has_version(image->code.fd);

	image_close(image);
	return same ? NULL : xstrdup(changed);
}

static struct live_file *file_of(struct live_files *files, uint32_t mapping)
{
	while (files->nr_mappings <= mapping)
		ARRAY_APPEND(files->by_mapping, files->nr_mappings);
	return &files->by_mapping[mapping];
}

void live_files_tell_apart(struct live_files *files, struct mapping *mapping,
			   const struct file_version *version)
{
	for (;; mapping->mtime++) {
		uint32_t id = profile_add_mapping(files->profile, mapping);
		const struct file_version *known = &file_of(files, id)->version;

		if (!known->cookie || known->size == version->size)
			return;
	}
}

void live_files_note(struct live_files *files, uint32_t mapping,
		     const struct file_version *version)
{
	file_of(files, mapping)->version = *version;
}

/* The last process that was sampled in @mapping, or 0. */
static pid_t last_process(const struct profile *profile, uint32_t mapping)
{
	uint32_t id = profile->nr_samples;

	while (id-- && profile->nr_samples - id < SAMPLES_SEARCHED) {
		const struct sample *sample = &profile->samples[id];
		const uint32_t *frames = profile_frames(profile, sample);
		uint32_t pid = profile->contexts[sample->context].pid;

		for (unsigned int i = 0; i < sample->depth; i++)
			if (profile->locations[frames[i]].mapping == mapping)
				return pid == PROFILE_NONE ? 0 : pid;
	}
	return 0;
}

void live_files_submit(struct live_files *files, uint32_t id,
		       const struct job *inner)
{
	const struct mapping *mapping = &files->profile->mappings[id];
	struct live_file *file = file_of(files, id);
	struct file_request *request;
	struct job job = *inner;

	job.file = -1;
	if (file->version.cookie && files->open_cookie &&
	    workers_can_take_file(files->workers))
		job.file = files->open_cookie(file->version.cookie, files->arg);
	if (!job.pid && mapping->kind == MAPPING_FILE &&
	    (job.file < 0 || !file->pid))
		job.pid = last_process(files->profile, id);
	job.pid = job.pid ?: file->pid;
	file->pid = job.pid;

	job.input_size += sizeof(*request) + strlen(mapping->path) + 1;
	request = xcalloc(1, job.input_size);
	request->run = inner->run;
	request->input_size = inner->input_size;
	request->file = *file;
	request->kind = mapping->kind;
	request->mtime = mapping->mtime;
	request->sysroot = files->sysroot;
	snprintf(request->build_id, BUILD_ID_SIZE, "%s", mapping->build_id);
	if (inner->input_size)
		memcpy(request->input, inner->input, inner->input_size);
	memcpy((char *)request->input + inner->input_size, mapping->path,
	       strlen(mapping->path));
	job.run = run_with_file;
	job.input = request;
	workers_submit(files->workers, &job);
	free(request);
}

void live_files_free(struct live_files *files)
{
	free(files->by_mapping);
}
