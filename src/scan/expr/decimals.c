/*
 * decimals.c
 *		+, - and * of numerics, such as a price times a quantity. A row whose numbers do not fit
 *		64 bits goes to PostgreSQL.
 */
#include "postgres.h"

#include "common/int.h"
#include "utils/fmgroids.h"

#include "pg/decimal.h"
#include "scan/expr/method.h"

/* Of base 10000: 64 bits hold any number of four, and some of five. */
#define READ_DIGITS 4
#define WRITTEN_DIGITS 5

/* Stands for units * 10000^exponent. */
typedef struct Number
{
	int64 units;
	int exponent;
	int scale;
} Number;

/* An integer that is cast to numeric is read as it is. */
typedef struct Calculation
{
	Oid function;
	Operand *arguments[2];
} Calculation;

static bool
recognise(Expr *expression, Call *call)
{
	return call_recognise(expression, call) &&
		   (call->function == F_NUMERIC_ADD || call->function == F_NUMERIC_SUB ||
			call->function == F_NUMERIC_MUL);
}

static Expr *
argument_of(const Call *call, int place)
{
	Expr *argument = list_nth(call->arguments, place);
	Call cast;

	return call_recognise(argument, &cast) &&
				   (cast.function == F_NUMERIC_INT2 || cast.function == F_NUMERIC_INT4 ||
					cast.function == F_NUMERIC_INT8)
			   ? linitial(cast.arguments)
			   : argument;
}

static bool
is_batched_calculation(Expr *expression)
{
	Call call;

	return recognise(expression, &call) && operand_is_batched(argument_of(&call, 0)) &&
		   operand_is_batched(argument_of(&call, 1));
}

static void *
prepare_calculation(Operand *operand, Expr *expression)
{
	Call call;

	if (!recognise(expression, &call))
		return NULL;

	Calculation *calculation = palloc(sizeof(Calculation));

	calculation->function = call.function;
	for (int place = 0; place < 2; place++)
		calculation->arguments[place] =
			operand_create_part(operand->evaluator, argument_of(&call, place));
	return calculation;
}

HLC_ALWAYS_INLINE bool
read_number(const Operand *argument, int row, Number *number)
{
	Datum value = argument->vector->values[row];
	const uint8 *words;
	size_t size;

	if (argument->by_value)
	{
		*number = (Number){.units = (int64) value};
		return true;
	}
	if (!read_in_place(value, &words, &size) || !is_decimal((const char *) words))
		return false;

	Decimal decimal = read_decimal((const char *) words, size);
	int64 magnitude = 0;

	if (decimal.count > READ_DIGITS)
		return false;
	for (int i = 0; i < decimal.count; i++)
		magnitude = magnitude * DIGIT_BASE + word_at(decimal.digits, i);
	*number = (Number){decimal.negative ? -magnitude : magnitude,
					   decimal.weight + 1 - decimal.count, decimal.scale};
	return true;
}

HLC_ALWAYS_INLINE bool
lower_exponent(Number *number, int exponent)
{
	for (; number->exponent > exponent && number->units != 0; number->exponent--)
		if (pg_mul_s64_overflow(number->units, DIGIT_BASE, &number->units))
			return false;
	return true;
}

HLC_ALWAYS_INLINE bool
calculate(Oid function, Number a, Number b, Number *result)
{
	if (function == F_NUMERIC_MUL)
	{
		result->exponent = a.exponent + b.exponent;
		result->scale = a.scale + b.scale;
		return !pg_mul_s64_overflow(a.units, b.units, &result->units);
	}
	result->exponent = Min(a.exponent, b.exponent);
	result->scale = Max(a.scale, b.scale);
	return lower_exponent(&a, result->exponent) && lower_exponent(&b, result->exponent) &&
		   !(function == F_NUMERIC_ADD ? pg_add_s64_overflow(a.units, b.units, &result->units)
									   : pg_sub_s64_overflow(a.units, b.units, &result->units));
}

HLC_ALWAYS_INLINE bool
fits_short_header(Number number)
{
	return number.scale <= SHORT_SCALE >> SHORT_SCALE_SHIFT &&
		   abs(number.exponent) + WRITTEN_DIGITS <= SHORT_WEIGHT;
}

/* Gives the bytes that PostgreSQL would. False if there is no room for them. */
HLC_ALWAYS_INLINE bool
store_number(Operand *operand, int row, Number number)
{
	uint16 *words = operand_allocate(operand, VARHDRSZ + (1 + WRITTEN_DIGITS) * sizeof(uint16));
	uint16 *digits = words + VARHDRSZ / sizeof(uint16) + 1;
	uint64 magnitude = number.units < 0 ? -(uint64) number.units : (uint64) number.units;
	int count = 0;

	if (words == NULL)
		return false;
	for (uint64 rest = magnitude; rest != 0; rest /= DIGIT_BASE)
		count++;
	for (int i = count - 1; i >= 0; i--, magnitude /= DIGIT_BASE)
		digits[i] = (uint16) (magnitude % DIGIT_BASE);
	digits[-1] =
		short_header(number.units < 0, number.scale, count == 0 ? 0 : number.exponent + count - 1);
	while (count > 0 && digits[count - 1] == 0)
		count--;
	SET_VARSIZE(words, (char *) (digits + count) - (char *) words);
	operand->results->values[row] = PointerGetDatum(words);
	return true;
}

static bool
load_calculation(Operand *operand, void *state, const Selection *selection)
{
	const Calculation *calculation = state;
	const Operand *left = calculation->arguments[0];
	const Operand *right = calculation->arguments[1];
	Selection space;

	if (!operands_load(calculation->arguments, 2, selection))
		return false;
	selection = operand_pass_nulls(operand, left->vector, selection, &space);
	selection = operand_pass_nulls(operand, right->vector, selection, &space);
	for (int i = 0; i < selection->count; i++)
	{
		int row = selection->rows[i];
		Number a, b, result;
		bool is_small = read_number(left, row, &a) && read_number(right, row, &b) &&
						calculate(calculation->function, a, b, &result) &&
						fits_short_header(result);

		if (!(likely(is_small) ? store_number(operand, row, result)
							   : operand_compute(operand, row)))
			return false;
	}
	return true;
}

const Method decimal_method = {is_batched_calculation, prepare_calculation, load_calculation};
