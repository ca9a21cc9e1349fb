/*
 * columns.c
 *		Describes and checks an index's columns, and writes and reads its entries.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/reloptions.h"
#include "catalog/pg_index.h"
#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "hashing/hasher.h"
#include "index/columns.h"

static const int field_counts[] = {
	[ROLE_TIME] = 2,	[ROLE_DIMENSION] = 1, [ROLE_DISTINCT] = 2,
	[ROLE_CLASSIC] = 2, [ROLE_MEASURE] = 4,	  [ROLE_SAMPLE] = 1,
};

static HlcParams
classic_params_of(const ColumnOptions *options)
{
	return (HlcParams){.format = HLC_CLASSIC,
					   .log2m = (uint8) options->log2m,
					   .regwidth = (uint8) options->regwidth,
					   .cutoff = options->expthresh < 0
									 ? HLC_CUTOFF_AUTO
									 : (uint8) hlc_bit_length((uint64) options->expthresh),
					   .sparseon = options->sparseon};
}

static Node *
stored_tree(Relation index, AttrNumber field)
{
	bool is_null;
	Datum tree = SysCacheGetAttr(INDEXRELID, index->rd_indextuple, field, &is_null);

	return is_null ? NULL : stringToNode(TextDatumGetCString(tree));
}

List *
stored_expressions(Relation index)
{
	return (List *) stored_tree(index, Anum_pg_index_indexprs);
}

Node *
stored_predicate(Relation index)
{
	return stored_tree(index, Anum_pg_index_indpred);
}

/* Takes its expression, if it has one, off the list. */
static IndexColumn
describe_column(Relation index, int number, List **expressions)
{
	AttrNumber in_table = index->rd_index->indkey.values[number];
	Form_pg_attribute attribute = TupleDescAttr(RelationGetDescr(index), number);
	IndexColumn column = {.modifier = attribute->atttypmod,
						  .collation = index->rd_indcollation[number],
						  .length = attribute->attlen,
						  .by_value = attribute->attbyval};

	column.type = getBaseTypeAndTypmod(attribute->atttypid, &column.modifier);
	if (in_table != InvalidAttrNumber)
		column.expression = (Expr *) makeVar(1, in_table, attribute->atttypid, attribute->atttypmod,
											 attribute->attcollation, 0);
	else
	{
		column.expression = linitial(*expressions);
		*expressions = list_delete_first(*expressions);
	}

	if (!role_of_function(index_getprocid(index, (AttrNumber) (number + 1), OPTIONS_PROC),
						  &column.role))
		ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
				errmsg("column %d of index \"%s\" has an unknown operator class", number + 1,
					   RelationGetRelationName(index)),
				errhint("Use hll_time, hll_dimension, hll_distinct, hll_classic or hll_measure."));

	const ColumnOptions *options =
		(const ColumnOptions *) RelationGetIndexAttOptions(index, false)[number];

	if (column.role == ROLE_TIME)
	{
		const char *zone = GET_STRING_RELOPTION(options, zone);

		column.buckets = (Buckets){options->bucket, zone == NULL ? NULL : pg_tzset(zone)};
	}
	else if (column.role == ROLE_DISTINCT)
		column.params = hlc_schema2_params(HLC_BITMAP, options->log2m);
	else if (column.role == ROLE_CLASSIC)
		column.params = classic_params_of(options);
	return column;
}

static int
compare_vars(const ListCell *a, const ListCell *b)
{
	return lfirst_node(Var, a)->varattno - lfirst_node(Var, b)->varattno;
}

/* In the table's order. They decide an entry's layout, so they come from the stored definition. */
static List *
vars_to_sample(Relation index, const IndexColumns *columns)
{
	List *expressions = stored_expressions(index);
	List *vars = pull_var_clause(stored_predicate(index), 0);

	for (int i = 0, next = 0; i < columns->count; i++)
		if (index->rd_index->indkey.values[i] == InvalidAttrNumber)
		{
			Node *expression = list_nth(expressions, next++);

			if (is_dimension(&columns->at[i]))
				vars = list_concat(vars, pull_var_clause(expression, 0));
		}
	list_sort(vars, compare_vars);
	return vars;
}

