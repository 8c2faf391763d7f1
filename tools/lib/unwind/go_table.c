// SPDX-License-Identifier: GPL-2.0
#include "lib/symbols/elf_file.h"
#include "lib/symbols/frame_table.h"
#include "lib/unwind/go_table.h"

#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1

/* Within a function's record. */
#define PCSP_OFFSET 16
#define FLAGS_OFFSET_1_18 37
#define FLAGS_OFFSET_1_20 41

#define FLAG_TOP_FRAME 1
#define FLAG_WRITES_SP 2

/* A function's start, and the offset of its record. */
#define KEY_SIZE 8

/* The header's words, after its first 8 bytes. */
enum {
	NR_FUNCTIONS,
	TEXT = 2,
	PC_TABLES = 6,
	FUNCTIONS,
	NR_HEADER_WORDS
};

bool go_table_read(struct go_table *table, Elf *elf)
{
	uint64_t magic, quantum, word_size, words[NR_HEADER_WORDS];
	struct cursor cursor = {};
	GElf_Shdr header;
	Elf_Scn *section = elf_section_named(elf, ".gopclntab", &header) ?:
				   elf_section_named(elf,
						     ".data.rel.ro.gopclntab",
						     &header);
	Elf_Data *data;

	*table = (struct go_table){};
	if (!section || header.sh_size > FRAME_TABLE_LIMIT)
		return false;
	data = elf_getdata(section, NULL);
	if (!data || !data->d_buf)
		return false;
	cursor.at = data->d_buf;
	cursor.end = cursor.at + data->d_size;
	magic = cursor_unsigned(&cursor, 6);
	quantum = cursor_unsigned(&cursor, 1);
	word_size = cursor_unsigned(&cursor, 1) == 4 ? 4 : 8;
	for (int i = 0; i < NR_HEADER_WORDS; i++)
		words[i] = cursor_unsigned(&cursor, word_size);
	if (cursor.overrun || (magic != MAGIC_1_18 && magic != MAGIC_1_20) ||
	    !words[TEXT] || words[PC_TABLES] > words[FUNCTIONS] ||
	    words[FUNCTIONS] > data->d_size)
		return false;

	/* The names come first, and are left out. */
	table->bytes = (const uint8_t *)data->d_buf + words[PC_TABLES];
	table->layout = (struct go_layout){
		.text = words[TEXT],
		.size = data->d_size - words[PC_TABLES],
		.functions = words[FUNCTIONS] - words[PC_TABLES],
		.nr_functions = words[NR_FUNCTIONS],
		.flags_offset = magic == MAGIC_1_18 ? FLAGS_OFFSET_1_18 :
						      FLAGS_OFFSET_1_20,
		.pc_quantum = quantum,
	};
	return true;
}

static struct cursor cursor_at(const struct go_table *table, uint64_t offset)
{
	struct cursor cursor = { .at = table->bytes,
				 .end = table->bytes + table->layout.size };

	cursor_skip(&cursor, offset);
	return cursor;
}

static uint64_t number_at(const struct go_table *table, uint64_t offset,
			  unsigned int size)
{
	struct cursor cursor = cursor_at(table, offset);

	return cursor_unsigned(&cursor, size);
}

/* The table holds pairs: a change of the size, and for how much code it holds. */
static bool frame_size_at(const struct go_table *table, struct cursor changes,
			  uint64_t distance, long *budget, uint32_t *size)
{
	*size = UINT32_MAX;
	while (--*budget >= 0) {
		uint64_t zigzag = cursor_uleb(&changes);
		uint64_t length =
			cursor_uleb(&changes) * table->layout.pc_quantum;

		if (!zigzag || changes.overrun)
			break;
		*size += -(zigzag & 1) ^ zigzag >> 1;
		if (distance < length)
			return *size < INT32_MAX / 2;
		distance -= length;
	}
	return false;
}

static void describe_frame(const struct abi *abi, int32_t size, struct row *row)
{
	struct rule *caller = &row->regs[row->return_column];

	if (!abi->link) {
		size += abi->word_size;
		*caller = (struct rule){ RULE_AT_OFFSET,
					 .value = -abi->word_size };
	} else if (size) {
		*caller = (struct rule){ RULE_AT_OFFSET, .value = -size };
	}
	row->cfa = (struct rule){ RULE_REGISTER, abi->sp, .value = size };
	row->regs[abi->fp].kind = RULE_UNDEFINED;
}

enum step go_table_row(const struct go_table *table, uint64_t address,
		       struct thread *thread, struct row *row)
{
	const struct go_layout *layout = &table->layout;
	uint64_t key = layout->functions, wanted = address - layout->text;
	uint64_t start, record, flags, sizes;
	const struct abi *abi = thread->abi;
	uint32_t size;

	if (!layout->size)
		return STEP_NO_RULE;
	for (uint64_t nr = layout->nr_functions; nr > 1; nr -= nr / 2)
		if (number_at(table, key + nr / 2 * KEY_SIZE, 4) <= wanted)
			key += nr / 2 * KEY_SIZE;
	start = number_at(table, key, 4);
	record = layout->functions + number_at(table, key + 4, 4);
	flags = number_at(table, record + layout->flags_offset, 1);
	sizes = number_at(table, record + PCSP_OFFSET, 4);
	if (wanted < start || wanted >= number_at(table, key + KEY_SIZE, 4) ||
	    !sizes)
		return STEP_NO_RULE;

	*row = (struct row){ .return_column = abi->link ?: abi->ip };
	if (flags & FLAG_TOP_FRAME)
		row->regs[row->return_column].kind = RULE_UNDEFINED;
	else if (flags & FLAG_WRITES_SP)
		return STEP_NO_RULE;
	else if (frame_size_at(table, cursor_at(table, sizes), wanted - start,
			       &thread->budget, &size))
		describe_frame(abi, (int32_t)size, row);
	else
		return STEP_BAD_RULE;
	return STEP_DONE;
}
