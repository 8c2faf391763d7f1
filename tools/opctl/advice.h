/* SPDX-License-Identifier: GPL-2.0 */
/* What to do differently next time, where something would help. */
#ifndef NMIPROF_OPCTL_ADVICE_H
#define NMIPROF_OPCTL_ADVICE_H

#include "lib/profile/profile.h"

/* For samples lost that way.  NULL if nothing would help. */
const char *advice_on_loss(const struct profile *profile, enum tally cause);

/* How to get more samples of @event.  To be freed. */
char *advice_on_few(const struct profile *profile, const struct event *event);

/* Why @event has none at all, and what to do.  To be freed. */
char *advice_on_none(const struct profile *profile, const struct event *event);

/* NULL unless the target mostly waited, unseen.  To be freed. */
char *advice_on_waiting(const struct profile *profile);

#endif
