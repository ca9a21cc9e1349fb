/*
 * plane_coding.c
 *		The stored body of a large bitmap, which docs/format.md specifies.
 *
 * Two bytes give the levels that are stored. A bit stream follows, with each level's count and
 * then a list for each lopsided plane: its set columns, or its clear ones if those are fewer. The
 * other planes come last, as they are in memory. Lists and raw planes go from the highest level
 * down, so a union just stops at the levels that it has already filled.
 */
#include "core/bitmap/plane_coding.h"

#include "core/bitmap/gaps.h"

#define COUNTS_BIT 16

/* The levels above `full`, up to `top`, are stored. */
typedef struct Directory
{
	int log2m;
	int full;
	int top;
	HlcLevelCounts ones;
} Directory;

/* How much the planes above some level take. */
typedef struct Extent
{
	uint32_t entries;
	uint32_t remainder_bits;
	uint32_t raw_size;
} Extent;

static inline bool
is_mostly_set(const Directory *directory, int level)
{
	return directory->ones.at[level] > 1U << (directory->log2m - 1);
}

static inline uint32_t
minority(const Directory *directory, int level)
{
	uint32_t ones = directory->ones.at[level];

	return HLC_MIN(ones, (1U << directory->log2m) - ones);
}

/* From 3/16 on, a list would save few bytes and cost much time. */
static inline bool
is_raw(uint32_t minority_count, int log2m)
{
	return minority_count >= 3U << (log2m - 4);
}

static inline Extent
extent_above(const Directory *directory, int floor)
{
	Extent extent = {0};

	for (int level = floor + 1; level <= directory->top; level++)
	{
		uint32_t count = minority(directory, level);
		uint32_t raw = is_raw(count, directory->log2m);
		uint32_t entries = raw ? 0 : count;

		extent.entries += entries;
		extent.remainder_bits += entries * hlc_gap_width(count | 1, directory->log2m);
		extent.raw_size += raw << (directory->log2m - 3);
	}
	return extent;
}

static inline uint32_t
counts_end(const Directory *directory)
{
	return COUNTS_BIT + (uint32_t) ((directory->top - directory->full) * (directory->log2m + 1));
}

static inline HlcGapLayout
layout_of(const Directory *directory, Extent all)
{
	uint32_t quotient_bit = counts_end(directory) + all.remainder_bits;

	return (HlcGapLayout){
		.remainder_bit = counts_end(directory),
		.quotient_bit = quotient_bit,
		.max_bits = quotient_bit + all.entries * HLC_MAX_QUOTIENT_BITS,
		.stops = all.entries,
	};
}

/* Fills `ones` for the stored levels only. */
HLC_ALWAYS_INLINE HlcStatus
read_directory(const HlcView *view, Directory *directory, HlcLevelCounts *ones)
{
	if (view->body_size < COUNTS_BIT / 8)
		return HLC_TRUNCATED;

	int log2m = directory->log2m = view->params.log2m;
	int full = directory->full = view->body[0];
	int top = directory->top = full + view->body[1];
	uint32_t columns = 1U << log2m;
	uint32_t highest = 0;
	size_t bit = COUNTS_BIT;

	if (top > 64 - log2m)
		return HLC_BAD_REGISTER;
	if (view->body_size < hlc_bytes_for_bits(counts_end(directory)))
		return HLC_TRUNCATED;

	for (int level = full + 1; level <= top; level++, bit += (size_t) log2m + 1)
	{
		uint32_t count = (uint32_t) hlc_peek_bits(view->body, view->body_size, bit);

		ones->at[level] = count &= 2 * columns - 1;
		highest = HLC_MAX(highest, count);
	}
	if (highest > columns)
		return HLC_BAD_COUNT;
	if (top > full && (ones->at[full + 1] == columns || ones->at[top] == 0))
		return HLC_NOT_CANONICAL;
	return HLC_OK;
}

HlcStatus
hlc_coded_planes_count(const HlcView *view, HlcLevelCounts *counts)
{
	static const HlcLevelCounts none;
	Directory directory;

	*counts = none;
	HLC_TRY(read_directory(view, &directory, counts));
	for (int level = 1; level <= directory.full; level++)
		counts->at[level] = 1U << directory.log2m;
	return HLC_OK;
}

