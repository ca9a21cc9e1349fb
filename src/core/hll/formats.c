/*
 * formats.c
 *		The table of formats. A new format is a number in HlcFormatId and a row here.
 */
#include "core/hll/format.h"

#include "core/hll/exchange/codec.h"
#include "core/hll/exchange/hashing.h"

#define HAS(representation) (1U << (representation))
#define HAS_REGISTERS (HAS(HLC_EMPTY) | HAS(HLC_SPARSE) | HAS(HLC_FULL))

/* sqrt(3 ln 2 - 1), rounded as in the HyperLogLog paper that cell.h names. */
#define REGISTER_ERROR 1.04

/* sqrt(6 ln 2) / pi, since a column's Fisher information tends to pi^2 / (6 ln 2). */
#define BITMAP_ERROR 0.649
#define THETA_ERROR 1.0

/* Druid and Hive give the library text as UTF-16, and so fill other registers than Spark does. */
#define DATASKETCHES_FORMAT(format_name, utf16)                                                    \
	{                                                                                              \
		.name = (format_name), .schema_version = 2, .stores_value_type = true, .min_log2m = 4,     \
		.max_log2m = 21, .default_log2m = 12, .representations = HAS_REGISTERS,                    \
		.cell_rule = HLC_LEVEL_FROM_OWN_WORD, .error_factor = REGISTER_ERROR,                      \
		.system = {.title = "DataSketches",                                                        \
				   .min_log2m = 4,                                                                 \
				   .codec = &hlc_datasketches_codec,                                               \
				   .hash_text = hlc_datasketches_hash_bytes,                                       \
				   .hash_binary = hlc_datasketches_hash_bytes,                                     \
				   .hash_integer = hlc_datasketches_hash_integer,                                  \
				   .hash_double = hlc_datasketches_hash_double,                                    \
				   .text_is_utf16 = (utf16)},                                                      \
	}

const HlcFormat hlc_formats[HLC_FORMAT_COUNT] = {
	[HLC_CLASSIC] = {.name = "classic",
					 .schema_version = 1,
					 .min_log2m = 0,
					 .max_log2m = HLC_MAX_LOG2M,
					 .default_log2m = HLC_DEFAULT_LOG2M,
					 .representations = HAS_REGISTERS | HAS(HLC_EXPLICIT) | HAS(HLC_UNDEFINED),
					 .cell_rule = HLC_COLUMN_FROM_LOW_BITS,
					 .error_factor = REGISTER_ERROR},
	[HLC_BITMAP] = {.name = "bitmap",
					.schema_version = 2,
					.min_log2m = 4,
					.max_log2m = 20,
					.default_log2m = HLC_DEFAULT_LOG2M,
					.representations = HAS(HLC_EMPTY) | HAS(HLC_EXPLICIT) | HAS(HLC_PLANES),
					.keeps_tokens = true,
					.cell_rule = HLC_COLUMN_FROM_LOW_BITS,
					.error_factor = BITMAP_ERROR},
	[HLC_REDIS] = {.name = "redis",
				   .schema_version = 2,
				   .stores_value_type = true,
				   .min_log2m = 4,
				   .max_log2m = 14,
				   .default_log2m = 14,
				   .representations = HAS_REGISTERS,
				   .cell_rule = HLC_COLUMN_FROM_LOW_BITS,
				   .error_factor = REGISTER_ERROR,
				   .system = {.title = "Redis",
							  .min_log2m = 14,
							  .codec = &hlc_redis_codec,
							  .hash_text = hlc_redis_hash_bytes,
							  .hash_binary = hlc_redis_hash_bytes,
							  .integers_are_text = true}},
	[HLC_DATASKETCHES] = DATASKETCHES_FORMAT("datasketches", false),
	[HLC_DATASKETCHES_UTF16] = DATASKETCHES_FORMAT("datasketches-utf16", true),
	[HLC_BIGQUERY] = {.name = "bigquery",
					  .schema_version = 2,
					  .stores_value_type = true,
					  .min_log2m = 4,
					  .max_log2m = 24,
					  .default_log2m = 15,
					  .representations = HAS_REGISTERS,
					  .cell_rule = HLC_COLUMN_FROM_HIGH_BITS,
					  .error_factor = REGISTER_ERROR,
					  .system = {.title = "BigQuery",
								 .min_log2m = 4,
								 .codec = &hlc_bigquery_codec,
								 .hash_text = hlc_bigquery_hash_bytes,
								 .hash_binary = hlc_bigquery_hash_bytes,
								 .hash_integer = hlc_bigquery_hash_integer,
								 .has_value_type = true}},
	[HLC_TRINO] = {.name = "trino",
				   .schema_version = 2,
				   .stores_value_type = true,
				   .min_log2m = 4,
				   .max_log2m = 16,
				   .default_log2m = 12,
				   .representations = HAS_REGISTERS,
				   .cell_rule = HLC_COLUMN_FROM_HIGH_BITS,
				   .error_factor = REGISTER_ERROR,
				   .system = {.title = "Trino",
							  .min_log2m = 4,
							  .codec = &hlc_trino_codec,
							  .hash_text = hlc_trino_hash_bytes,
							  .hash_integer = hlc_trino_hash_integer,
							  .hash_double = hlc_trino_hash_double,
							  .decimals_are_doubles = true}},
	[HLC_THETA] = {.name = "theta",
				   .schema_version = 2,
				   .min_log2m = 4,
				   .max_log2m = 22,
				   .default_log2m = 12,
				   .representations = HAS(HLC_EMPTY) | HAS(HLC_EXPLICIT) | HAS(HLC_SAMPLE),
				   .error_factor = THETA_ERROR,
				   .system = {.title = "DataSketches Theta", .min_log2m = 4}},
};
