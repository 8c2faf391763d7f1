/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _NMIPROF_BUILD_ID_H
#define _NMIPROF_BUILD_ID_H

#include "uapi/stream.h"

struct address_space;

/* Never starts I/O.  Returns the bytes stored, or 0. */
unsigned int np_build_id(struct address_space *mapping,
			 u8 id[NP_BUILD_ID_SIZE]);

#endif
