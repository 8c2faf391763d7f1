// SPDX-License-Identifier: GPL-2.0
/*
 * The last reference to a file evicts its inode, which waits for reads in
 * flight.  If a server or a FUSE daemon has to answer those, that may be never.
 * So such a reference is dropped by fput() in a kernel thread, which leaves the
 * rest to the kernel's own worker: neither a recorder nor rmmod waits for it.
 */
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/llist.h>
#include <linux/slab.h>

#include "record/pin.h"

struct remote_pin {
	struct llist_node node;
	struct file *file;
};

static LLIST_HEAD(dropped);

static void put_dropped(struct work_struct *work)
{
	struct remote_pin *remote, *next;

	llist_for_each_entry_safe(remote, next, llist_del_all(&dropped), node) {
		fput(remote->file);
		kfree(remote);
	}
}

static DECLARE_WORK(put_work, put_dropped);

void np_pin_put(const struct path *pin)
{
	struct remote_pin *remote = NULL;
	struct file *file = NULL;

	/* A filesystem revalidates if somebody else has the truth about it. */
	if (pin->dentry && pin->dentry->d_flags & DCACHE_OP_REVALIDATE)
		remote = kmalloc(sizeof(*remote), GFP_KERNEL);
	if (remote)
		file = dentry_open(pin, O_PATH, current_cred());
	path_put(pin);
	if (IS_ERR_OR_NULL(file)) {
		kfree(remote);
		return;
	}
	remote->file = file;
	llist_add(&remote->node, &dropped);
	schedule_work(&put_work);
}

void np_pins_exit(void)
{
	flush_work(&put_work);
}
