// SPDX-License-Identifier: GPL-2.0
#include "opctl/flame/assets.h"

#define EMBED(name, path)                                          \
	asm(".pushsection .rodata\n.globl " #name "\n" #name ":\n" \
	    ".incbin \"" path "\"\n.byte 0\n.popsection")

EMBED(flame_style, "opctl/flame/flame.css");
EMBED(flame_script, "opctl/flame/flame.js");
EMBED(strip_script, "opctl/flame/strip.js");
