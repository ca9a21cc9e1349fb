/*
 * fingerprint2011.c
 *		Fingerprint2011 of a byte string: one of three digests, by length, and a common finish.
 */
#include "core/hash/fingerprint2011.h"

#include "core/hash/murmur2.h"
#include "core/hash/murmur3.h"

#define K0 UINT64_C(0xa5b85c5e198ed849)
#define K1 UINT64_C(0x8d58ac26afe12e47)
#define K2 UINT64_C(0xc47b6e9e3a970ed3)

static inline uint64_t
rotate_right(uint64_t word, int bits)
{
	return hlc_rotate_left(word, 64 - bits);
}

static inline uint64_t
join(uint64_t x, uint64_t y)
{
	uint64_t both = hlc_murmur2_mix((x ^ y) * HLC_MURMUR2_C);

	return hlc_murmur2_mix((x ^ both) * HLC_MURMUR2_C) * HLC_MURMUR2_C;
}

/* Digests `start` and the 24 bytes at `bytes`. */
static inline HlcHash128
medium_pass(uint64_t start, const uint8_t *bytes)
{
	uint64_t with_one = start + hlc_load_le64(bytes);
	uint64_t with_two = with_one + hlc_load_le64(bytes + 8);
	uint64_t last = hlc_load_le64(bytes + 16);

	return (HlcHash128){with_two + last, rotate_right(start + last, 52) + rotate_right(start, 37) +
											 rotate_right(with_one, 7) +
											 rotate_right(with_two, 31)};
}

/* 33 to 64 bytes. */
static uint64_t
digest_medium(const uint8_t *bytes, size_t size)
{
	const uint8_t *end = bytes + size;
	HlcHash128 front =
		medium_pass(hlc_load_le64(bytes) + (size + hlc_load_le64(end - 16)) * K0, bytes + 8);
	HlcHash128 back = medium_pass(hlc_load_le64(bytes + 16) + hlc_load_le64(end - 32), end - 24);
	uint64_t both =
		hlc_murmur2_mix((front.first + back.second) * K2 + (back.first + front.second) * K0);

	return hlc_murmur2_mix(both * K0 + front.second) * K2;
}

/* Digests two seeds and the 32 bytes at `bytes`. */
static inline HlcHash128
long_block(const uint8_t *bytes, uint64_t a, uint64_t b)
{
	uint64_t with_one = a + hlc_load_le64(bytes);
	uint64_t with_three = with_one + hlc_load_le64(bytes + 8) + hlc_load_le64(bytes + 16);
	uint64_t last = hlc_load_le64(bytes + 24);

	return (HlcHash128){with_three + last, rotate_right(b + with_one + last, 51) +
											   rotate_right(with_three, 23) + with_one};
}

/* 65 bytes or more. The last 64 seed the state, so the rounds need no partial block. */
static uint64_t
digest_long(const uint8_t *bytes, size_t size)
{
	const uint8_t *end = bytes + size;
	uint64_t near_end = hlc_load_le64(end - 16) ^ K1;
	HlcHash128 v = long_block(end - 64, size, near_end);
	HlcHash128 w = long_block(end - 32, size * K1, K0);
	uint64_t z = (hlc_load_le64(end - 56) ^ K0) + hlc_murmur2_mix(v.second) * K1;
	uint64_t x = rotate_right(z + hlc_load_le64(bytes), 39) * K1;
	uint64_t y = rotate_right(near_end, 33) * K1;

	for (; end - bytes > 64; bytes += 64)
	{
		uint64_t next_z =
			rotate_right(x + y + v.first + hlc_load_le64(bytes + 16), 37) * K1 ^ w.second;

		y = rotate_right(y + v.second + hlc_load_le64(bytes + 48), 42) * K1 ^ v.first;
		x = rotate_right(z ^ w.first, 33);
		z = next_z;
		v = long_block(bytes, v.second * K1, z + w.first);
		w = long_block(bytes + 32, x + w.second, y);
	}
	return join(join(v.first, w.first) + hlc_murmur2_mix(y) * K1 + z, join(v.second, w.second) + x);
}

uint64_t
hlc_fingerprint2011(const uint8_t *bytes, size_t size)
{
	uint64_t digest = size <= 32   ? hlc_murmur2(bytes, size, K0 ^ K1 ^ K2)
					  : size <= 64 ? digest_medium(bytes, size)
								   : digest_long(bytes, size);
	uint64_t head = size >= 8 ? hlc_load_le64(bytes) : K0;
	uint64_t tail = size >= 9 ? hlc_load_le64(bytes + size - 8) : K0;
	uint64_t hash = join(digest + tail, head);

	/* The algorithm reserves 0 and 1. */
	return hash < 2 ? hash - 2 : hash;
}
