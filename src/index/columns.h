/*
 * columns.h
 *		What an index keeps of each of its columns, and where that lies in an entry.
 *
 * An entry is a row in PostgreSQL's own tuple format. Its first field counts the rows that it
 * stands for. Each column's fields follow.
 *
 * After the index's own columns come the samples: the table's columns that a dimension's expression
 * or the index's predicate reads, as one of the entry's rows has them. A query can then compute
 * such an expression for an entry just as it does for a row.
 */
#ifndef HLL_INDEX_COLUMNS_H
#define HLL_INDEX_COLUMNS_H

#include "access/htup_details.h"
#include "lib/stringinfo.h"
#include "nodes/primnodes.h"

#include "core/hll/format.h"
#include "index/options.h"

#define MAX_COLUMNS (2 * INDEX_MAX_KEYS)
#define ROWS_FIELD 0
#define MAX_FIELDS (1 + 4 * MAX_COLUMNS)

/* A column's fields, counted from its first. */
typedef enum Field
{
	/* A dimension or a sample has its value. The time column has its least, and its greatest. */
	FIELD_VALUE = 0,
	FIELD_LAST_TIME = 1,

	/* The others count their values that are not NULL, and have a serialized sketch or sum. */
	FIELD_COUNT = 0,
	FIELD_STATE = 1,

	/* A measure also has these. */
	FIELD_MIN = 2,
	FIELD_MAX = 3,
} Field;

typedef struct IndexColumn
{
	Role role;
	Expr *expression; /* a Var of the table has varno 1 */
	Oid type;		  /* never a domain */
	int32 modifier;
	Oid collation;
	int16 length;
	bool by_value;
	int first_field;
	Buckets buckets;  /* for ROLE_TIME */
	HlcParams params; /* for ROLE_DISTINCT and ROLE_CLASSIC */
} IndexColumn;

typedef struct IndexColumns
{
	TupleDesc entry;
	List *predicate;
	int time; /* the time column's number from 0, or -1 */
	int count;
	IndexColumn at[MAX_COLUMNS];
} IndexColumns;

static inline bool
is_dimension(const IndexColumn *column)
{
	return column->role == ROLE_TIME || column->role == ROLE_DIMENSION;
}

/*
 * As the catalog has them. The relcache's copies are simplified. That runs users' functions, and
 * whether it inlines one depends on the role that asks and on the function's settings.
 */
extern List *stored_expressions(Relation index);
extern Node *stored_predicate(Relation index);

/* Its expressions and predicate are simplified, as a query's are. */
extern IndexColumns *columns_of_index(Relation index);

/* Raises an error for a column that does not suit its operator class. Runs no user's function. */
extern void columns_check(Relation index);

/* A summary is a series of entries, each padded to MAXALIGN. */
extern void entry_append(StringInfo summary, const IndexColumns *columns, Datum *fields,
						 bool *nulls);

/* Takes apart the entry at the start of `size` bytes. Returns its size, or 0 if it is damaged. */
extern size_t entry_read(const IndexColumns *columns, const char *bytes, size_t size, Datum *fields,
						 bool *nulls);

#endif
