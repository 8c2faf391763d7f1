// SPDX-License-Identifier: GPL-2.0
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