/* A body, divided into its parts. */
typedef struct Body
{
	Directory directory;
	HlcGapLayout layout;
	size_t stream_size;
	const uint8_t *raw;
} Body;

static HlcStatus
open_body(const HlcView *view, Body *body)
{
	HLC_TRY(read_directory(view, &body->directory, &body->directory.ones));

	Extent all = extent_above(&body->directory, body->directory.full);

	body->layout = layout_of(&body->directory, all);
	if (view->body_size < hlc_bytes_for_bits(body->layout.quotient_bit) + all.raw_size)
		return HLC_TRUNCATED;
	body->stream_size = view->body_size - all.raw_size;
	body->raw = view->body + body->stream_size;
	return HLC_OK;
}

/* Sets every bit of a plane but those at `positions`, which it overwrites. */
static void
set_all_but(HlcPlanes *planes, int level, uint32_t *positions, uint32_t count)
{
	size_t kept = 0;
	uint8_t *bits = planes->bits;

	for (uint32_t i = 0; i < count; i++)
	{
		uint32_t position = positions[i];

		positions[kept] = position;
		kept += !hlc_bit_is_set(bits, position);
	}
	memset(hlc_plane(planes, level), 0xFF, hlc_plane_size(planes->log2m));
	for (size_t i = 0; i < kept; i++)
		bits[positions[i] / 8] &= (uint8_t) ~(1U << positions[i] % 8);
}

/* Checks the planes above level `floor`, and ORs them into `planes` unless that is NULL. */
HLC_ALWAYS_INLINE HlcStatus
read_planes(const Body *body, HlcGapCoder *coder, int floor, HlcPlanes *planes)
{
	const Directory *directory = &body->directory;
	int log2m = directory->log2m;
	size_t size = hlc_plane_size(log2m);
	const uint8_t *raw = body->raw;

	for (int level = directory->top; level > floor; level--)
	{
		uint32_t count = minority(directory, level);

		if (is_raw(count, log2m))
		{
			size_t ones = planes != NULL
							  ? coder->kernels->merge(hlc_plane(planes, level), raw, size)
							  : coder->kernels->count(raw, size);

			if (ones != directory->ones.at[level])
				return HLC_BAD_COUNT;
			raw += size;
			continue;
		}

		uint32_t origin = planes != NULL ? (uint32_t) (level - planes->full - 1) << log2m : 0;

		if (count > 0)
			HLC_TRY(hlc_gaps_read(coder, count, hlc_gap_width(count, log2m), origin, 1U << log2m));
		if (planes != NULL && is_mostly_set(directory, level))
		{
			coder->output -= count;
			set_all_but(planes, level, coder->output, count);
		}
	}

	/* The set columns of all planes make one list, since short loops mispredict their ends. */
	if (planes != NULL)
		coder->kernels->set(planes->bits, coder->first_output,
							(size_t) (coder->output - coder->first_output));
	return floor == directory->full ? hlc_gaps_check_end(coder, body->stream_size) : HLC_OK;
}

HlcStatus
hlc_coded_planes_validate(const HlcView *view)
{
	Body body;
	HlcGapCoder coder;

	HLC_TRY(open_body(view, &body));
	HLC_TRY(hlc_gaps_open(&coder, view->body, body.stream_size, &body.layout, body.layout.stops));

	HlcStatus status = read_planes(&body, &coder, body.directory.full, NULL);

	hlc_gaps_close(&coder);
	return status;
}

HlcStatus
hlc_coded_planes_absorb(HlcPlanes *planes, const HlcView *view)
{
	Body body;
	HlcGapCoder coder;

	HLC_TRY(open_body(view, &body));
	hlc_planes_cover(planes, body.directory.full, body.directory.top);

	uint32_t wanted = planes->full == body.directory.full
						  ? body.layout.stops
						  : extent_above(&body.directory, planes->full).entries;

	HLC_TRY(hlc_gaps_open(&coder, view->body, body.stream_size, &body.layout, wanted));

	HlcStatus status = read_planes(&body, &coder, planes->full, planes);

	hlc_gaps_close(&coder);
	hlc_planes_settle(planes);
	return status;
}

