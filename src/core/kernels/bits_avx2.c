/*
 * bits_avx2.c
 *		The bit kernels for avx2.
 */
#include "core/kernels/bits_scalar.h"

#ifdef HLC_HAVE_X86

const HlcBitKernels hlc_bit_kernels_avx2 = {
	.count = scalar_count,
	.merge = scalar_merge,
	.list = scalar_list,
	.set = scalar_set,
	.join_gaps = scalar_join_gaps,
	.split_gaps = scalar_split_gaps,
	.locate = scalar_locate,
};

#endif
