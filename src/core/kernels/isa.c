/*
 * isa.c
 *		Asks the CPU which kernels it can run.
 */
#include "core/kernels/isa.h"

HlcIsa hlc_isa = HLC_ISA_PORTABLE;

bool
hlc_isa_supported(HlcIsa isa)
{
	switch (isa)
	{
#if defined(HLC_HAVE_X86)
		/* The builtin also checks that the operating system saves the vector registers. */
		case HLC_ISA_AVX2:
			return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
				   __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
		case HLC_ISA_AVX512:
			return hlc_isa_supported(HLC_ISA_AVX2) && __builtin_cpu_supports("avx512f") &&
				   __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512cd") &&
				   __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
				   __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vbmi2") &&
				   __builtin_cpu_supports("avx512vpopcntdq");
#elif defined(HLC_HAVE_NEON)
		case HLC_ISA_NEON:
#endif
		case HLC_ISA_PORTABLE:
			return true;
		default:
			return false;
	}
}

HlcIsa
hlc_isa_best(void)
{
	int isa = HLC_ISA_COUNT - 1;

	while (!hlc_isa_supported((HlcIsa) isa))
		isa--;
	return (HlcIsa) isa;
}
