/*
 * bits_neon.c
 *		The bit kernels for neon.
 */
#include "core/kernels/bits_scalar.h"

#ifdef HLC_HAVE_NEON

const HlcBitKernels hlc_bit_kernels_neon = {
	.count = scalar_count,
	.merge = scalar_merge,
	.list = scalar_list,
	.set = scalar_set,
	.join_gaps = scalar_join_gaps,
	.split_gaps = scalar_split_gaps,
	.locate = scalar_locate,
};

#endif
