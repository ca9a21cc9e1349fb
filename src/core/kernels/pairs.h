/*
 * pairs.h
 *		Kernels that compare two sketches, one level at a time.
 *
 * A plane has a bit for each column: column i is bit i % 8 of byte i / 8. Its size in bytes is a
 * multiple of HLC_PAIR_BLOCK. No kernel needs alignment.
 */
#ifndef HLC_KERNELS_PAIRS_H
#define HLC_KERNELS_PAIRS_H

#include "core/base/bytes.h"
#include "core/kernels/isa.h"

#define HLC_PAIR_BLOCK 64

/* Two planes of one sketch. */
typedef struct HlcPlanePair
{
	const uint8_t *planes[2];
} HlcPlanePair;

/* at[i][j] counts the columns in one pair's plane i - 1 and the other's j - 1; 0 is any column. */
typedef struct HlcPairCounts
{
	uint32_t at[3][3];
} HlcPairCounts;

typedef struct HlcPairKernels
{
	/* Marks which of 8 * size registers stand at `level` or higher. The level is 1 to 64. */
	void (*at_least)(uint8_t *plane, const uint8_t *registers, size_t size, uint8_t level);

	/* Counts only the columns of `within`. */
	HlcPairCounts (*count)(const uint8_t *within, HlcPlanePair a, HlcPlanePair b, size_t size);
} HlcPairKernels;

HLC_DECLARE_KERNELS(HlcPairKernels, hlc_pair_kernels);

#define hlc_pair_kernels() HLC_KERNELS(hlc_pair_kernels)

#endif
