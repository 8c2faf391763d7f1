/* SPDX-License-Identifier: GPL-2.0 */
/* Says how many stacks are whole, where the rest end, and what would help. */
#ifndef NMIPROF_OPCTL_CUTS_H
#define NMIPROF_OPCTL_CUTS_H

#include "lib/profile/profile.h"

/* Lines of a heading, if the event @id has stacks. */
void cuts_print(const struct profile *profile, uint32_t id);

/* For inclusive figures with no heading.  @whose may be NULL. */
void cuts_warn(const struct profile *profile, uint32_t id, const char *whose);

#endif
