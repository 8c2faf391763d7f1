// SPDX-License-Identifier: GPL-2.0
/* Sets the consumer up, with /proc/nmiprof/perfctr and CPU hotplug. */
#include <linux/cpu.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>

#include "core/proc.h"
#include "perfctr/backend/perf_backend.h"
#include "perfctr/fs/files.h"
#include "perfctr/fs/graft.h"
#include "perfctr/fs/target.h"
#include "perfctr/fs/tree.h"
#include "perfctr/perfctr.h"
#include "perfctr/set/cpu.h"

static struct proc_dir_entry *machine_dir;
static enum cpuhp_state hotplug_state;

/* procfs would revoke an open file at unload, but not a mapping of it. */
static int open_machine_file(struct inode *inode, struct file *file)
{
	int err;

	if (!try_module_get(THIS_MODULE))
		return -ENOENT;
	err = np_file_open(file, (unsigned long)pde_data(inode), NP_MACHINE,
			   NULL);
	if (err)
		module_put(THIS_MODULE);
	return err;
}

static int release_machine_file(struct inode *inode, struct file *file)
{
	np_file_release(inode, file);
	module_put(THIS_MODULE);
	return 0;
}

static const struct proc_ops machine_file_ops = {
	.proc_open = open_machine_file,
	.proc_read = seq_read,
	.proc_write = np_file_write,
	.proc_lseek = seq_lseek,
	.proc_mmap = np_file_mmap,
	.proc_release = release_machine_file,
};

static int create_machine_dir(void)
{
	machine_dir = proc_mkdir("perfctr", np_proc_dir);
	if (!machine_dir)
		return -ENOMEM;

	for (unsigned long id = 0; id < NP_NR_FILES; id++) {
		if (!proc_create_data(np_file_types[id].name,
				      np_file_types[id].mode, machine_dir,
				      &machine_file_ops, (void *)id)) {
			proc_remove(machine_dir);
			return -ENOMEM;
		}
	}
	return 0;
}

static int cpu_came(unsigned int cpu)
{
	np_perf_backend_hotplug(cpu, true, np_cpu_while_paused);
	np_cpu_set_online((void *)true);
	return 0;
}

static int cpu_going(unsigned int cpu)
{
	np_cpu_set_online(NULL);
	np_perf_backend_hotplug(cpu, false, np_cpu_while_paused);
	return 0;
}

/* An interrupt reaches a CPU even if a real-time task starves its threads. */
static int follow_hotplug(void)
{
	int state;

	cpus_read_lock();
	state = cpuhp_setup_state_nocalls_cpuslocked(CPUHP_AP_ONLINE_DYN,
						     "nmiprof/perfctr:online",
						     cpu_came, cpu_going);
	if (state >= 0)
		on_each_cpu(np_cpu_set_online, (void *)true, true);
	cpus_read_unlock();
	return state;
}

int np_perfctr_init(void)
{
	int err = follow_hotplug();

	if (err < 0)
		return err;
	hotplug_state = err;

	err = create_machine_dir();
	if (err) {
		np_targets_exit();
		cpuhp_remove_state_nocalls(hotplug_state);
	}
	return err;
}

void np_perfctr_graft(void)
{
	np_graft_init();
}

void np_perfctr_exit(void)
{
	np_graft_exit();
	np_tree_exit();
	proc_remove(machine_dir);
	np_targets_exit();
	cpuhp_remove_state_nocalls(hotplug_state);
}

struct inode *np_perfctr_new_root(struct super_block *sb)
{
	return np_tree_new_root(sb);
}
