/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/* /proc/nmiprof/watchdog */
#ifndef _UAPI_NMIPROF_WATCHDOG_H
#define _UAPI_NMIPROF_WATCHDOG_H

#include <linux/ioctl.h>

/*
 * Keeps the NMI watchdog off until this descriptor is closed, and then until the
 * pmu source is free.  Returns 1 if it is to be turned on again, and 0 if it was off.
 */
#define NP_IOC_PAUSE_WATCHDOG _IO('N', 0xd0)

#endif
