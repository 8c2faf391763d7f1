// SPDX-License-Identifier: GPL-2.0
/* Loading it flips a static key on CPU 0, while CPU 1 runs through its sites. */
#include <linux/jump_label.h>
#include <linux/kthread.h>
#include <linux/module.h>

#define TIMES_4(call) ((call), (call), (call), (call))

static unsigned int flips = 100;
module_param(flips, uint, 0);

static DEFINE_STATIC_KEY_FALSE(key);
static atomic_t taken;

static __always_inline void site(void)
{
	if (static_branch_unlikely(&key))
		atomic_inc(&taken);
}

static int run_sites(void *unused)
{
	while (!kthread_should_stop()) {
		TIMES_4(TIMES_4(TIMES_4(site())));
		cond_resched();
	}
	return 0;
}

static int __init patch_text_init(void)
{
	struct task_struct *runner;

	runner = kthread_run_on_cpu(run_sites, NULL, 1, "patch_text/%u");
	if (IS_ERR(runner))
		return PTR_ERR(runner);
	while (flips--) {
		static_branch_enable(&key);
		static_branch_disable(&key);
	}
	kthread_stop(runner);
	return atomic_read(&taken) ? 0 : -ENODATA;
}
module_init(patch_text_init);

static void __exit patch_text_exit(void)
{
}
module_exit(patch_text_exit);

MODULE_DESCRIPTION("Patches kernel text that another CPU is running");
MODULE_LICENSE("GPL");
