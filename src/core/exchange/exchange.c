/*
 * exchange.c
 *		The table of the other systems, and the steps that their codecs share.
 */
#include "core/exchange/exchange.h"

#include "core/kernels/registers.h"

#define DATASKETCHES                                                                               \
	.codec = &hlc_datasketches_codec, .hash_text = hlc_datasketches_hash_bytes,                    \
	.hash_binary = hlc_datasketches_hash_bytes, .hash_integer = hlc_datasketches_hash_integer,     \
	.hash_double = hlc_datasketches_hash_double

const HlcSystem hlc_systems[HLC_FORMAT_COUNT] = {
	[HLC_REDIS] = {.codec = &hlc_redis_codec,
				   .hash_text = hlc_redis_hash_bytes,
				   .hash_binary = hlc_redis_hash_bytes,
				   .integers_are_text = true},
	[HLC_DATASKETCHES] = {DATASKETCHES},
	[HLC_DATASKETCHES_UTF16] = {DATASKETCHES, .text_is_utf16 = true},
	[HLC_BIGQUERY] = {.codec = &hlc_bigquery_codec,
					  .hash_text = hlc_bigquery_hash_bytes,
					  .hash_binary = hlc_bigquery_hash_bytes,
					  .hash_integer = hlc_bigquery_hash_integer,
					  .has_value_type = true},
	[HLC_TRINO] = {.codec = &hlc_trino_codec,
				   .hash_text = hlc_trino_hash_bytes,
				   .hash_integer = hlc_trino_hash_integer,
				   .hash_double = hlc_trino_hash_double},
};

HlcStatus
hlc_import_start(HlcSketch *sketch, int64_t log2m)
{
	HlcFormatId format = sketch->params.format;

	if (!hlc_codec_has_log2m(hlc_systems[format].codec, log2m))
		return HLC_BAD_LOG2M;
	*sketch = hlc_sketch_empty(hlc_schema2_params(format, (int) log2m), HLC_SCRATCH);
	return HLC_OK;
}

HlcStatus
hlc_import(HlcBuffer *stored, HlcFormatId format, const uint8_t *bytes, size_t size)
{
	HlcSketch sketch = {.params.format = (uint8_t) format};
	HlcStatus status = hlc_systems[format].codec->read(&sketch, bytes, size);

	if (status == HLC_OK && sketch.form == HLC_FORM_REGISTERS &&
		hlc_register_kernels()->highest(sketch.registers, hlc_column_count(sketch.params), 8) >
			hlc_top_level(sketch.params))
		status = HLC_BAD_REGISTER;
	if (status == HLC_OK)
		*stored = hlc_sketch_write(&sketch, HLC_SPARSE_AUTO);
	hlc_sketch_free(&sketch);
	return status;
}

HlcCell *
hlc_few_cells(HlcSketch *sketch, size_t limit, size_t *count)
{
	hlc_sketch_drop_hashes(sketch);
	if (sketch->form == HLC_FORM_REGISTERS)
	{
		*count = hlc_register_kernels()->count_nonzero(sketch->registers,
													   hlc_column_count(sketch->params), 8);
		if (*count > limit)
			return NULL;
	}

	HlcCell *cells = hlc_sketch_cells(sketch, count);

	if (*count <= limit)
		return cells;
	hlc_host_free(cells);
	return NULL;
}

HlcStatus
hlc_export(HlcBuffer *bytes, const HlcView *view)
{
	HlcSketch sketch = hlc_sketch_absent(HLC_SCRATCH);
	HlcStatus status = hlc_sketch_absorb(&sketch, view, HLC_JOIN_SAME_PRECISION);

	if (status == HLC_OK)
		*bytes = hlc_systems[view->params.format].codec->write(&sketch);
	hlc_sketch_free(&sketch);
	return status;
}
