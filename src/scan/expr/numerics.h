/*
 * numerics.h
 *		Reads common numerics as integers. `words` is what follows the varlena header.
 */
#ifndef HLL_SCAN_NUMERICS_H
#define HLL_SCAN_NUMERICS_H

#include "pg/decimal.h"

#define KEY_DIGITS 4
#define KEY_DIGIT_BITS 14
#define KEY_WEIGHT_LIMIT 64

/* An integer that compares as the numeric does: its sign, weight and digits, if they fit. */
static inline bool
find_decimal_key(const uint8 *words, size_t size, int64 *key)
{
	if (!is_decimal((const char *) words))
		return false;

	Decimal decimal = read_decimal((const char *) words, size);

	if (decimal.count > KEY_DIGITS || abs(decimal.weight) >= KEY_WEIGHT_LIMIT)
		return false;

	int64 magnitude = decimal.count > 0 ? decimal.weight + KEY_WEIGHT_LIMIT : 0;

	for (int i = 0; i < decimal.count; i++)
		magnitude = magnitude << KEY_DIGIT_BITS | word_at(decimal.digits, i);
	magnitude <<= KEY_DIGIT_BITS * (KEY_DIGITS - decimal.count);
	*key = decimal.negative ? -magnitude : magnitude;
	return true;
}

/* False unless the numeric is a whole number below 10^16, with a scale of at most `most_scale`. */
static inline bool
find_whole_decimal(const uint8 *words, size_t size, int most_scale, int64 *integer)
{
	if (!is_decimal((const char *) words))
		return false;

	Decimal decimal = read_decimal((const char *) words, size);
	int64 magnitude = 0;

	if (decimal.scale > most_scale || decimal.weight >= KEY_DIGITS ||
		decimal.count > decimal.weight + 1)
		return false;
	for (int i = 0; i <= decimal.weight; i++)
		magnitude = magnitude * DIGIT_BASE + (i < decimal.count ? word_at(decimal.digits, i) : 0);
	*integer = decimal.negative ? -magnitude : magnitude;
	return true;
}

#endif
