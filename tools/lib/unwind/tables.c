// SPDX-License-Identifier: GPL-2.0
#include <gelf.h>

#include "lib/base/util.h"
#include "lib/unwind/cfa_program.h"
#include "lib/unwind/go_table.h"
#include "lib/unwind/tables.h"

#define MAX_SEGMENTS 16
#define ENTRY_CODE_SIZE 128

struct segment {
	uint64_t offset, size, address;
};

/* The keys of each section follow, then the bytes of each, and then Go's. */
struct header {
	uint32_t machine, nr_segments;
	uint64_t entry;
	struct segment segments[MAX_SEGMENTS];
	struct frame_layout sections[NR_FRAME_SECTIONS];
	struct go_layout go;
};

struct unwind_tables {
	struct header *header;
	size_t size;
	struct frame_table sections[NR_FRAME_SECTIONS];
	struct go_table go;
};

static void put(FILE *out, const void *bytes, size_t size)
{
	if (size)
		fwrite(bytes, size, 1, out);
}

void unwind_tables_write(const struct image *image, FILE *out)
{
	struct frame_table sections[NR_FRAME_SECTIONS] = {};
	Elf *elf = image->code.elf;
	struct header header = {};
	GElf_Ehdr file = {};
	struct go_table go;

	gelf_getehdr(elf, &file);
	header.machine = file.e_machine;
	header.entry = file.e_entry;
	for (size_t i = 0; i < image->nr_extents && i < MAX_SEGMENTS; i++) {
		const struct image_extent *extent = &image->extents[i];

		header.segments[header.nr_segments++] =
			(struct segment){ extent->offset, extent->size,
					  extent->address };
	}

	frame_table_read(&sections[EH_FRAME], elf, EH_FRAME);
	/* Go's .debug_frame does not say where a stack ends or is switched. */
	if (!go_table_read(&go, elf) &&
	    !frame_table_read(&sections[DEBUG_FRAME], elf, DEBUG_FRAME))
		frame_table_read(&sections[DEBUG_FRAME], image->debug.elf,
				 DEBUG_FRAME);
	for (int i = 0; i < NR_FRAME_SECTIONS; i++)
		header.sections[i] = sections[i].layout;
	header.go = go.layout;

	put(out, &header, sizeof(header));
	for (int i = 0; i < NR_FRAME_SECTIONS; i++)
		put(out, sections[i].keys,
		    sections[i].layout.nr_keys * sizeof(struct fde_key));
	for (int i = 0; i < NR_FRAME_SECTIONS; i++) {
		put(out, sections[i].bytes, sections[i].layout.size);
		frame_table_free(&sections[i]);
	}
	put(out, go.bytes, go.layout.size);
}

static const void *take(struct cursor *block, uint64_t size)
{
	const void *start = block->at;

	cursor_skip(block, size);
	return start;
}

static bool lay_out(struct unwind_tables *tables)
{
	const struct header *header = tables->header;
	struct cursor block = { .at = (const uint8_t *)header,
				.end = (const uint8_t *)header + tables->size };
	struct frame_table *sections = tables->sections;

	if (!cursor_skip(&block, sizeof(*header)))
		return false;
	for (int i = 0; i < NR_FRAME_SECTIONS; i++) {
		sections[i].layout = header->sections[i];
		sections[i].keys =
			take(&block, (uint64_t)sections[i].layout.nr_keys *
					     sizeof(struct fde_key));
	}
	for (int i = 0; i < NR_FRAME_SECTIONS; i++)
		sections[i].bytes = take(&block, sections[i].layout.size);
	tables->go.layout = header->go;
	tables->go.bytes = take(&block, header->go.size);
	return !block.overrun && header->nr_segments <= MAX_SEGMENTS;
}

struct unwind_tables *unwind_tables_adopt(void *block, size_t size)
{
	struct unwind_tables *tables = xcalloc(1, sizeof(*tables));

	tables->header = block;
	tables->size = size;
	if (block && lay_out(tables))
		return tables;
	unwind_tables_free(tables);
	return NULL;
}

struct unwind_tables *unwind_tables_of(const struct image *image)
{
	size_t size;
	char *block;
	FILE *out = xopen_memstream(&block, &size);

	unwind_tables_write(image, out);
	xclose_memstream(out);
	return unwind_tables_adopt(block, size);
}

void unwind_tables_free(struct unwind_tables *tables)
{
	if (tables)
		free(tables->header);
	free(tables);
}

size_t unwind_tables_size(const struct unwind_tables *tables)
{
	return tables->size;
}

const struct abi *unwind_tables_abi(const struct unwind_tables *tables)
{
	for (unsigned int id = 1; id < NR_ABIS; id++)
		if (abi_of(id)->machine == tables->header->machine)
			return abi_of(id);
	return NULL;
}

static bool find_address(const struct header *header, uint64_t offset,
			 uint64_t *address)
{
	for (uint32_t i = 0; i < header->nr_segments; i++) {
		const struct segment *segment = &header->segments[i];

		*address = offset - segment->offset + segment->address;
		if (offset - segment->offset < segment->size)
			return true;
	}
	return false;
}

enum step unwind_tables_row(const struct unwind_tables *tables, uint64_t offset,
			    struct thread *thread, struct row *row)
{
	uint64_t address;
	struct fde fde;

	if (!find_address(tables->header, offset, &address))
		return STEP_NO_RULE;
	for (int i = 0; i < NR_FRAME_SECTIONS; i++) {
		const struct frame_table *section = &tables->sections[i];

		if (frame_table_find(section, address, &fde))
			return run_cfa_program(section, &fde, address,
					       &thread->budget, row) ?
				       STEP_DONE :
				       STEP_BAD_RULE;
	}
	return go_table_row(&tables->go, address, thread, row);
}

bool unwind_tables_near_entry(const struct unwind_tables *tables,
			      uint64_t offset)
{
	const struct header *header = tables->header;
	uint64_t address;
	struct fde fde;

	return header->entry && find_address(header, offset, &address) &&
	       address - header->entry < ENTRY_CODE_SIZE &&
	       !frame_table_find(&tables->sections[EH_FRAME], header->entry,
				 &fde);
}
