/*
 * hashing_avx2.c
 *		The hash kernels for AVX2.
 */
#include "core/kernels/hashing.h"

#ifdef HLC_HAVE_X86

#define TARGET HLC_AVX2
#define LANES 4

#include "core/kernels/hashing_vector.h"

const HlcHashKernels hlc_hash_kernels_avx2 = {murmur3_words, hlc_murmur3_strings};

#endif
