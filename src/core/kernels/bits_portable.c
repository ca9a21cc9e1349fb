/*
 * bits_portable.c
 *		The bit kernels for any CPU.
 */
#include "core/kernels/bits_scalar.h"

const HlcBitKernels hlc_bit_kernels_portable = {
	.count = scalar_count,
	.merge = scalar_merge,
	.list = scalar_list,
	.set = scalar_set,
	.join_gaps = scalar_join_gaps,
	.split_gaps = scalar_split_gaps,
	.locate = scalar_locate,
};
