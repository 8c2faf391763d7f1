// SPDX-License-Identifier: GPL-2.0
/* The order of loading and unloading. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>
#include <linux/proc_fs.h>

#include "arch/pmu.h"
#include "core/proc.h"
#include "core/text.h"
#include "histogram/histogram.h"
#include "oprofilefs/oprofilefs.h"
#include "perfctr/perfctr.h"
#include "pmu/watchdog.h"
#include "record/files.h"
#include "sampler/defaults.h"
#include "sampler/sampler.h"
#include "uapi/version.h"

static int __init nmiprof_init(void)
{
	struct np_error why = {};
	int err;

	err = np_defaults_init(&why);
	if (err)
		goto err_report;
	err = np_text_init(&why);
	if (err)
		goto err_report;
	np_pmu_init();
	err = np_samplers_init();
	if (err)
		goto err_report;

	np_proc_dir = proc_mkdir("nmiprof", NULL);
	if (!np_proc_dir) {
		err = -ENOMEM;
		goto err_samplers;
	}
	err = np_watchdog_init();
	if (err)
		goto err_proc;
	err = np_histogram_init(&why);
	if (err)
		goto err_watchdog;
	err = np_perfctr_init();
	if (err)
		goto err_histogram;
	err = np_record_init();
	if (err)
		goto err_perfctr;
	err = np_oprofilefs_init(np_perfctr_new_root);
	if (err)
		goto err_record;
	np_perfctr_graft();
	return 0;

err_record:
	np_record_exit();
err_perfctr:
	np_perfctr_exit();
err_histogram:
	np_histogram_exit();
err_watchdog:
	np_watchdog_exit();
err_proc:
	proc_remove(np_proc_dir);
err_samplers:
	np_samplers_exit();
err_report:
	if (why.text[0])
		pr_err("%s\n", why.text);
	return err;
}

static void __exit nmiprof_exit(void)
{
	np_oprofilefs_exit();
	np_record_exit();
	np_perfctr_exit();
	np_histogram_exit();
	np_watchdog_exit();
	proc_remove(np_proc_dir);
	np_samplers_exit();
}

module_init(nmiprof_init);
module_exit(nmiprof_exit);

MODULE_DESCRIPTION("Profiler on performance counters, NMIs or a timer");
MODULE_VERSION(NMIPROF_VERSION);
MODULE_ALIAS("oprofile");
MODULE_LICENSE("GPL");
