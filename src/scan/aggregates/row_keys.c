/*
 * row_keys.c
 *		Each field is an operand, with a hasher of its own.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"

#include "scan/aggregates/row_keys.h"
#include "scan/expr/inspect.h"

typedef struct Field
{
	Operand *operand;
	Hasher *hasher; /* made at the first row, since a type that has none fails only then */
} Field;

struct RowKeys
{
	List *expressions;
	Field fields[FLEXIBLE_ARRAY_MEMBER];
};

static bool
wants_only_hash(const SketchCall *call)
{
	if (OidIsValid(call->hash.function))
		return call->hash.seeded == NULL;
	return call->kind->input == INPUT_VALUE && !call->kind->family->needs_values;
}

RowKeys *
row_keys_create(Evaluator *evaluator, const SketchCall *call)
{
	if (!wants_only_hash(call) || !IsA(call->value, RowExpr) ||
		exprType((Node *) call->value) != RECORDOID || is_opaque(call->value) ||
		is_sprawling(call->value))
		return NULL;

	List *expressions = ((const RowExpr *) call->value)->args;
	RowKeys *row = palloc0(offsetof(RowKeys, fields) + list_length(expressions) * sizeof(Field));

	row->expressions = expressions;
	for (int i = 0; i < list_length(expressions); i++)
		row->fields[i].operand = operand_create(evaluator, list_nth(expressions, i));
	return row;
}

/* Large computed values exist one at a time. */
static void
add_field(const Field *field, const Selection *selection, uint64 *keys)
{
	int most = field->operand->vector != NULL ? HASH_BATCH_SIZE : 1;
	NullableDatum values[HASH_BATCH_SIZE];

	for (int first = 0; first < selection->count; first += most)
	{
		int count = Min(selection->count - first, most);

		for (int i = 0; i < count; i++)
			values[i].value =
				operand_value(field->operand, selection->rows[first + i], &values[i].isnull);
		row_keys_add(field->hasher, values, count, keys + first);
	}
}

void
row_keys_compute(RowKeys *row, const Selection *selection, uint64 *keys)
{
	uint64 start = row_key_start(list_length(row->expressions));

	for (int i = 0; i < selection->count; i++)
		keys[i] = start;
	for (int i = 0; i < list_length(row->expressions); i++)
	{
		Field *field = &row->fields[i];
		const Node *expression = list_nth(row->expressions, i);

		if (unlikely(field->hasher == NULL))
			field->hasher = value_hasher_create(exprType(expression), exprCollation(expression),
												GetMemoryChunkContext(row));
		operand_load(field->operand, selection);
		add_field(field, selection, keys);
	}
}
