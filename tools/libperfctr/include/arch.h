/* SPDX-License-Identifier: GPL-2.0 */
/* Programs written for perfctr 2.6 include this.  They need nothing from it. */
#include "libperfctr.h"
