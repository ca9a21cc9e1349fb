/*
 * bits_portable.c
 *		The bit kernels for any CPU.
 */
#include "core/kernels/bits_scalar.h"

/* Puts bit i's index, if it is set, before those of the higher bits. */
#define PUSH(byte, i, higher) ((higher) * (1 + 255 * ((byte) >> (i) &1)) + (i) * ((byte) >> (i) &1))
#define HIGH_BITS(b) PUSH(b, 4, PUSH(b, 5, PUSH(b, 6, PUSH(b, 7, UINT64_C(0)))))
#define BYTES_1(b) PUSH(b, 0, PUSH(b, 1, PUSH(b, 2, PUSH(b, 3, HIGH_BITS(b)))))
#define BYTES_4(b) BYTES_1(b), BYTES_1((b) + 1), BYTES_1((b) + 2), BYTES_1((b) + 3)
#define BYTES_16(b) BYTES_4(b), BYTES_4((b) + 4), BYTES_4((b) + 8), BYTES_4((b) + 12)
#define BYTES_64(b) BYTES_16(b), BYTES_16((b) + 16), BYTES_16((b) + 32), BYTES_16((b) + 48)

const uint64_t hlc_set_bits_of_byte[256] = {BYTES_64(0), BYTES_64(64), BYTES_64(128),
											BYTES_64(192)};

const HlcBitKernels hlc_bit_kernels_portable = {
	.count = scalar_count,
	.merge = scalar_merge,
	.list = scalar_list,
	.set = scalar_set,
	.paint = scalar_paint,
	.join_gaps = scalar_join_gaps,
	.split_gaps = scalar_split_gaps,
	.join_tokens = scalar_join_tokens,
	.locate = scalar_locate,
};
