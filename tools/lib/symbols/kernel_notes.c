// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include "lib/base/util.h"
#include "lib/symbols/kernel_notes.h"

static size_t note_field_size(uint32_t size)
{
	return ((size_t)size + 3) & ~(size_t)3;
}

/* @path holds bare ELF notes, as sysfs shows those of the kernel and modules. */
static bool read_build_id(const char *path, char hex[BUILD_ID_SIZE])
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char notes[4096];
	Elf32_Nhdr note;
	ssize_t size;

	if (fd < 0)
		return false;
	size = read(fd, notes, sizeof(notes));
	close(fd);
	for (size_t at = 0; size > 0 && at + sizeof(note) <= (size_t)size;) {
		const char *name = notes + at + sizeof(note);

		memcpy(&note, notes + at, sizeof(note));
		at += sizeof(note) + note_field_size(note.n_namesz) +
		      note_field_size(note.n_descsz);
		if (at <= (size_t)size && note.n_type == NT_GNU_BUILD_ID &&
		    note.n_namesz == 4 && !memcmp(name, "GNU", 4)) {
			build_id_format(hex, name + 4, note.n_descsz);
			return true;
		}
	}
	return false;
}

bool running_kernel_build_id(const struct mapping *mapping,
			     char hex[BUILD_ID_SIZE])
{
	char *path;
	bool found;

	if (mapping->kind == MAPPING_KERNEL)
		return read_build_id("/sys/kernel/notes", hex);
	if (mapping->kind != MAPPING_MODULE || strlen(mapping->path) <= 2 ||
	    strchr(mapping->path, '/'))
		return false;
	path = xasprintf("/sys/module/%.*s/notes/.note.gnu.build-id",
			 (int)strlen(mapping->path) - 2, mapping->path + 1);
	found = read_build_id(path, hex);
	free(path);
	return found;
}
