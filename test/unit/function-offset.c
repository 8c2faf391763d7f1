// SPDX-License-Identifier: GPL-2.0
/* Prints the offset at which "opctl count --function NAME" would probe. */
#include <inttypes.h>
#include <stdio.h>

#include "opctl/count/function.h"

int main(int argc, char **argv)
{
	if (argc != 2)
		return 2;
	printf("%016" PRIx64 "\n", function_find(argv[1], NULL, 0).offset);
	return 0;
}
