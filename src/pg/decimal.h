/*
 * decimal.h
 *		numeric's stored form, which numeric.c keeps private but pg_upgrade keeps fixed.
 *
 * It is 16-bit words: a header, a weight unless the header is short, and then base-10000 digits.
 * The first digit counts 10000^weight. Every public way to the digits allocates, and is many times
 * slower.
 */
#ifndef HLL_DECIMAL_H
#define HLL_DECIMAL_H

#define HEADER_KIND 0xC000
#define KIND_NEGATIVE 0x4000
#define KIND_SHORT 0x8000
#define KIND_SPECIAL 0xC000
#define SPECIAL_INFINITY 0xD000
#define SPECIAL_MINUS_INFINITY 0xF000
#define SHORT_NEGATIVE 0x2000
#define SHORT_SCALE 0x1F80
#define SHORT_SCALE_SHIFT 7
#define SHORT_WEIGHT_SIGN 0x0040
#define SHORT_WEIGHT 0x003F
#define LONG_SCALE 0x3FFF
#define DIGIT_BASE 10000
#define DECIMALS_PER_DIGIT 4

/* A finite numeric, without leading or trailing zero digits. */
typedef struct Decimal
{
	const char *digits;
	int count;
	int weight;
	int scale; /* decimals shown after the point */
	bool negative;
} Decimal;

/* A packed varlena is not aligned. */
static inline uint16
word_at(const char *words, int index)
{
	uint16 word;

	memcpy(&word, words + index * sizeof(word), sizeof(word));
	return word;
}

/* False for NaN and the infinities. `words` follows the varlena header. */
static inline bool
is_decimal(const char *words)
{
	return (word_at(words, 0) & HEADER_KIND) != KIND_SPECIAL;
}

static inline uint16
short_header(bool negative, int scale, int weight)
{
	return (uint16) (KIND_SHORT | (negative ? SHORT_NEGATIVE : 0) | scale << SHORT_SCALE_SHIFT |
					 (weight & (SHORT_WEIGHT_SIGN | SHORT_WEIGHT)));
}

static inline Decimal
read_decimal(const char *words, size_t size)
{
	uint16 header = word_at(words, 0);
	bool is_short = (header & HEADER_KIND) == KIND_SHORT;
	int first = is_short ? 1 : 2;
	int end = (int) (size / sizeof(uint16));
	int weight = is_short ? (header & SHORT_WEIGHT) - (header & SHORT_WEIGHT_SIGN)
						  : (int16) word_at(words, 1);

	for (; first < end && word_at(words, first) == 0; first++)
		weight--;
	while (first < end && word_at(words, end - 1) == 0)
		end--;
	return (Decimal){
		.digits = words + first * sizeof(uint16),
		.count = end - first,
		.weight = first < end ? weight : 0,
		.scale = is_short ? (header & SHORT_SCALE) >> SHORT_SCALE_SHIFT : header & LONG_SCALE,
		.negative = (header & (is_short ? SHORT_NEGATIVE : KIND_NEGATIVE)) != 0,
	};
}

#endif
