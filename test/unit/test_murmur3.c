/*
 * test_murmur3.c
 *		Pins MurmurHash3_x64_128 with other systems' values, and checks the batch kernels.
 */
#include <stdlib.h>

#include "core/hash/murmur3.h"
#include "core/kernels/hashing.h"
#include "support.h"

#include <cmocka.h>

#define MOST_STRINGS 40
#define DATASKETCHES_SEED 9001
#define PANGRAM "The quick brown fox jumps over the lazy dog"
#define DOUBLE_ONE UINT64_C(0x3ff0000000000000)
#define DOUBLE_NAN UINT64_C(0x7ff8000000000000)

static HlcHash128
hash_text(const char *text, uint32_t seed)
{
	return hlc_murmur3(text, strlen(text), seed);
}

static HlcHash128
hash_word(uint64_t word, uint32_t seed)
{
	uint8_t bytes[8];

	hlc_store_le64(bytes, word);
	return hlc_murmur3(bytes, sizeof(bytes), seed);
}

static void
assert_hash(HlcHash128 hash, uint64_t first, uint64_t second)
{
	assert_int_equal(hash.first, first);
	assert_int_equal(hash.second, second);
}

static void
test_datasketches_values(void **state)
{
	const uint32_t seed = DATASKETCHES_SEED;

	(void) state;
	assert_hash(hash_word(0, seed), 0x40890191dcc2d7cb, 0x9a7acdbe1b80efb2);
	assert_hash(hash_word(1, seed), 0x0b430d7b96fbf22b, 0xe8ea0960d4246765);
	assert_hash(hash_word(UINT64_MAX, seed), 0x1cf79f8c1be764d9, 0x64879b0f1ffb7e86);
	assert_hash(hash_word(DOUBLE_ONE, seed), 0xf947af95cb9da50b, 0x3cfb2d832adda216);
	assert_hash(hash_word(DOUBLE_NAN, seed), 0x15108889acbd31eb, 0x040acb1238903541);
	assert_hash(hash_text("a", seed), 0xf6020f0aa43b822f, 0xc51f4ded6e1eb0fe);
	assert_hash(hash_text("hello", seed), 0x21b77bd4a835c1aa, 0xc3001500fe032ef2);
	assert_hash(hash_text("Z\xc3\xbcrich", seed), 0xaa3f424dec731480, 0x60503064f23d7248);
	assert_hash(hash_text(PANGRAM, seed), 0x2f67dcdbc56dbf23, 0x8a0a2fafd6b2155c);
}

static void
test_airlift_values(void **state)
{
	(void) state;
	assert_int_equal(hash_word(0, 0).first, 0x28df63b7cc57c3cb);
	assert_int_equal(hash_word(1, 0).first, 0x004403b7fb05c44a);
	assert_int_equal(hash_word(UINT64_MAX, 0).first, 0xa0e4b27a1abaed73);
	assert_int_equal(hash_word(61697, 0).first, 0xa920000e1cd9a4c5);
	assert_int_equal(hash_word(394873, 0).first, 0xfd0000039c6a5581);
	assert_int_equal(hash_word(DOUBLE_ONE, 0).first, 0x3bc9f01dba97b012);
	assert_int_equal(hash_text("", 0).first, 0);
	assert_int_equal(hash_text("hello", 0).first, 0xcbd8a7b341bd9b02);
	assert_int_equal(hash_text(PANGRAM, 0).first, 0xe34bbc7bbc071b6c);
}

/* SMHasher's check value covers every key length up to 255, and so every kind of tail. */
static void
test_smhasher_verification(void **state)
{
	uint8_t hashes[256][16];

	(void) state;
	for (size_t size = 0; size < HLC_LENGTH(hashes); size++)
	{
		uint8_t *key = malloc(HLC_MAX(size, 1));
		HlcHash128 hash;

		for (size_t i = 0; i < size; i++)
			key[i] = (uint8_t) i;
		hash = hlc_murmur3(key, size, (uint32_t) (256 - size));
		hlc_store_le64(hashes[size], hash.first);
		hlc_store_le64(hashes[size] + 8, hash.second);
		free(key);
	}
	assert_int_equal((uint32_t) hlc_murmur3(hashes, sizeof(hashes), 0).first, 0x6384ba69);
}

static void
check_batch(size_t count, int size, uint32_t seed, uint64_t *random_state)
{
	uint64_t *words = malloc(HLC_MAX(count * sizeof(uint64_t), 1));
	uint64_t replay = *random_state;

	for (size_t i = 0; i < count; i++)
		words[i] = next_random(random_state);
	hlc_hash_kernels()->murmur3_words(words, count, size, seed);
	for (size_t i = 0; i < count; i++)
	{
		uint64_t key = next_random(&replay);
		uint8_t bytes[8];

		hlc_store_le64(bytes, key);
		assert_int_equal(words[i], hlc_murmur3(bytes, (size_t) size, seed).first);
		assert_int_equal(words[i], hlc_murmur3_word(key, size, seed));
	}
	free(words);
}

static void
test_words_hash_as_their_bytes(void **state)
{
	static const uint32_t seeds[] = {0, 8, DATASKETCHES_SEED, 0x80000000, UINT32_MAX};
	uint64_t random_state = 1;

	(void) state;
	for (int isa = 0; isa < HLC_ISA_COUNT; isa++)
	{
		if (!hlc_isa_supported((HlcIsa) isa))
			continue;
		hlc_isa = (HlcIsa) isa;
		for (size_t count = 0; count <= 40; count++)
			for (int size = 1; size <= 8; size++)
				for (size_t i = 0; i < HLC_LENGTH(seeds); i++)
					check_batch(count, size, seeds[i], &random_state);
	}
}

/* Each string has an allocation of its own, so that the sanitizer sees a read past its end. */
static void
check_strings(size_t count, size_t longest, uint64_t *random_state)
{
	void *strings[MOST_STRINGS];
	uint64_t sizes[MOST_STRINGS];
	uint64_t hashes[MOST_STRINGS];
	uint32_t seed = (uint32_t) next_random(random_state);

	for (size_t i = 0; i < count; i++)
	{
		sizes[i] = next_random(random_state) % (longest + 1);
		strings[i] = malloc(HLC_MAX(sizes[i], 1));
		for (size_t at = 0; at < sizes[i]; at++)
			((uint8_t *) strings[i])[at] = (uint8_t) next_random(random_state);
	}
	hlc_hash_kernels()->murmur3_strings(hashes, (const void *const *) strings, sizes, count, seed);
	for (size_t i = 0; i < count; i++)
	{
		assert_int_equal(hashes[i], hlc_murmur3(strings[i], sizes[i], seed).first);
		free(strings[i]);
	}
}

static void
test_strings_hash_alike_in_batches(void **state)
{
	uint64_t random_state = 2;

	(void) state;
	for (int isa = 0; isa < HLC_ISA_COUNT; isa++)
	{
		if (!hlc_isa_supported((HlcIsa) isa))
			continue;
		hlc_isa = (HlcIsa) isa;
		for (size_t longest = 0; longest < 100; longest++)
			check_strings(1 + next_random(&random_state) % MOST_STRINGS, longest, &random_state);
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_datasketches_values),
		cmocka_unit_test(test_airlift_values),
		cmocka_unit_test(test_smhasher_verification),
		cmocka_unit_test(test_words_hash_as_their_bytes),
		cmocka_unit_test(test_strings_hash_alike_in_batches),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
