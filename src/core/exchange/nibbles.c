/*
 * nibbles.c
 *		The nibble kernels: plain loops, which the compiler vectorises for each instruction set.
 */
#include "core/exchange/nibbles.h"

HLC_ALWAYS_INLINE void
add_baseline(uint8_t *nibbles, size_t count, uint8_t baseline)
{
	for (size_t i = 0; i < count; i++)
		nibbles[i] += baseline;
}

HLC_ALWAYS_INLINE uint8_t
split(uint8_t *restrict nibbles, uint8_t *restrict registers, size_t count)
{
	uint8_t baseline = UINT8_MAX;

	for (size_t i = 0; i < count; i++)
		baseline = HLC_MIN(baseline, registers[i]);
	for (size_t i = 0; i < count; i++)
	{
		uint8_t above = (uint8_t) (registers[i] - baseline);

		nibbles[i] = HLC_MIN(above, HLC_NIBBLE_MAX);
		registers[i] = (uint8_t) (above - nibbles[i]);
	}
	return baseline;
}

#define DEFINE_KERNELS(isa, target)                                                                \
	static target void add_baseline_##isa(uint8_t *nibbles, size_t count, uint8_t baseline)        \
	{                                                                                              \
		add_baseline(nibbles, count, baseline);                                                    \
	}                                                                                              \
	static target uint8_t split_##isa(uint8_t *nibbles, uint8_t *registers, size_t count)          \
	{                                                                                              \
		return split(nibbles, registers, count);                                                   \
	}                                                                                              \
	const HlcNibbleKernels hlc_nibble_kernels_##isa = {add_baseline_##isa, split_##isa}

DEFINE_KERNELS(portable, );

#if defined(HLC_HAVE_X86)
DEFINE_KERNELS(avx2, HLC_AVX2);
DEFINE_KERNELS(avx512, HLC_AVX512);
#elif defined(HLC_HAVE_NEON)
DEFINE_KERNELS(neon, );
#endif
