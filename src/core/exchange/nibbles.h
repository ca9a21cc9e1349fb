/*
 * nibbles.h
 *		Kernels for registers that are stored in 4 bits, relative to the lowest of them.
 *
 * Every array has a byte for each register.
 */
#ifndef HLC_EXCHANGE_NIBBLES_H
#define HLC_EXCHANGE_NIBBLES_H

#include "core/bytes.h"
#include "core/kernels/isa.h"

#define HLC_NIBBLE_MAX 15

typedef struct HlcNibbleKernels
{
	void (*add_baseline)(uint8_t *nibbles, size_t count, uint8_t baseline);

	/* Takes out of each register the lowest, which it returns, and as much as a nibble holds. */
	uint8_t (*split)(uint8_t *nibbles, uint8_t *registers, size_t count);
} HlcNibbleKernels;

HLC_DECLARE_KERNELS(HlcNibbleKernels, hlc_nibble_kernels);

#define hlc_nibble_kernels() HLC_KERNELS(hlc_nibble_kernels)

#endif
