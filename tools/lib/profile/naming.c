// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "lib/base/util.h"
#include "lib/profile/naming.h"

void build_id_format(char hex[BUILD_ID_SIZE], const void *bytes, size_t size)
{
	hex[0] = '\0';
	for (size_t i = 0; i < size && 2 * i + 2 < BUILD_ID_SIZE; i++)
		snprintf(hex + 2 * i, 3, "%02x", ((const uint8_t *)bytes)[i]);
}

void location_set_symbol(struct profile *profile, uint32_t location,
			 const char *system_name, uint64_t start)
{
	struct location *place = &profile->locations[location];
	struct function function = { .system_name = system_name,
				     .start = start,
				     .mapping = place->mapping };
	char *plain;

	place->function = profile_find_function(profile, place->mapping, start,
						system_name);
	if (place->function != PROFILE_NONE)
		return;
	plain = demangle(system_name);
	function.name = plain ? plain : system_name;
	place->function = profile_add_function(profile, &function);
	free(plain);
}

void location_set_function(struct profile *profile, uint32_t location,
			   uint32_t function)
{
	if (profile->locations[location].function == function)
		return;
	profile->locations[location].function = function;
	*ARRAY_APPEND(profile->renamed, profile->nr_renamed) = location;
}

const char *nameless_function(char buffer[LOCATION_NAME_SIZE], uint64_t start)
{
	snprintf(buffer, LOCATION_NAME_SIZE, "0x%" PRIx64, start);
	return buffer;
}

bool is_nameless(const char *name, uint64_t start)
{
	char buffer[LOCATION_NAME_SIZE];

	return name[0] == '0' &&
	       !strcmp(name, nameless_function(buffer, start));
}

bool location_has_name(const struct profile *profile, uint32_t location)
{
	uint32_t id = profile->locations[location].function;

	return id != PROFILE_NONE && !is_nameless(profile->functions[id].name,
						  profile->functions[id].start);
}

static uint32_t hash_location(const struct location *location)
{
	return hash_finish(
		hash_word(hash_word(0, location->mapping), location->offset));
}

void profile_apply_late_names(struct profile *profile)
{
	struct index unnamed = {};

	for (uint32_t id = 0; id < profile->nr_locations; id++) {
		const struct location *late = &profile->locations[id];
		uint32_t hash = hash_location(late);

		if (late->function == PROFILE_NONE) {
			index_add(&unnamed, hash, id);
			continue;
		}
		index_for_each(&unnamed, hash, slot) {
			struct location *early = &profile->locations[slot->id];

			if (early->mapping == late->mapping &&
			    early->offset == late->offset &&
			    early->function == PROFILE_NONE)
				early->function = late->function;
		}
	}
	index_free(&unnamed);
}

bool mapping_is_unread(const struct mapping *mapping)
{
	return *mapping->problem &&
	       strcmp(mapping->problem, PROBLEM_STRIPPED) != 0 &&
	       strcmp(mapping->problem, PROBLEM_GAPS) != 0;
}

void mapping_set_problem(struct profile *profile, uint32_t mapping,
			 const char *problem)
{
	profile->mappings[mapping].problem =
		strtab_intern(&profile->strings, problem);
}

void mapping_set_build_id(struct profile *profile, uint32_t id, const char *hex)
{
	struct mapping *mapping = &profile->mappings[id];

	if (*mapping->build_id || !*hex || hex[strspn(hex, "0123456789abcdef")])
		return;
	mapping->build_id = strtab_intern(&profile->strings, hex);
	mapping->mtime = 0;
}
