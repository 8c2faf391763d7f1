/* SPDX-License-Identifier: GPL-2.0 */
/* The files "buffer" and "stream". */
#ifndef _NMIPROF_OPROFILEFS_BUFFER_H
#define _NMIPROF_OPROFILEFS_BUFFER_H

#include <linux/fs.h>

extern const struct file_operations np_buffer_fops, np_stream_fops;

#endif
