/*
 * hashing_avx512.c
 *		The hash kernels for AVX-512.
 */
#include "core/kernels/hashing.h"

#ifdef HLC_HAVE_X86

#define TARGET HLC_AVX512
#define LANES 8

#include "core/kernels/hashing_vector.h"

const HlcHashKernels hlc_hash_kernels_avx512 = {murmur3_words};

#endif
