/*
 * filter.c
 *		A test keeps the rows for which a condition is true, or those for which it is false. That
 *		is all of three-valued logic: NOT asks its argument for the other answer.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"

#include "scan/expr/calendar.h"
#include "scan/expr/comparison.h"
#include "scan/expr/filter.h"
#include "scan/expr/memo.h"
#include "scan/expr/method.h"

typedef enum TestKind
{
	TEST_UNPLANNED,
	TEST_VALUE,	 /* the condition is the operand `subject` */
	TEST_CACHED, /* the same, for as long as that remembers its results */
	TEST_PROGRAM,
	TEST_COMPARISON,
	TEST_NULL,
	TEST_NOT_NULL,
	TEST_ALL, /* of its parts */
	TEST_ANY,
	TEST_NONE, /* it has just one */
} TestKind;

/* What a test that several expressions share last made of a selection. */
typedef struct Outcome
{
	uint64 batch_number;
	Selection tested;
	Selection passed;
} Outcome;

struct Test
{
	Program program;
	bool wanted;
	bool is_opaque;
	Outcome *outcome;

	uint64 scan_number;
	TestKind kind;
	Operand *subject;
	Comparator *comparator;
	List *parts;
};

static Expr *
null_test_of(Expr *subject, NullTestType type)
{
	NullTest *test = makeNode(NullTest);

	test->arg = subject;
	test->nulltesttype = type;
	test->location = -1;
	return (Expr *) test;
}

/* The = of IS DISTINCT FROM. Its node has the same fields. */
static OpExpr *
equality_of(const DistinctExpr *distinct)
{
	OpExpr *equality = palloc(sizeof(OpExpr));

	*equality = *distinct;
	NodeSetTag(equality, T_OpExpr);
	return equality;
}

static bool
recognise_distinct(Expr *condition, Comparison *comparison)
{
	return IsA(condition, DistinctExpr) &&
		   comparison_recognise((Expr *) equality_of((DistinctExpr *) condition), comparison) &&
		   comparison->comparand == COMPARAND_BOUND;
}

/* "x = a OR x = b" as "x IN (a, b)", or NULL. */
static Expr *
as_list_test(const BoolExpr *disjunction)
{
	const OpExpr *first = linitial(disjunction->args);
	ArrayExpr *members = makeNode(ArrayExpr);
	ListCell *cell;

	foreach (cell, disjunction->args)
	{
		const OpExpr *arm = lfirst(cell);

		if (!IsA(arm, OpExpr) || list_length(arm->args) != 2 || arm->opno != first->opno ||
			arm->inputcollid != first->inputcollid || !IsA(lsecond(arm->args), Const) ||
			!equal(linitial(arm->args), linitial(first->args)))
			return NULL;
		members->elements = lappend(members->elements, lsecond(arm->args));
	}
	members->element_typeid = exprType(linitial(members->elements));
	members->array_typeid = get_array_type(members->element_typeid);

	ScalarArrayOpExpr *test = makeNode(ScalarArrayOpExpr);
	Comparison comparison;

	test->opno = first->opno;
	test->opfuncid = get_opcode(first->opno);
	test->useOr = true;
	test->inputcollid = first->inputcollid;
	test->args = list_make2(linitial(first->args), members);
	return comparison_recognise((Expr *) test, &comparison) ? (Expr *) test : NULL;
}

/* The expressions that a condition is made of, or NIL if it is not one that tests take apart. */
static List *
parts_of(Expr *condition)
{
	Comparison comparison;

	if (IsA(condition, BoolExpr))
		return ((BoolExpr *) condition)->args;
	if (IsA(condition, BooleanTest))
		return list_make1(((BooleanTest *) condition)->arg);
	if (IsA(condition, NullTest) && !((NullTest *) condition)->argisrow)
		return list_make1(((NullTest *) condition)->arg);
	if (comparison_recognise(condition, &comparison) || recognise_distinct(condition, &comparison))
		return list_make2(comparison.subject, comparison.other);
	return NIL;
}

static bool
has_batched_parts(Expr *condition)
{
	List *parts = parts_of(condition);
	Comparison comparison;

	/* To search text is slower than to remember the answer, where that works. */
	if (comparison_recognise(condition, &comparison) && comparison.comparand == COMPARAND_PATTERN &&
		comparison.pattern.is_open_before && comparison.pattern.is_open_after)
		return false;
	return parts != NIL && operands_are_batched(parts);
}

static Test *
new_test(Evaluator *evaluator, Expr *condition, bool wanted)
{
	Test *test = palloc0(sizeof(Test));

	test->program = program_of(evaluator, condition);
	test->wanted = wanted;
	return test;
}

static Test *
share_test(Evaluator *evaluator, Expr *condition, bool is_part)
{
	Test *test = shareable_find(&evaluator->tests, condition, is_part);

	if (test == NULL)
	{
		test = new_test(evaluator, condition, true);
		shareable_add(&evaluator->tests, test, is_part);
	}
	else if (test->outcome == NULL)
		test->outcome = MemoryContextAllocZero(GetMemoryChunkContext(test), sizeof(Outcome));
	return test;
}

