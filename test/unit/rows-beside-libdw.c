// SPDX-License-Identifier: GPL-2.0
/*
 * rows-beside-libdw FILE: at the first and last address of each row that libdw
 * finds in the file's .eh_frame, ours must say the same.  Prints how many.
 */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>

#include "lib/base/util.h"
#include "lib/unwind/cfa_program.h"

static bool same_cfa(Dwarf_Frame *frame, const struct rule *rule)
{
	Dwarf_Op *ops;
	size_t nr;

	if (dwarf_frame_cfa(frame, &ops, &nr) || !nr)
		return rule->kind == RULE_UNSPECIFIED;
	if (nr > 1 || ops->atom != DW_OP_bregx)
		return rule->kind == RULE_EXPRESSION;
	return rule->kind == RULE_REGISTER && ops->number == rule->reg &&
	       (int64_t)ops->number2 == rule->value;
}

static bool same_rule(Dwarf_Frame *frame, int reg, const struct row *row)
{
	const struct rule *rule = &row->regs[reg];
	Dwarf_Op room[3], *ops;
	bool is_value;
	size_t nr;

	if (dwarf_frame_register(frame, reg, room, &ops, &nr))
		return false;
	if (!nr)
		return rule->kind == RULE_UNSPECIFIED ||
		       rule->kind == (ops ? RULE_UNDEFINED : RULE_SAME);
	is_value = ops[nr - 1].atom == DW_OP_stack_value;
	if (ops != room)
		return rule->kind == (is_value ? RULE_EXPRESSION :
						 RULE_AT_EXPRESSION) &&
		       ops[1].atom == row->section[rule->value];
	if (ops->atom == DW_OP_regx)
		return rule->kind == RULE_REGISTER && rule->reg == ops->number;
	/* libdw's own defaults: the stack pointer is the CFA. */
	if (is_value && nr == 2 && rule->kind == RULE_UNSPECIFIED)
		return true;
	return rule->kind == (is_value ? RULE_OFFSET : RULE_AT_OFFSET) &&
	       rule->value == (nr - is_value > 1 ? (int64_t)ops[1].number : 0);
}

/* libdw's row is from @start to @last. */
static void compare(const struct frame_table *table, Dwarf_Frame *frame,
		    uint64_t address, uint64_t start, uint64_t last)
{
	long budget = LONG_MAX;
	bool signal_frame;
	int column = dwarf_frame_info(frame, NULL, NULL, &signal_frame);
	struct row row;
	struct fde fde;

	if (!frame_table_find(table, address, &fde) ||
	    !run_cfa_program(table, &fde, address, &budget, &row))
		die("we have no row at %#" PRIx64, address);
	if (address - row.before != start || address + row.after != last)
		die("the row at %#" PRIx64 " has another extent", address);
	if (column != row.return_column || signal_frame != row.signal_frame ||
	    !same_cfa(frame, &row.cfa))
		die("the CFA differs at %#" PRIx64, address);
	for (int reg = 0; reg < NP_STREAM_MAX_REGS; reg++)
		if (!same_rule(frame, reg, &row))
			die("register %d differs at %#" PRIx64, reg, address);
}

int main(int argc, char **argv)
{
	struct frame_table table;
	unsigned long rows = 0;
	Dwarf_CFI *cfi;
	Elf *elf;

	if (argc != 2)
		die("usage: rows-beside-libdw FILE");
	elf_version(EV_CURRENT);
	elf = elf_begin(open(argv[1], O_RDONLY), ELF_C_READ, NULL);
	cfi = dwarf_getcfi_elf(elf);
	if (!cfi || !frame_table_read(&table, elf, EH_FRAME))
		die("%s has no table", argv[1]);

	for (uint32_t i = 0; i < table.layout.nr_keys; i++) {
		uint64_t at = table.layout.start_base + table.keys[i].start;
		uint64_t next = i + 1 < table.layout.nr_keys ?
					table.layout.start_base +
						table.keys[i + 1].start :
					UINT64_MAX;
		Dwarf_Frame *frame;
		Dwarf_Addr end;

		for (; at < next && !dwarf_cfi_addrframe(cfi, at, &frame);
		     at = end, rows++) {
			dwarf_frame_info(frame, NULL, &end, NULL);
			compare(&table, frame, at, at, end - 1);
			compare(&table, frame, end - 1, at, end - 1);
			free(frame);
		}
	}
	printf("%lu\n", rows);
	return 0;
}
