/* SPDX-License-Identifier: GPL-2.0 */
/* Pausing the NMI watchdog, whose counter keeps the pmu source from all of them. */
#ifndef _NMIPROF_WATCHDOG_H
#define _NMIPROF_WATCHDOG_H

int np_watchdog_init(void);

/* After the last consumer has given up the counters. */
void np_watchdog_exit(void);

#endif
