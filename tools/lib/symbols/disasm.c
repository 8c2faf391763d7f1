// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "lib/symbols/disasm.h"
#include "lib/symbols/elf_file.h"

struct command {
	char **argv;
	size_t argc;
};

struct listing {
	struct disassembly *code;
	const struct image_extent *extent;
	char *complaint; /* objdump's first message */
};

static void add_argument(struct command *command, char *argument)
{
	*ARRAY_APPEND(command->argv, command->argc) = argument;
}

/* The file is standard input, so that objdump reads the one that was checked. */
static void build_command(struct command *command, const struct image *image,
			  const struct image_extent *extent, uint64_t address,
			  uint64_t size, const char *const *options)
{
	add_argument(command, xstrdup(getenv("OBJDUMP") ?: "objdump"));
	add_argument(command, xstrdup("-dzC"));
	add_argument(command, xstrdup("--no-show-raw-insn"));
	add_argument(command, xasprintf("--start-address=%#" PRIx64, address));
	add_argument(command,
		     xasprintf("--stop-address=%#" PRIx64, address + size));
	if (extent->section) {
		/* In a module, only the relocations say where calls go. */
		add_argument(command, xstrdup("-r"));
		add_argument(command,
			     xasprintf("--section=%s",
				       extent_section_name(image, extent)));
	}
	while (options && *options)
		add_argument(command, xstrdup(*options++));
	add_argument(command, xstrdup("/proc/self/fd/0"));
	add_argument(command, NULL);
}

static void free_command(struct command *command)
{
	for (size_t i = 0; i < command->argc; i++)
		free(command->argv[i]);
	free(command->argv);
}

/* objdump cannot read a compressed module, but libelf has unpacked it. */
static int open_unpacked(const struct elf_file *file)
{
	const char *bytes;
	size_t size;
	int fd;

	if (!elf_file_is_packed(file))
		return fcntl(file->fd, F_DUPFD_CLOEXEC, 0);

	bytes = elf_rawfile(file->elf, &size);
	fd = memfd_create("image", MFD_CLOEXEC);
	if (fd < 0 || write(fd, bytes, size) != (ssize_t)size)
		die_errno("cannot unpack %s", escape(file->path));
	return fd;
}

/* Returns the child's output and messages, or NULL with errno set. */
static FILE *spawn(char **argv, const struct elf_file *file, pid_t *child)
{
	int input = open_unpacked(file), ends[2], error;
	posix_spawn_file_actions_t actions;

	if (input < 0 || pipe2(ends, O_CLOEXEC))
		die_errno("cannot run %s", escape(argv[0]));
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
	error = posix_spawnp(child, argv[0], &actions, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	close(input);
	close(ends[1]);
	if (!error)
		return fdopen(ends[0], "r");
	close(ends[0]);
	errno = error;
	return NULL;
}

static char *with_spaces_for_tabs(const char *text)
{
	char *copy = xstrdup(text + strspn(text, "\t "));
	size_t length = strlen(copy);

	for (char *tab = copy; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	while (length && copy[length - 1] == ' ')
		copy[--length] = '\0';
	return copy;
}

/* " R_X86_64_PLT32\tkfree-0x4" becomes a comment on the last instruction. */
static void add_relocation(struct instruction *last, const char *text)
{
	const char *target = strrchr(text, '\t');
	char *before = last->text;

	if (!target)
		return;
	last->text = xasprintf("%s  # %s", before, target + 1);
	free(before);
}

static void parse_line(struct listing *listing, const char *line)
{
	const struct image_extent *extent = listing->extent;
	struct disassembly *code = listing->code;
	struct instruction *last = NULL;
	uint64_t address;
	char *rest;

	address = strtoull(line, &rest, 16);
	if (rest == line || rest[0] != ':' ||
	    !isblank((unsigned char)rest[1])) {
		if (!listing->complaint && strstr(line, "objdump: "))
			listing->complaint = xstrdup(line);
		return;
	}

	if (code->nr_instructions)
		last = &code->instructions[code->nr_instructions - 1];
	if (last && line[0] == '\t')
		add_relocation(last, rest);
	else if (!last || address > last->address)
		*ARRAY_APPEND(code->instructions,
			      code->nr_instructions) = (struct instruction){
			.offset = address - extent->address + extent->offset,
			.address = address,
			.text = with_spaces_for_tabs(rest + 1),
		};
}

static void parse_output(struct listing *listing, FILE *output)
{
	char *line = NULL;
	size_t room;

	while (getline(&line, &room, output) > 0) {
		*strchrnul(line, '\n') = '\0';
		parse_line(listing, line);
	}
	free(line);
}

bool disassemble(struct disassembly *code, const struct image *image,
		 uint64_t offset, uint64_t size, const char *const *options,
		 char **error)
{
	struct listing listing = { code, image_extent_at(image, offset), NULL };
	struct command command = {};
	FILE *output;
	pid_t child;

	*code = (struct disassembly){};
	if (!listing.extent)
		return fail(error, "%s has no code at offset %#" PRIx64,
			    escape(image->code.path), offset);

	build_command(&command, image, listing.extent,
		      extent_address(listing.extent, offset), size, options);
	output = spawn(command.argv, &image->code, &child);
	if (output) {
		parse_output(&listing, output);
		fclose(output);
		waitpid(child, NULL, 0);
	}

	if (!output)
		fail(error, "cannot run %s, which is part of binutils: %s",
		     escape(command.argv[0]), strerror(errno));
	else if (!code->nr_instructions)
		fail(error,
		     "no instructions from %s (%s); for another architecture, set OBJDUMP",
		     escape(image->code.path),
		     escape(listing.complaint ?:
						"objdump found no code there"));
	free(listing.complaint);
	free_command(&command);
	return code->nr_instructions;
}

void disassembly_free(struct disassembly *code)
{
	for (size_t i = 0; i < code->nr_instructions; i++)
		free(code->instructions[i].text);
	free(code->instructions);
	*code = (struct disassembly){};
}

const struct instruction *disassembly_at(const struct disassembly *code,
					 uint64_t offset)
{
	size_t low = 0, high = code->nr_instructions;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (code->instructions[middle].offset <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? &code->instructions[low - 1] : NULL;
}
