/*
 * planes.c
 *		A bitmap in memory.
 */
#include "core/hll/planes.h"

/* The hashes that hlc_planes_add_many() locates at a time. */
#define BATCH 512

/* Fewer are quicker to add one at a time. */
#define LEAST_BATCH 8

static inline int
top_level(const HlcPlanes *planes)
{
	return planes->full + planes->count;
}

static HlcPlanes
allocate(int log2m, int full, int count, HlcArena arena)
{
	HlcPlanes planes = hlc_planes_empty(log2m, arena);

	planes.full = (uint8_t) full;
	planes.count = planes.capacity = (uint8_t) count;
	if (count > 0)
		planes.bits = hlc_host_alloc(arena, hlc_planes_memory(&planes));
	return planes;
}

void
hlc_planes_cover(HlcPlanes *planes, int full, int top)
{
	if (full <= planes->full && top <= top_level(planes))
		return;
	full = HLC_MAX(full, planes->full);

	size_t size = hlc_plane_size(planes->log2m);
	int kept = HLC_MAX(top_level(planes) - full, 0);
	int count = HLC_MAX(top - full, kept);
	HlcPlanes next = *planes;

	if (count > planes->capacity)
		next = allocate(planes->log2m, full, count, planes->arena);
	if (kept > 0)
		memmove(next.bits, hlc_plane(planes, full + 1), (size_t) kept * size);
	if (count > kept)
		memset(next.bits + (size_t) kept * size, 0, (size_t) (count - kept) * size);
	if (next.bits != planes->bits)
		hlc_planes_free(planes);
	next.full = (uint8_t) full;
	next.count = (uint8_t) count;
	*planes = next;
}

static bool
is_all_ones(const uint8_t *bytes, size_t size)
{
	return hlc_load_le16(bytes) == UINT16_MAX && memcmp(bytes, bytes + 2, size - 2) == 0;
}

void
hlc_planes_settle(HlcPlanes *planes)
{
	int full = planes->full;

	while (full < top_level(planes) &&
		   is_all_ones(hlc_plane(planes, full + 1), hlc_plane_size(planes->log2m)))
		full++;
	hlc_planes_cover(planes, full, 0);
}

void
hlc_planes_add_many(HlcPlanes *planes, const uint64_t *hashes, size_t count)
{
	const HlcBitKernels *kernels = hlc_bit_kernels();
	uint32_t positions[BATCH + HLC_LIST_SLACK];

	if (count < LEAST_BATCH)
	{
		for (size_t i = 0; i < count; i++)
			hlc_planes_add(planes, hashes[i]);
		return;
	}
	for (size_t done = 0; done < count; done += BATCH)
	{
		size_t batch = HLC_MIN(count - done, BATCH);
		int needed;
		size_t found =
			kernels->locate(positions, hashes + done, batch, planes->log2m, planes->full, &needed);

		hlc_planes_cover(planes, 0, planes->full + needed);
		kernels->set(planes->bits, positions, found);

		/*
		 * Each level that fills up halves the bits left to set, so it pays to look for full planes
		 * now and then.
		 */
		planes->added += (uint32_t) batch;
		if (planes->added >> planes->log2m != 0)
		{
			planes->added = 0;
			hlc_planes_settle(planes);
		}
	}
}

void
hlc_planes_merge(HlcPlanes *planes, const HlcPlanes *other)
{
	hlc_planes_cover(planes, other->full, top_level(other));

	int shared = top_level(other) - planes->full;

	if (shared > 0)
		hlc_bit_kernels()->merge(planes->bits, hlc_plane(other, planes->full + 1),
								 (size_t) shared * hlc_plane_size(planes->log2m));
	hlc_planes_settle(planes);
}

/*
 * The columns' highest bit becomes the lowest bit of the rest of the hash. Where it is 0 every cell
 * moves up a level, and where it is 1 every cell falls to level 1.
 */
static void
halve(HlcPlanes *planes)
{
	size_t half = hlc_plane_size(planes->log2m - 1);
	int has_level_1 = planes->full == 0 && planes->count > 0;
	HlcPlanes next = allocate(planes->log2m - 1, planes->full + (planes->full > 0),
							  planes->count + has_level_1, planes->arena);

	if (has_level_1)
		memset(next.bits, 0, half);
	for (int level = planes->full + 1; level <= top_level(planes); level++)
	{
		memcpy(hlc_plane(&next, level + 1), hlc_plane(planes, level), half);
		if (has_level_1)
			hlc_bit_kernels()->merge(next.bits, hlc_plane(planes, level) + half, half);
	}
	hlc_planes_free(planes);
	*planes = next;
}

void
hlc_planes_fold(HlcPlanes *planes, int log2m)
{
	while (planes->log2m > log2m)
	{
		halve(planes);
		hlc_planes_settle(planes);
	}
}

void
hlc_planes_count(const HlcPlanes *planes, HlcLevelCounts *counts)
{
	const HlcBitKernels *kernels = hlc_bit_kernels();

	*counts = (HlcLevelCounts){0};
	for (int level = 1; level <= planes->full; level++)
		counts->at[level] = 1U << planes->log2m;
	for (int level = planes->full + 1; level <= top_level(planes); level++)
		counts->at[level] =
			(uint32_t) kernels->count(hlc_plane(planes, level), hlc_plane_size(planes->log2m));
}

void
hlc_planes_to_registers(const HlcPlanes *planes, uint8_t *registers)
{
	memset(registers, planes->full, (size_t) 1 << planes->log2m);
	for (int level = planes->full + 1; level <= top_level(planes); level++)
		hlc_bit_kernels()->paint(registers, hlc_plane(planes, level), hlc_plane_size(planes->log2m),
								 (uint8_t) level);
}

HlcPlanes
hlc_planes_copy(const HlcPlanes *planes, HlcArena arena)
{
	HlcPlanes copy = allocate(planes->log2m, planes->full, planes->count, arena);

	if (copy.count > 0)
		memcpy(copy.bits, planes->bits, hlc_planes_memory(&copy));
	return copy;
}

size_t
hlc_planes_memory(const HlcPlanes *planes)
{
	return planes->capacity * hlc_plane_size(planes->log2m);
}

void
hlc_planes_free(HlcPlanes *planes)
{
	if (planes->bits != NULL)
		hlc_host_free(planes->bits);
	*planes = hlc_planes_empty(planes->log2m, planes->arena);
}
