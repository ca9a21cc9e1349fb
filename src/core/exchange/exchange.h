/*
 * exchange.h
 *		The other systems, by format.
 */
#ifndef HLC_EXCHANGE_H
#define HLC_EXCHANGE_H

#include "core/exchange/hashing.h"

typedef struct HlcSystem
{
	const char *title; /* for messages */
	uint8_t min_log2m;
	uint8_t max_log2m;

	/* NULL where the system has no such values, or its hashing of them is not established. */
	HlcBytesHash *hash_text;
	HlcBytesHash *hash_binary;
	HlcIntegerHash *hash_integer;
	HlcDoubleHash *hash_double;

	bool text_is_utf16;		/* little-endian; otherwise UTF-8 */
	bool integers_are_text; /* in decimal */
	bool has_value_type;
} HlcSystem;

/* Only the imported formats have an entry. */
extern const HlcSystem hlc_systems[HLC_FORMAT_COUNT];

static inline bool
hlc_system_has_log2m(const HlcSystem *system, int64_t log2m)
{
	return log2m >= system->min_log2m && log2m <= system->max_log2m;
}

#endif
