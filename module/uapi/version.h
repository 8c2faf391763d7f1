/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
#ifndef _UAPI_NMIPROF_VERSION_H
#define _UAPI_NMIPROF_VERSION_H

#define NMIPROF_VERSION "1.1"

#endif
