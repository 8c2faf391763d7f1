/* SPDX-License-Identifier: GPL-2.0 */
/* /proc/nmiprof/stream, which gives each opener a session, and "recorders". */
#ifndef _NMIPROF_RECORD_FILES_H
#define _NMIPROF_RECORD_FILES_H

int np_record_init(void);
void np_record_exit(void);

#endif
