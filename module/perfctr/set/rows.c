// SPDX-License-Identifier: GPL-2.0
/*
 * Rows are added in the middle of a context switch, so they live in a table of
 * fixed size.  None is removed, so finding one takes no lock.
 */
#include <linux/jhash.h>
#include <linux/pid_namespace.h>
#include <linux/seq_file.h>
#include <linux/string_helpers.h>
#include <linux/vmalloc.h>

#include "compat/cgroup.h"
#include "compat/perfctr.h"
#include "perfctr/set/rows.h"

#define NR_ROWS 32768
#define MAX_PROBES 64
/* The row, after the others, for tasks that have none of their own. */
#define OTHER_ROW NR_ROWS
#define OTHER_ID (-1)

struct row_key {
	u64 cgroup;
	s64 id;
	char comm[TASK_COMM_LEN];
};

struct row {
	struct row_key key;
	bool used;
	atomic64_t counts[];
};

/* @viewer's namespace is the one in which tasks are numbered. */
struct np_rows {
	raw_spinlock_t lock;
	struct pid *viewer;
	size_t row_size;
	u8 table[] __aligned(8);
};

static struct row *row_at(const struct np_rows *rows, unsigned int index)
{
	return (struct row *)&rows->table[index * rows->row_size];
}

static void init_other_row(struct np_rows *rows)
{
	struct row *other = row_at(rows, OTHER_ROW);

	other->key = (struct row_key){ .id = OTHER_ID, .comm = "(other)" };
	other->used = true;
}

int np_rows_alloc(struct np_set *set)
{
	size_t row_size = sizeof(struct row) + set->nr * sizeof(atomic64_t);
	struct np_rows *rows;

	if (set->options.split != NP_BY_PROCESS &&
	    set->options.split != NP_BY_THREAD)
		return 0;

	rows = __vmalloc(struct_size(rows, table, (NR_ROWS + 1) * row_size),
			 GFP_KERNEL | __GFP_ZERO | __GFP_NOWARN);
	if (!rows)
		return -ENOMEM;
	raw_spin_lock_init(&rows->lock);
	rows->viewer = get_task_pid(current, PIDTYPE_PID);
	rows->row_size = row_size;
	init_other_row(rows);
	set->rows = rows;
	return 0;
}

void np_rows_zero(struct np_set *set)
{
	if (!set->rows)
		return;
	memset(set->rows->table, 0, (NR_ROWS + 1) * set->rows->row_size);
	init_other_row(set->rows);
}

void np_rows_free(struct np_set *set)
{
	if (set->rows)
		put_pid(set->rows->viewer);
	vfree(set->rows);
}

/* False for a task that has been reaped, or that the viewer cannot see. */
static bool make_key(struct row_key *key, const struct np_set *set,
		     struct task_struct *task)
{
	if (is_idle_task(task)) {
		strscpy(key->comm, "(idle)", sizeof(key->comm));
		return true;
	}

	rcu_read_lock();
	if (pid_alive(task)) {
		key->cgroup = np_cgroup_id(np_cgroup_of(task));
		if (set->options.split == NP_BY_PROCESS)
			task = READ_ONCE(task->group_leader);
		key->id = task_pid_nr_ns(task, ns_of_pid(set->rows->viewer));
		strscpy_pad(key->comm, task->comm, sizeof(key->comm));
	}
	rcu_read_unlock();
	return key->id;
}

static void claim(struct np_rows *rows, struct row *row,
		  const struct row_key *key)
{
	raw_spin_lock(&rows->lock);
	if (!row->used) {
		row->key = *key;
		/* Publishes the key; pairs with is_used(). */
		smp_store_release(&row->used, true);
	}
	raw_spin_unlock(&rows->lock);
}

static bool is_used(const struct row *row)
{
	/* Pairs with claim(). */
	return smp_load_acquire(&row->used);
}

atomic64_t *np_rows_find(const struct np_set *set, struct task_struct *task)
{
	struct np_rows *rows = set->rows;
	struct row_key key = {};
	u32 hash;

	if (!make_key(&key, set, task))
		return row_at(rows, OTHER_ROW)->counts;

	hash = jhash(&key, sizeof(key), 0);
	for (unsigned int i = 0; i < MAX_PROBES; i++) {
		struct row *row = row_at(rows, (hash + i) % NR_ROWS);

		if (!is_used(row))
			claim(rows, row, &key);
		if (!memcmp(&row->key, &key, sizeof(key)))
			return row->counts;
	}
	return row_at(rows, OTHER_ROW)->counts;
}

void np_rows_show(struct seq_file *m, const struct np_set *set)
{
	for (unsigned int i = 0; set->rows && i <= OTHER_ROW; i++) {
		const struct row *row = row_at(set->rows, i);

		if (!is_used(row))
			continue;
		seq_printf(m, "task %lld %llu", row->key.id, row->key.cgroup);
		for (unsigned int slot = 0; slot < set->nr; slot++)
			seq_put_decimal_ull(m, " ",
					    atomic64_read(&row->counts[slot]));
		seq_putc(m, ' ');
		seq_escape_str(m, row->key.comm,
			       ESCAPE_OCTAL | ESCAPE_NAP | ESCAPE_APPEND,
			       " \\");
		seq_putc(m, '\n');
	}
}
