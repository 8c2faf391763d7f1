/* SPDX-License-Identifier: GPL-2.0 */
/* The /tmp/perf-PID.map in which a running process names its JIT code. */
#ifndef NMIPROF_LIB_SYMBOLS_JIT_H
#define NMIPROF_LIB_SYMBOLS_JIT_H

#include "lib/symbols/symtab.h"

struct jit_map;

/* Notes who @pid is and where its /tmp lies, for use after it has gone. */
struct jit_map *jit_map_watch(uint32_t pid);

/* Adds to @table what the process has written since the last call. */
void jit_map_update(struct jit_map *map, struct symtab *table);

bool jit_map_is_orphan(const struct jit_map *map);
void jit_map_free(struct jit_map *map);

/* Reads a map that was saved under @root. */
void jit_map_read_saved(const char *root, uint32_t pid, struct symtab *table);

#endif
