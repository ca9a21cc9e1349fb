/*
 * exchange.c
 *		The table of the other systems.
 */
#include "core/exchange/exchange.h"

#define DATASKETCHES                                                                               \
	.title = "DataSketches", .min_log2m = 4, .max_log2m = 21,                                      \
	.hash_text = hlc_datasketches_hash_bytes, .hash_binary = hlc_datasketches_hash_bytes,          \
	.hash_integer = hlc_datasketches_hash_integer, .hash_double = hlc_datasketches_hash_double

const HlcSystem hlc_systems[HLC_FORMAT_COUNT] = {
	[HLC_REDIS] = {.title = "Redis",
				   .min_log2m = 14,
				   .max_log2m = 14,
				   .hash_text = hlc_redis_hash_bytes,
				   .hash_binary = hlc_redis_hash_bytes,
				   .integers_are_text = true},
	[HLC_DATASKETCHES] = {DATASKETCHES},
	[HLC_DATASKETCHES_UTF16] = {DATASKETCHES, .text_is_utf16 = true},
	[HLC_BIGQUERY] = {.title = "BigQuery",
					  .min_log2m = 4,
					  .max_log2m = 24,
					  .hash_text = hlc_bigquery_hash_bytes,
					  .hash_binary = hlc_bigquery_hash_bytes,
					  .hash_integer = hlc_bigquery_hash_integer,
					  .has_value_type = true},
	[HLC_TRINO] = {.title = "Trino",
				   .min_log2m = 4,
				   .max_log2m = 16,
				   .hash_text = hlc_trino_hash_bytes,
				   .hash_integer = hlc_trino_hash_integer,
				   .hash_double = hlc_trino_hash_double},
};