static void
add_samples(Relation index, IndexColumns *columns)
{
	AttrNumber last = InvalidAttrNumber;
	ListCell *cell;

	foreach (cell, vars_to_sample(index, columns))
	{
		Var *var = lfirst(cell);
		IndexColumn sample = {ROLE_SAMPLE, (Expr *) var, getBaseType(var->vartype)};

		if (var->varattno == last)
			continue;
		if (columns->count == MAX_COLUMNS)
			ereport(ERROR, errcode(ERRCODE_TOO_MANY_COLUMNS),
					errmsg("a sketch index cannot keep more than %d columns", MAX_COLUMNS),
					errdetail("It also keeps those that its predicate and dimensions read."),
					errhint("Store the expression in a generated column, and index that."));
		get_typlenbyval(sample.type, &sample.length, &sample.by_value);
		columns->at[columns->count++] = sample;
		last = var->varattno;
	}
}

/* Describes the index's own columns and its samples, but no entry yet. */
static IndexColumns *
describe_columns(Relation index, List *expressions)
{
	IndexColumns *columns = palloc(sizeof(IndexColumns));

	columns->count = IndexRelationGetNumberOfKeyAttributes(index);
	columns->time = -1;
	for (int i = 0; i < columns->count; i++)
	{
		columns->at[i] = describe_column(index, i, &expressions);
		if (columns->at[i].role == ROLE_TIME && columns->time < 0)
			columns->time = i;
	}
	add_samples(index, columns);
	return columns;
}

static void
describe_field(TupleDesc entry, int field, Oid type)
{
	TupleDescInitEntry(entry, (AttrNumber) (field + 1), NULL, type, -1, 0);
}

IndexColumns *
columns_of_index(Relation index)
{
	IndexColumns *columns = describe_columns(index, RelationGetIndexExpressions(index));
	int field_count = ROWS_FIELD + 1;

	columns->predicate = RelationGetIndexPredicate(index);
	for (int i = 0; i < columns->count; i++)
	{
		columns->at[i].first_field = field_count;
		field_count += field_counts[columns->at[i].role];
	}

	columns->entry = CreateTemplateTupleDesc(field_count);
	describe_field(columns->entry, ROWS_FIELD, INT8OID);
	for (const IndexColumn *column = columns->at; column < columns->at + columns->count; column++)
		for (int field = 0; field < field_counts[column->role]; field++)
			describe_field(columns->entry, column->first_field + field,
						   is_dimension(column) || column->role == ROLE_SAMPLE || field >= FIELD_MIN
							   ? column->type
						   : field == FIELD_COUNT ? INT8OID
												  : BYTEAOID);
	return columns;
}

static bool
is_time(const IndexColumn *column)
{
	return column->type == TIMESTAMPOID || column->type == TIMESTAMPTZOID;
}

static bool
is_exact_number(const IndexColumn *column)
{
	return column->type == INT2OID || column->type == INT4OID || column->type == INT8OID ||
		   column->type == NUMERICOID;
}

static bool
is_bytewise_text(const IndexColumn *column)
{
	return (column->type == TEXTOID || column->type == VARCHAROID || column->type == BPCHAROID ||
			column->type == NAMEOID) &&
		   OidIsValid(column->collation) && get_collation_isdeterministic(column->collation);
}

/* Whether equal values have the same bytes, so that an entry's value is that of all its rows. */
static bool
can_be_dimension(const IndexColumn *column)
{
	switch (column->type)
	{
		case BOOLOID:
		case CHAROID:
		case INT2OID:
		case INT4OID:
		case INT8OID:
		case OIDOID:
		case DATEOID:
		case TIMEOID:
		case TIMESTAMPOID:
		case TIMESTAMPTZOID:
		case UUIDOID:
		case BYTEAOID:
			return true;
		case BPCHAROID: /* only char(n) pads all its values alike */
			return is_bytewise_text(column) && column->modifier >= 0;
		default:
			return is_bytewise_text(column) || type_is_enum(column->type);
	}
}

/* Whether the hash can neither change under the index, nor fail in a vacuum. */
static bool
can_be_counted(const IndexColumn *column)
{
	switch (column->type)
	{
		case BOOLOID:
		case FLOAT4OID:
		case FLOAT8OID:
		case DATEOID:
		case TIMEOID:
		case TIMETZOID:
		case INTERVALOID:
		case UUIDOID:
		case BYTEAOID:
		case INETOID:
		case CIDROID:
			return true;
		default:
			return is_exact_number(column) || is_time(column) || type_is_hashval(column->type) ||
				   (is_bytewise_text(column) && GetDatabaseEncoding() == PG_UTF8);
	}
}