Test *
test_create_part(Evaluator *evaluator, Expr *condition, bool wanted)
{
	return wanted ? share_test(evaluator, condition, true) : new_test(evaluator, condition, false);
}

List *
filter_create(Evaluator *evaluator, List *conditions)
{
	List *filter = NIL;
	ListCell *cell;

	foreach (cell, conditions)
	{
		Expr *condition = lfirst(cell);
		Test *test;

		if (is_opaque(condition))
		{
			test = new_test(evaluator, condition, true);
			test->is_opaque = true;
			test->kind = TEST_VALUE;
			test->subject = operand_create(evaluator, condition);
		}
		else
		{
			evaluator_admit(evaluator, condition);
			test = share_test(evaluator, condition, false);
		}
		filter = lappend(filter, test);
	}
	return filter;
}

static void
plan_as(Test *test, TestKind kind, Expr *part, bool wanted)
{
	test->kind = kind;
	test->parts = lappend(test->parts, test_create_part(test->program.evaluator, part, wanted));
}

static void
plan_logic(Test *test, const BoolExpr *logic)
{
	Expr *list_test = logic->boolop == OR_EXPR ? as_list_test(logic) : NULL;
	ListCell *cell;

	if (list_test != NULL)
		plan_as(test, TEST_ALL, list_test, test->wanted);
	else if (logic->boolop == NOT_EXPR)
		plan_as(test, TEST_ALL, linitial(logic->args), !test->wanted);
	else
		foreach (cell, logic->args)
			plan_as(test, (logic->boolop == AND_EXPR) == test->wanted ? TEST_ALL : TEST_ANY,
					lfirst(cell), test->wanted);
}

/* These are never NULL, so each is false for just the rows for which it is not true. */
static void
plan_boolean_test(Test *test, const BooleanTest *condition)
{
	BoolTestType type = condition->booltesttype;
	bool is_affirmed = type == IS_TRUE || type == IS_FALSE || type == IS_UNKNOWN;
	TestKind kind = is_affirmed == test->wanted ? TEST_ALL : TEST_NONE;

	if (type == IS_UNKNOWN || type == IS_NOT_UNKNOWN)
		plan_as(test, kind, null_test_of(condition->arg, IS_NULL), true);
	else
		plan_as(test, kind, condition->arg, type == IS_TRUE || type == IS_NOT_TRUE);
}

static void
plan_distinct(Test *test, const Comparison *comparison)
{
	Expr *same = evaluator_constant(test->program.evaluator, comparison->other)->constisnull
					 ? null_test_of(comparison->subject, IS_NULL)
					 : (Expr *) equality_of((DistinctExpr *) test->program.expression);

	plan_as(test, test->wanted ? TEST_NONE : TEST_ALL, same, true);
}

static void
plan_by_parts(Test *test)
{
	Evaluator *evaluator = test->program.evaluator;
	Expr *condition = test->program.expression;
	Comparison comparison;

	test->parts = NIL;
	if (IsA(condition, BoolExpr))
		plan_logic(test, (BoolExpr *) condition);
	else if (IsA(condition, BooleanTest))
		plan_boolean_test(test, (BooleanTest *) condition);
	else if (IsA(condition, NullTest))
	{
		const NullTest *null_test = (NullTest *) condition;

		test->kind =
			(null_test->nulltesttype == IS_NULL) == test->wanted ? TEST_NULL : TEST_NOT_NULL;
		test->subject = operand_create_part(evaluator, null_test->arg);
	}
	else if (recognise_distinct(condition, &comparison))
		plan_distinct(test, &comparison);
	else if (comparison_recognise(condition, &comparison))
	{
		test->kind = TEST_COMPARISON;
		test->comparator = comparator_create(&comparison, &test->program, test->wanted);
	}
}

static void
plan_test(Test *test)
{
	Evaluator *evaluator = test->program.evaluator;
	Expr *condition = test->program.expression;
	MemoryContext previous = MemoryContextSwitchTo(evaluator->scan_memory);
	Truncation truncation;

	if (test->kind == TEST_CACHED)
		plan_by_parts(test);
	else if (is_fixed(condition) || is_sprawling(condition) || parts_of(condition) == NIL)
		test->kind = TEST_VALUE;
	else if (truncation_recognise(condition, &truncation) ||
			 memo_input(evaluator, condition) != NULL)
		test->kind = TEST_CACHED;
	else
		plan_by_parts(test);
	if (test->kind == TEST_VALUE || test->kind == TEST_CACHED)
		test->subject = operand_create_part(evaluator, condition);
	MemoryContextSwitchTo(previous);
}

