/*
 * comparison.c
 *		Recognises the conditions that comparator.c can test.
 */
#include "postgres.h"

#include "access/stratnum.h"
#include "catalog/pg_type.h"
#include "utils/date.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"
#include "utils/typcache.h"

#include "scan/expr/comparison.h"
#include "scan/expr/inspect.h"

int
operator_orders(Oid comparison)
{
	static const int by_strategy[BTMaxStrategyNumber + 1] = {
		[BTLessStrategyNumber] = ORDER_LESS,
		[BTLessEqualStrategyNumber] = ORDER_LESS | ORDER_EQUAL,
		[BTEqualStrategyNumber] = ORDER_EQUAL,
		[BTGreaterEqualStrategyNumber] = ORDER_GREATER | ORDER_EQUAL,
		[BTGreaterStrategyNumber] = ORDER_GREATER};
	Oid left, right;

	if (comparison >= FirstGenbkiObjectId)
		return 0;
	op_input_types(comparison, &left, &right);
	if (!OidIsValid(left))
		return 0;

	Oid family = lookup_type_cache(left, TYPECACHE_BTREE_OPFAMILY)->btree_opf;

	if (get_op_opfamily_strategy(get_negator(comparison), family) == BTEqualStrategyNumber)
		return ORDER_LESS | ORDER_GREATER;
	return by_strategy[get_op_opfamily_strategy(comparison, family)];
}

int
reversed_orders(int orders)
{
	return (orders & ORDER_EQUAL) | (orders & ORDER_LESS ? ORDER_GREATER : 0) |
		   (orders & ORDER_GREATER ? ORDER_LESS : 0);
}

int64
bound_as_integer(const Const *bound, Oid type)
{
	int64 value = (int64) sign_extend(bound->constvalue, bound->constlen);
	int overflow = 0;

	if (type == TIMESTAMPOID && bound->consttype == DATEOID)
		value = date2timestamp_opt_overflow((DateADT) value, &overflow);
	else if (type == TIMESTAMPTZOID && bound->consttype == DATEOID)
		value = date2timestamptz_opt_overflow((DateADT) value, &overflow);
	else if (type == TIMESTAMPTZOID && bound->consttype == TIMESTAMPOID)
		value = timestamp2timestamptz_opt_overflow(value, &overflow);

	/* A bound that is out of range lies between the finite values and infinity. */
	return overflow == 0 ? value : overflow > 0 ? DT_NOEND - 1 : DT_NOBEGIN + 1;
}

static bool
is_integer_type(Oid type)
{
	return type == INT2OID || type == INT4OID || type == INT8OID;
}

static bool
is_comparable_text(Oid collation)
{
	return OidIsValid(collation) && get_collation_isdeterministic(collation);
}

/* Fills in the domain and the orders. */
static bool
recognise_operator(Oid operator_id, Oid collation, bool is_reversed, Comparison *comparison)
{
	int orders = operator_orders(operator_id);
	bool is_equality = orders == ORDER_EQUAL || orders == (ORDER_LESS | ORDER_GREATER);
	Oid type, other;

	if (orders == 0)
		return false;
	op_input_types(operator_id, is_reversed ? &other : &type, is_reversed ? &type : &other);
	comparison->orders = is_reversed ? reversed_orders(orders) : orders;
	comparison->domain = DOMAIN_INTEGER;
	switch (type)
	{
		case BOOLOID:
		case DATEOID:
		case TIMEOID:
			return other == type;
		case TIMESTAMPOID:
		case TIMESTAMPTZOID:
			return other == type ||
				   (comparison->comparand == COMPARAND_BOUND && other != TIMESTAMPTZOID);
		case ANYENUMOID:
			return is_equality;
		case FLOAT4OID:
		case FLOAT8OID:
			comparison->domain = DOMAIN_FLOAT;
			return comparison->comparand == COMPARAND_BOUND;
		case NUMERICOID:
			comparison->domain = DOMAIN_NUMERIC;
			return comparison->comparand != COMPARAND_VARYING;
		case UUIDOID:
			comparison->domain = DOMAIN_UUID;
			return comparison->comparand != COMPARAND_VARYING;
		case TEXTOID:
			comparison->domain = DOMAIN_TEXT;
			return other == type && comparison->comparand != COMPARAND_VARYING && is_equality &&
				   is_comparable_text(collation);
		default:
			return is_integer_type(type) && is_integer_type(other);
	}
}

static bool
recognise_binary(OpExpr *operation, Comparison *comparison)
{
	Call call;

	if (!call_recognise((Expr *) operation, &call) || list_length(call.arguments) != 2)
		return false;

	bool is_reversed = is_fixed(linitial(call.arguments));

	comparison->subject = list_nth(call.arguments, is_reversed);
	comparison->other = list_nth(call.arguments, !is_reversed);
	if (call.function == F_TEXTLIKE || call.function == F_TEXTNLIKE)
	{
		comparison->domain = DOMAIN_TEXT;
		comparison->comparand = COMPARAND_PATTERN;
		comparison->orders = call.function == F_TEXTLIKE ? ORDER_EQUAL : ORDER_ANY - ORDER_EQUAL;
		return !is_reversed && is_comparable_text(call.collation) &&
			   pattern_recognise(comparison->other, &comparison->pattern);
	}
	comparison->comparand = is_fixed(comparison->other) ? COMPARAND_BOUND : COMPARAND_VARYING;
	return recognise_operator(operation->opno, call.collation, is_reversed, comparison);
}

/* IN and NOT IN, which are = ANY and <> ALL. */
static bool
recognise_list(const ScalarArrayOpExpr *operation, Comparison *comparison)
{
	comparison->comparand = COMPARAND_LIST;
	comparison->subject = linitial(operation->args);
	comparison->other = lsecond(operation->args);
	return is_fixed(comparison->other) &&
		   recognise_operator(operation->opno, operation->inputcollid, false, comparison) &&
		   comparison->orders == (operation->useOr ? ORDER_EQUAL : ORDER_ANY - ORDER_EQUAL);
}

bool
comparison_recognise(Expr *condition, Comparison *comparison)
{
	if (IsA(condition, OpExpr))
		return recognise_binary((OpExpr *) condition, comparison);
	return IsA(condition, ScalarArrayOpExpr) &&
		   recognise_list((ScalarArrayOpExpr *) condition, comparison);
}