/* NULL if the column's type suits its class, or else what to do. */
static const char *
advice_on_type(const IndexColumn *column)
{
	switch (column->role)
	{
		case ROLE_TIME:
			return is_time(column) ? NULL
								   : "Use a timestamp or timestamptz column. Leave the class out "
									 "to make another column, such as a date, a dimension.";
		case ROLE_DIMENSION:
			return can_be_dimension(column)
					   ? NULL
					   : "A dimension is an integer, boolean, date, time, uuid, bytea, enum, or "
						 "text with a deterministic collation. To count the column's values, write "
						 "hll_distinct or hll_classic after it; to sum them, hll_measure.";
		case ROLE_DISTINCT:
			return can_be_counted(column)
					   ? NULL
					   : "Count a number, date, time, boolean, uuid, inet, bytea or hll_hashval, "
						 "or text with a deterministic collation in a UTF8 database.";
		case ROLE_CLASSIC:
			return type_is_hashval(column->type)
					   ? NULL
					   : "Index the hash that hll_add_agg takes, as in "
						 "(hll_hash_bigint(user_id) hll_classic), or use hll_distinct.";
		case ROLE_MEASURE:
			return is_exact_number(column)
					   ? NULL
					   : "Use a smallint, integer, bigint or numeric column. The sum of floats "
						 "depends on their order, so it cannot be stored in parts.";
		case ROLE_SAMPLE:
			return NULL;
	}
	pg_unreachable();
}

static const char *
column_name(Relation index, int number)
{
	return NameStr(TupleDescAttr(RelationGetDescr(index), number)->attname);
}

/* Adding or dropping a column changes a whole row, and no index hears of it. */
static void
refuse_whole_rows(Relation index)
{
	Bitmapset *read = NULL;

	pull_varattnos((Node *) stored_expressions(index), 1, &read);
	pull_varattnos(stored_predicate(index), 1, &read);
	if (bms_is_member(InvalidAttrNumber - FirstLowInvalidHeapAttributeNumber, read))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("a sketch index cannot refer to a whole row"),
				errhint("Name the columns that the expression needs."));
}

void
columns_check(Relation index)
{
	refuse_whole_rows(index);

	const IndexColumns *columns = describe_columns(index, stored_expressions(index));

	for (int i = 0; i < columns->count; i++)
	{
		const IndexColumn *column = &columns->at[i];
		const char *advice = advice_on_type(column);
		long offset;

		if (advice != NULL)
			ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
					errmsg("operator class %s does not accept column \"%s\" of type %s",
						   role_name(column->role), column_name(index, i),
						   format_type_be(column->type)),
					errhint("%s", advice));
		if (column->role == ROLE_TIME && i != columns->time)
			ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
					errmsg("a sketch index can have only one time column"),
					errdetail("Both \"%s\" and \"%s\" have operator class hll_time.",
							  column_name(index, columns->time), column_name(index, i)),
					errhint("Make an index for each, or write hll_dimension after one of them."));
		if (column->type == TIMESTAMPOID && column->buckets.zone != NULL &&
			!(pg_get_timezone_offset(column->buckets.zone, &offset) && offset == 0))
			ereport(
				ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("column \"%s\" of type timestamp has no time zone", column_name(index, i)),
				errhint("Leave the option zone out."));
	}
}

void
entry_append(StringInfo summary, const IndexColumns *columns, Datum *fields, bool *nulls)
{
	static const char padding[MAXIMUM_ALIGNOF];
	HeapTuple entry = heap_form_tuple(columns->entry, fields, nulls);

	/* The header's start differs between minor releases. In its place goes the entry's length. */
	memset(entry->t_data, 0, offsetof(HeapTupleHeaderData, t_infomask2));
	memcpy(entry->t_data, &entry->t_len, sizeof(entry->t_len));
	entry->t_data->t_infomask &= ~HEAP_XACT_MASK;
	appendBinaryStringInfo(summary, (const char *) entry->t_data, (int) entry->t_len);
	appendBinaryStringInfo(summary, padding, (int) (MAXALIGN(entry->t_len) - entry->t_len));
	heap_freetuple(entry);
}

size_t
entry_read(const IndexColumns *columns, const char *bytes, size_t size, Datum *fields, bool *nulls)
{
	HeapTupleData entry = {.t_data = (HeapTupleHeader) bytes};

	if (size < SizeofHeapTupleHeader)
		return 0;
	memcpy(&entry.t_len, bytes, sizeof(entry.t_len));
	if (entry.t_len < entry.t_data->t_hoff || MAXALIGN(entry.t_len) > size ||
		(int) HeapTupleHeaderGetNatts(entry.t_data) != columns->entry->natts)
		return 0;
	heap_deform_tuple(&entry, columns->entry, fields, nulls);
	return MAXALIGN(entry.t_len);
}
