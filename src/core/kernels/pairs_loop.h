/*
 * pairs_loop.h
 *		The counting loop that every instruction set shares.
 *
 * The including file defines TARGET, the type Lanes of one or more 64-bit words, count_lanes() for
 * the set bits of each word, and add_lanes() for the sum of the words.
 */
#ifndef HLC_KERNELS_PAIRS_LOOP_H
#define HLC_KERNELS_PAIRS_LOOP_H

TARGET static inline Lanes
load_lanes(const uint8_t *bytes)
{
	Lanes lanes;

	memcpy(&lanes, bytes, sizeof(lanes));
	return lanes;
}

TARGET static HlcPairCounts
count_pairs(const uint8_t *within, HlcPlanePair a, HlcPlanePair b, size_t size)
{
	Lanes any[3] = {0};
	Lanes first[3] = {0};
	Lanes second[3] = {0};
	HlcPairCounts counts;

	for (size_t at = 0; at < size; at += sizeof(Lanes))
	{
		Lanes all = load_lanes(within + at);
		Lanes rows[3] = {all, all & load_lanes(a.planes[0] + at),
						 all & load_lanes(a.planes[1] + at)};

		for (int i = 0; i < 3; i++)
		{
			any[i] += count_lanes(rows[i]);
			first[i] += count_lanes(rows[i] & load_lanes(b.planes[0] + at));
			second[i] += count_lanes(rows[i] & load_lanes(b.planes[1] + at));
		}
	}
	for (int i = 0; i < 3; i++)
	{
		/* Two sums for the price of one: no count reaches 2^32. */
		uint64_t both = add_lanes(first[i] + (second[i] << 32));

		counts.at[i][0] = (uint32_t) add_lanes(any[i]);
		counts.at[i][1] = (uint32_t) both;
		counts.at[i][2] = (uint32_t) (both >> 32);
	}
	return counts;
}

#endif
