// SPDX-License-Identifier: GPL-2.0
/* An ELF file, as a program, a module and a kernel. */
#include "lib/symbols/image.h"
#include "symtab.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	for (int kind = MAPPING_FILE; kind <= MAPPING_MODULE; kind++) {
		struct mapping mapping = { .kind = kind,
					   .path = "/input",
					   .build_id = "" };
		const struct image_paths paths = {};
		struct symtab table = {};
		struct elf_file file;
		struct image *image;
		char *error = NULL;

		if (!elf_file_from_memory(&file, data, size, mapping.path))
			break;
		image = image_from_file(&mapping, file, &paths, &error);
		if (image)
			symtab_read_image(&table, image);
		check_and_free(&table);
		image_close(image);
		free(error);
	}
	return 0;
}
