/*
 * trino.c
 *		Airlift's HyperLogLog, which Trino, Presto and Athena cast to and from varbinary.
 *
 * A tag and log2m come first, and numbers are little-endian. A sparse body is a 16-bit count of
 * 32-bit entries: a hash's top 26 bits, then 6 bits that count the zeros that follow them. A dense
 * body is the lowest level, a nibble above it for each register, and the overflows: a 16-bit count,
 * that many 16-bit columns, and for each a byte to add to its nibble of 15. Version 1 has no count
 * and room for one overflow.
 */
#include "core/exchange/codec.h"
#include "core/exchange/hashing.h"
#include "core/exchange/nibbles.h"
#include "core/kernels/registers.h"

enum
{
	TAG_SPARSE_V1, /* which no current reader takes */
	TAG_DENSE_V1,
	TAG_SPARSE,
	TAG_DENSE,
};

#define HEADER_SIZE 2
#define SPARSE_HEADER_SIZE (HEADER_SIZE + 2)
#define DENSE_HEADER_SIZE (HEADER_SIZE + 1)

#define ZERO_COUNT_BITS 6
#define SUFFIX_BITS 38

static bool
trino_recognizes(const uint8_t *bytes, size_t size)
{
	return size >= HEADER_SIZE && bytes[0] <= TAG_DENSE &&
		   hlc_codec_has_log2m(&hlc_trino_codec, bytes[1]);
}

static HlcStatus
read_sparse(HlcSketch *sketch, const uint8_t *bytes, size_t size)
{
	size_t count = hlc_load_le16(bytes + HEADER_SIZE);
	uint64_t least_prefix = 0;
	HlcCellBatch batch;

	if (count > INT16_MAX)
		return HLC_BAD_COUNT;
	HLC_TRY(hlc_check_size(size, SPARSE_HEADER_SIZE + 4 * count));
	hlc_batch_start(&batch, sketch);
	for (size_t i = 0; i < count; i++)
	{
		uint32_t entry = hlc_load_le32(bytes + SPARSE_HEADER_SIZE + 4 * i);
		uint64_t prefix = entry >> ZERO_COUNT_BITS;
		unsigned zeros = entry % (1 << ZERO_COUNT_BITS);

		if (prefix < least_prefix)
			return HLC_UNSORTED;
		if (zeros > SUFFIX_BITS)
			return HLC_BAD_REGISTER;
		least_prefix = prefix + 1;

		/* The least hash that has this entry. */
		uint64_t hash = prefix << SUFFIX_BITS | UINT64_C(1) << (SUFFIX_BITS - 1) >> zeros;

		hlc_batch_add(&batch, hlc_cell_of_high_bits(hash, sketch->params.log2m));
	}
	hlc_batch_flush(&batch);
	return HLC_OK;
}

static HlcStatus
read_dense(HlcSketch *sketch, const uint8_t *bytes, size_t size)
{
	uint32_t columns = hlc_column_count(sketch->params);
	uint8_t baseline = bytes[HEADER_SIZE];
	size_t nibbles_end = DENSE_HEADER_SIZE + columns / 2;

	if (size < nibbles_end + 2)
		return HLC_TRUNCATED;

	const uint8_t *overflows = bytes + nibbles_end;
	size_t count = 1;

	if (bytes[0] == TAG_DENSE)
	{
		count = hlc_load_le16(overflows);
		overflows += 2;
	}
	HLC_TRY(hlc_check_size(size, (size_t) (overflows - bytes) + 3 * count));
	if (bytes[0] == TAG_DENSE_V1 &&
		(hlc_load_le16(overflows) > INT16_MAX || (int8_t) overflows[2] <= 0))
		count = 0;
	if (baseline > hlc_top_level(sketch->params))
		return HLC_BAD_REGISTER;

	uint8_t *registers = hlc_dense_registers(sketch);

	hlc_register_kernels()->unpack(registers, bytes + DENSE_HEADER_SIZE, columns, 4);
	hlc_nibble_kernels()->add_baseline(registers, columns, baseline);
	for (size_t i = 0; i < count; i++)
	{
		uint32_t column = hlc_load_le16(overflows + 2 * i);
		uint8_t amount = overflows[2 * count + i];

		if (column >= columns)
			return HLC_BAD_POSITION;
		if (registers[column] != baseline + HLC_NIBBLE_MAX)
			return HLC_INCONSISTENT;
		if (amount == 0 || amount > INT8_MAX)
			return HLC_BAD_REGISTER;
		registers[column] += amount;
	}
	return HLC_OK;
}

static HlcStatus
trino_read(HlcSketch *sketch, const uint8_t *bytes, size_t size)
{
	if (size < SPARSE_HEADER_SIZE)
		return HLC_TRUNCATED;
	if (bytes[0] > TAG_DENSE)
		return HLC_BAD_MAGIC;
	if (bytes[0] == TAG_SPARSE_V1)
		return HLC_BAD_VERSION;
	HLC_TRY(hlc_import_start(sketch, bytes[1]));
	return bytes[0] == TAG_SPARSE ? read_sparse(sketch, bytes, size)
								  : read_dense(sketch, bytes, size);
}

static HlcBuffer
new_sketch(uint8_t tag, HlcParams params, size_t size)
{
	HlcBuffer out = hlc_buffer_new(size);

	out.data[0] = tag;
	out.data[1] = params.log2m;
	return out;
}

/*
 * Dense, however few registers are set. An entry has 26 bits of a hash where we keep log2m, and one
 * made up here would be counted again beside the real one.
 */
static HlcBuffer
trino_write(HlcSketch *sketch)
{
	HlcBuffer out;

	if (sketch->form == HLC_FORM_EMPTY)
	{
		out = new_sketch(TAG_SPARSE, sketch->params, SPARSE_HEADER_SIZE);
		hlc_store_le16(out.data + HEADER_SIZE, 0);
		return out;
	}

	uint32_t columns = hlc_column_count(sketch->params);
	uint8_t *nibbles = hlc_host_alloc(HLC_SCRATCH, columns);
	uint8_t baseline = hlc_nibble_kernels()->split(nibbles, hlc_dense_registers(sketch), columns);
	size_t count;
	HlcCell *excess = hlc_sketch_cells(sketch, &count);

	out = new_sketch(TAG_DENSE, sketch->params, DENSE_HEADER_SIZE + columns / 2 + 2 + 3 * count);
	out.data[HEADER_SIZE] = baseline;
	hlc_register_kernels()->pack(out.data + DENSE_HEADER_SIZE, nibbles, columns, 4);

	/* The lowest register has no overflow, so the count fits even at log2m 16. */
	uint8_t *overflows = out.data + DENSE_HEADER_SIZE + columns / 2 + 2;

	hlc_store_le16(overflows - 2, (uint16_t) count);
	for (size_t i = 0; i < count; i++)
	{
		hlc_store_le16(overflows + 2 * i, (uint16_t) hlc_cell_column(excess[i]));
		overflows[2 * count + i] = hlc_cell_level(excess[i]);
	}
	hlc_host_free(excess);
	hlc_host_free(nibbles);
	return out;
}

const HlcCodec hlc_trino_codec = {
	.title = "Trino",
	.min_log2m = 4,
	.max_log2m = 16,
	.recognizes = trino_recognizes,
	.read = trino_read,
	.write = trino_write,
};
