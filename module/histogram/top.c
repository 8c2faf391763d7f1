// SPDX-License-Identifier: GPL-2.0
/* /proc/nmiprof/top: the hot list, for a machine that has only cat. */
#include <linux/list_sort.h>
#include <linux/math64.h>
#include <linux/seq_file.h>
#include <linux/slab.h>

#include "core/access.h"
#include "core/symbol.h"
#include "core/text.h"
#include "histogram/bins.h"
#include "histogram/names.h"
#include "histogram/profile.h"

struct row {
	struct list_head node;
	u64 count;
	char name[];
};

/* Taken at open, so that the rows of one reader add up. */
struct snapshot {
	struct list_head rows;
	u64 total;
	struct np_symbol symbol;
};

static int add_row(void *context, const char *name, u64 count)
{
	struct snapshot *snapshot = context;
	size_t size = strlen(name) + 1;
	struct row *row;

	if (!count)
		return 0;
	row = kmalloc(struct_size(row, name, size), GFP_KERNEL_ACCOUNT);
	if (!row)
		return -ENOMEM;
	row->count = count;
	memcpy(row->name, name, size);
	list_add_tail(&row->node, &snapshot->rows);
	snapshot->total += count;
	return 0;
}

static unsigned long bin_address(unsigned long bin)
{
	return np_stext + (bin << np_bins.shift);
}

static u32 bin_count(unsigned long bin)
{
	return atomic_read(&np_bins.counts[bin]);
}

/* A bin counts for the symbol in which it begins. */
static int add_text_rows(struct snapshot *snapshot)
{
	struct np_symbol *symbol = &snapshot->symbol;
	unsigned long bin = 0;
	u64 count, nameless = 0;
	int err = 0;

	while (!err && np_bins.counts && bin < np_bins.nr) {
		if (!bin_count(bin)) {
			bin++;
			continue;
		}
		if (!np_symbol_find(symbol, bin_address(bin))) {
			nameless += bin_count(bin++);
			continue;
		}
		for (count = 0;
		     bin < np_bins.nr && bin_address(bin) < symbol->end; bin++)
			count += bin_count(bin);
		err = add_row(snapshot, symbol->name, count);
		cond_resched();
	}
	/* Not unknown: the bins have these, and a System.map names them. */
	return err ?: add_row(snapshot, "*text*", nameless);
}

static int hotter_first(void *unused, const struct list_head *a,
			const struct list_head *b)
{
	const struct row *x = list_entry(a, struct row, node);
	const struct row *y = list_entry(b, struct row, node);

	if (x->count != y->count)
		return x->count < y->count;
	return strcmp(x->name, y->name);
}

static int take_snapshot(struct snapshot *snapshot)
{
	struct np_totals totals;
	u64 unknown;
	int err;

	mutex_lock(&np_histogram_lock);
	np_bins_drain();
	np_bins_totals(&totals);
	unknown = totals.unnamed + np_names_unknown();
	err = add_text_rows(snapshot);
	if (!err)
		err = np_names_walk(add_row, snapshot);
	mutex_unlock(&np_histogram_lock);

	if (!err)
		err = add_row(snapshot, NP_UNKNOWN_NAME, unknown);
	list_sort(NULL, &snapshot->rows, hotter_first);
	return err;
}

static void *top_start(struct seq_file *m, loff_t *pos)
{
	struct snapshot *snapshot = m->private;

	return seq_list_start(&snapshot->rows, *pos);
}

static void *top_next(struct seq_file *m, void *node, loff_t *pos)
{
	struct snapshot *snapshot = m->private;

	return seq_list_next(node, &snapshot->rows, pos);
}

static void top_stop(struct seq_file *m, void *node)
{
}

static int top_show(struct seq_file *m, void *node)
{
	const struct row *row = list_entry(node, struct row, node);
	struct snapshot *snapshot = m->private;
	u32 hundredths =
		DIV64_U64_ROUND_CLOSEST(row->count * 10000, snapshot->total);

	seq_printf(m, "%llu %u.%02u ", row->count, hundredths / 100,
		   hundredths % 100);
	seq_escape_str(m, row->name, ESCAPE_OCTAL | ESCAPE_NAP, NULL);
	seq_putc(m, '\n');
	return 0;
}

static const struct seq_operations top_ops = {
	.start = top_start,
	.next = top_next,
	.stop = top_stop,
	.show = top_show,
};

int np_top_release(struct inode *inode, struct file *file)
{
	struct seq_file *m = file->private_data;
	struct snapshot *snapshot = m->private;
	struct row *row, *next;

	list_for_each_entry_safe(row, next, &snapshot->rows, node)
		kfree(row);
	return seq_release_private(inode, file);
}

int np_top_open(struct inode *inode, struct file *file)
{
	struct snapshot *snapshot;
	int err;

	/* /proc/kallsyms too shows BPF programs only to the privileged. */
	if (!np_privileged(file))
		return -EPERM;

	snapshot = __seq_open_private(file, &top_ops, sizeof(*snapshot));
	if (!snapshot)
		return -ENOMEM;
	INIT_LIST_HEAD(&snapshot->rows);
	err = take_snapshot(snapshot);
	if (err)
		np_top_release(inode, file);
	return err;
}
