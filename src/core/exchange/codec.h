/*
 * codec.h
 *		The codecs, one for each system's bytes, and what they share.
 */
#ifndef HLC_EXCHANGE_CODEC_H
#define HLC_EXCHANGE_CODEC_H

#include "core/sketch.h"

typedef struct HlcCodec
{
	const char *title; /* the system's name, for messages */
	uint8_t min_log2m;
	uint8_t max_log2m;

	/* Whether the bytes begin as this system writes them. */
	bool (*recognizes)(const uint8_t *bytes, size_t size);

	/*
	 * Takes an absent sketch that has only its format, and sets its log2m with hlc_import_start().
	 * It must not allocate by what the bytes declare, before it has seen that they hold as much.
	 */
	HlcStatus (*read)(HlcSketch *sketch, const uint8_t *bytes, size_t size);

	/* Takes a sketch in the form EMPTY, CELLS or REGISTERS, which it may spoil. */
	HlcBuffer (*write)(HlcSketch *sketch);
} HlcCodec;

extern const HlcCodec hlc_redis_codec;
extern const HlcCodec hlc_datasketches_codec;
extern const HlcCodec hlc_bigquery_codec;
extern const HlcCodec hlc_trino_codec;

static inline bool
hlc_codec_has_log2m(const HlcCodec *codec, int64_t log2m)
{
	return log2m >= codec->min_log2m && log2m <= codec->max_log2m;
}

static inline HlcStatus
hlc_check_size(size_t size, uint64_t expected)
{
	return size < expected ? HLC_TRUNCATED : size > expected ? HLC_TRAILING_BYTES : HLC_OK;
}

/* Gives a sketch that is being read its log2m, if its system has that one. */
extern HlcStatus hlc_import_start(HlcSketch *sketch, int64_t log2m);

/* The sketch's registers, a byte each. hlc_import() checks the levels that a reader puts there. */
static inline uint8_t *
hlc_dense_registers(HlcSketch *sketch)
{
	hlc_sketch_make_dense(sketch);
	return sketch->registers;
}

/* Cells on their way into a sketch, which takes many at once more quickly than each alone. */
typedef struct HlcCellBatch
{
	HlcSketch *sketch;
	size_t count;
	HlcCell cells[1024];
} HlcCellBatch;

static inline void
hlc_batch_start(HlcCellBatch *batch, HlcSketch *sketch)
{
	batch->sketch = sketch;
	batch->count = 0;
}

static inline void
hlc_batch_flush(HlcCellBatch *batch)
{
	if (batch->count > 0)
		hlc_sketch_add_cells(batch->sketch, batch->cells, batch->count);
	batch->count = 0;
	hlc_host_poll();
}

static inline void
hlc_batch_add(HlcCellBatch *batch, HlcCell cell)
{
	if (HLC_UNLIKELY(batch->count == HLC_LENGTH(batch->cells)))
		hlc_batch_flush(batch);
	batch->cells[batch->count++] = cell;
}

/*
 * Counts the non-zero registers. Returns their cells as hlc_sketch_cells() does, or NULL if there
 * are more than `limit`.
 */
extern HlcCell *hlc_few_cells(HlcSketch *sketch, size_t limit, size_t *count);

#endif
