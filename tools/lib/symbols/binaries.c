// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "lib/symbols/binaries.h"
#include "lib/symbols/kcore.h"

struct binary *binaries_get(struct binaries *binaries, uint32_t mapping)
{
	const struct profile *profile = binaries->profile;
	struct binary *binary;

	while (binaries->nr_mappings <= mapping)
		*ARRAY_APPEND(binaries->by_mapping, binaries->nr_mappings) =
			NULL;
	if (binaries->by_mapping[mapping])
		return binaries->by_mapping[mapping];

	binary = xcalloc(1, sizeof(*binary));
	binary->mapping = profile->mappings[mapping];
	binary->paths = binaries->paths;
	binary->image = image_find(&profile->mappings[mapping],
				   profile_info(profile, INFO_KERNEL),
				   binaries->paths, &binary->error);
	binaries->by_mapping[mapping] = binary;
	return binary;
}

void binaries_close(struct binaries *binaries, uint32_t mapping)
{
	struct binary *binary;

	if (mapping >= binaries->nr_mappings || !binaries->by_mapping[mapping])
		return;
	binary = binaries->by_mapping[mapping];
	binaries->by_mapping[mapping] = NULL;

	lines_close(binary->lines);
	symtab_free(&binary->symtab);
	image_close(binary->image);
	free(binary->lines_problem);
	free(binary->error);
	free(binary);
}

void binaries_free(struct binaries *binaries)
{
	for (size_t i = 0; i < binaries->nr_mappings; i++)
		binaries_close(binaries, i);
	free(binaries->by_mapping);
	binaries->by_mapping = NULL;
	binaries->nr_mappings = 0;
}

struct lines *binary_lines(struct binary *binary)
{
	if (binary->image && !binary->lines_read)
		binary->lines = lines_open(binary->image, binary->paths,
					   &binary->lines_problem);
	binary->lines_read = true;
	return binary->lines;
}

const struct symbol *binary_symbol(struct binary *binary, uint64_t offset)
{
	if (!binary->image)
		return NULL;
	if (!binary->symtab_read)
		symtab_read_image(&binary->symtab, binary->image);
	binary->symtab_read = true;
	return symtab_lookup(&binary->symtab, offset);
}

const char *binary_path(const struct binary *binary)
{
	return binary->image ? binary->image->code.path : KCORE_PATH;
}

static bool disassemble_running(const struct binary *binary, uint64_t offset,
				struct disassembly *code, char **error)
{
	char *why;

	if (!mapping_is_running(&binary->mapping))
		return fail(error, "%s", binary->error);
	if (kcore_disassemble(code, &binary->mapping, offset, &why))
		return true;
	fail(error, "%s (%s)", binary->error, why);
	free(why);
	return false;
}

bool binary_disassemble(struct binary *binary, uint64_t offset,
			struct disassembly *code, char **error)
{
	const struct symbol *symbol = binary_symbol(binary, offset);

	*code = (struct disassembly){};
	if (!binary->image)
		return disassemble_running(binary, offset, code, error);
	if (!symbol)
		return fail(error, "%s has no symbol at offset %#" PRIx64,
			    escape(binary->image->code.path), offset);
	return disassemble(code, binary->image, symbol->start, symbol->size,
			   NULL, error);
}