static void
keep_by_value(Test *test, Selection *selection)
{
	const Datum *values = test->subject->vector->values;
	bool wanted = test->wanted;

	operand_load(test->subject, selection);

	/* A NULL's value is 0. */
	if (!wanted)
		selection_drop_nulls(selection, test->subject->vector);
	KEEP_ROWS(selection, DatumGetBool(values[row]) == wanted);
}

/* False if the subject has no vector. */
static bool
keep_by_nullness(Test *test, Selection *selection)
{
	operand_load(test->subject, selection);

	const Vector *subject = test->subject->vector;

	if (subject == NULL)
		return false;
	if (test->kind == TEST_NOT_NULL)
		selection_drop_nulls(selection, subject);
	else if (subject->has_nulls)
		KEEP_ROWS(selection, subject->nulls[row]);
	else
		selection->count = 0;
	return true;
}

/*
 * Each part sees only the rows that passed none before it. `selection` can be the batch's live
 * rows, for which columns are extracted, so it changes only at the end.
 */
static void
keep_passing_any(const List *parts, Selection *selection)
{
	Selection undecided, passed, kept;

	selection_copy(&undecided, selection);
	kept.count = 0;
	for (int i = 0; i < list_length(parts) && undecided.count > 0; i++)
	{
		selection_copy(&passed, &undecided);
		test_apply(list_nth(parts, i), &passed);
		selection_unite(&kept, &passed);
		if (i + 1 < list_length(parts))
			selection_remove(&undecided, &passed);
	}
	selection_copy(selection, &kept);
}

static void
keep_failing(Test *part, Selection *selection)
{
	Selection passed;

	selection_copy(&passed, selection);
	test_apply(part, &passed);
	selection_remove(selection, &passed);
}

static void
run_test(Test *test, Selection *selection)
{
	bool is_done = true;

	switch (test->kind)
	{
		case TEST_VALUE:
		case TEST_CACHED:
			keep_by_value(test, selection);
			break;
		case TEST_COMPARISON:
			is_done = comparator_apply(test->comparator, selection);
			break;
		case TEST_NULL:
		case TEST_NOT_NULL:
			is_done = keep_by_nullness(test, selection);
			break;
		case TEST_ALL:
			filter_apply(test->parts, selection);
			break;
		case TEST_ANY:
			keep_passing_any(test->parts, selection);
			break;
		case TEST_NONE:
			keep_failing(linitial(test->parts), selection);
			break;
		case TEST_UNPLANNED:
		case TEST_PROGRAM:
			is_done = false;
			break;
	}
	if (!is_done)
	{
		test->kind = TEST_PROGRAM;
		program_load(&test->program);
		KEEP_ROWS(selection, program_gives(&test->program, row, test->wanted));
	}
}

void
test_apply(Test *test, Selection *selection)
{
	const Evaluator *evaluator = test->program.evaluator;
	Outcome *outcome = test->outcome;

	if (selection->count == 0)
		return;
	check_stack_depth();
	if (test->scan_number != evaluator->scan_number && !test->is_opaque)
	{
		test->scan_number = evaluator->scan_number;
		test->kind = TEST_UNPLANNED;
	}
	if (test->kind == TEST_UNPLANNED ||
		(test->kind == TEST_CACHED && !operand_is_cached(test->subject)))
		plan_test(test);

	if (outcome == NULL)
		run_test(test, selection);
	else if (outcome->batch_number == evaluator->batch_number &&
			 selections_are_equal(&outcome->tested, selection))
		selection_copy(selection, &outcome->passed);
	else
	{
		selection_copy(&outcome->tested, selection);
		run_test(test, selection);
		selection_copy(&outcome->passed, selection);
		outcome->batch_number = evaluator->batch_number;
	}
}

void
filter_apply(List *filter, Selection *selection)
{
	for (int i = 0; i < list_length(filter); i++)
		test_apply(list_nth(filter, i), selection);
}

/* A condition as a value. Where a test for truth fails, one for falsehood tells false from NULL. */
static void *
prepare_condition(Operand *operand, Expr *condition)
{
	if (parts_of(condition) == NIL)
		return NULL;

	Test *tests = palloc0(2 * sizeof(Test));

	for (int wanted = 0; wanted < 2; wanted++)
	{
		tests[wanted] = (Test){.program = program_of(operand->evaluator, condition),
							   .wanted = wanted,
							   .scan_number = operand->evaluator->scan_number};
		plan_by_parts(&tests[wanted]);
	}
	return tests;
}

static bool
load_condition(Operand *operand, void *state, const Selection *selection)
{
	Test *tests = state;
	Selection undecided, passed;

	selection_copy(&undecided, selection);
	for (int wanted = 1; wanted >= 0; wanted--)
	{
		selection_copy(&passed, &undecided);
		test_apply(&tests[wanted], &passed);
		operand_fill(operand, &passed, BoolGetDatum(wanted), false);
		selection_remove(&undecided, &passed);
	}
	if (undecided.count > 0)
		operand_fill(operand, &undecided, 0, true);
	return true;
}

const Method condition_method = {has_batched_parts, prepare_condition, load_condition};
