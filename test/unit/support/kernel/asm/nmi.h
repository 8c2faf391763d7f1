/* SPDX-License-Identifier: GPL-2.0 */
/* See ../x86.h. */