HlcStatus
hlc_coded_planes_has(const HlcView *view, uint64_t hash, bool *has)
{
	Body body;
	const Directory *directory = &body.directory;
	HlcCell cell = hlc_cell_of_hash(hash, view->params.log2m);
	int level = hlc_cell_level(cell);

	HLC_TRY(open_body(view, &body));
	*has = level <= directory->full;
	if (*has || level > directory->top)
		return HLC_OK;

	Extent above = extent_above(directory, level);
	uint32_t count = minority(directory, level);
	bool listed = false;

	if (is_raw(count, directory->log2m))
	{
		*has = hlc_bit_is_set(body.raw + above.raw_size, hlc_cell_column(cell));
		return HLC_OK;
	}
	if (count > 0)
	{
		HlcGapList list = {.count = count,
						   .width = hlc_gap_width(count, directory->log2m),
						   .remainder_bit = body.layout.remainder_bit + above.remainder_bits,
						   .quotient_bit = body.layout.quotient_bit};

		HLC_TRY(hlc_gaps_find(view->body, body.stream_size, list, above.entries,
							  hlc_cell_column(cell), &listed));
	}
	*has = listed != is_mostly_set(directory, level);
	return HLC_OK;
}

/* The planes in memory may begin with full ones and end with empty ones. */
static void
describe(const HlcPlanes *planes, Directory *directory)
{
	int full = planes->full;
	int top = planes->full + planes->count;

	hlc_planes_count(planes, &directory->ones);
	while (full < top && directory->ones.at[full + 1] == 1U << planes->log2m)
		full++;
	while (top > full && directory->ones.at[top] == 0)
		top--;
	directory->log2m = planes->log2m;
	directory->full = full;
	directory->top = top;
}

static void
write_directory(uint8_t *stream, const Directory *directory)
{
	HlcBitWriter writer = hlc_bit_writer(stream, 0);

	hlc_write_bits(&writer, (uint64_t) directory->full, 8);
	hlc_write_bits(&writer, (uint64_t) (directory->top - directory->full), 8);
	for (int level = directory->full + 1; level <= directory->top; level++)
		hlc_write_bits(&writer, directory->ones.at[level], (unsigned) directory->log2m + 1);
}

static void
list_minority(const HlcGapCoder *coder, uint32_t *positions, uint32_t count, const uint8_t *plane,
			  size_t size, bool mostly_set)
{
	uint64_t flip = mostly_set ? UINT64_MAX : 0;
	uint8_t word[8];

	/* Flipped padding is listed too, but after the columns that count. */
	if (size < sizeof(word))
	{
		hlc_store_le64(word, hlc_load_up_to_8(plane, size));
		plane = word;
	}
	coder->kernels->list(positions, count, plane, (size + 7) / 8, flip);
}

static void
write_lists(HlcGapCoder *coder, const Directory *directory, const HlcPlanes *planes)
{
	uint32_t counts[HLC_MAX_LEVEL];
	uint32_t *positions = coder->input;
	int lists = 0;

	for (int level = directory->top; level > directory->full; level--)
	{
		uint32_t count = minority(directory, level);

		if (count == 0 || is_raw(count, directory->log2m))
			continue;
		list_minority(coder, positions, count, hlc_plane(planes, level),
					  hlc_plane_size(directory->log2m), is_mostly_set(directory, level));
		positions += count;
		counts[lists++] = count;
	}
	for (int i = 0; i < lists; i++)
		hlc_gaps_write(coder, counts[i], hlc_gap_width(counts[i], directory->log2m));
}

HlcBuffer
hlc_coded_planes_write(const HlcPlanes *planes, size_t header_size)
{
	Directory directory;
	HlcGapCoder coder;
	size_t size = hlc_plane_size(planes->log2m);

	describe(planes, &directory);

	Extent all = extent_above(&directory, directory.full);
	HlcGapLayout layout = layout_of(&directory, all);
	HlcBuffer buffer = hlc_buffer_new(header_size + hlc_gaps_room(&layout) + all.raw_size);

	hlc_gaps_create(&coder, buffer.data + header_size, &layout);
	write_directory(coder.stream, &directory);
	write_lists(&coder, &directory, planes);
	buffer.size = header_size + hlc_gaps_finish(&coder);

	for (int level = directory.top; level > directory.full; level--)
	{
		if (!is_raw(minority(&directory, level), directory.log2m))
			continue;
		memcpy(buffer.data + buffer.size, hlc_plane(planes, level), size);
		buffer.size += size;
	}
	return buffer;
}
