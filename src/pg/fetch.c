/*
 * fetch.c
 *		Reads a TOASTed value, and prefetches the chunks to come.
 *
 * It goes through the same index and snapshot as PostgreSQL, and leaves to PostgreSQL whatever is
 * out of the ordinary, errors included.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "access/genam.h"
#include "access/table.h"
#include "access/tableam.h"
#include "access/toast_internals.h"
#include "utils/fmgroids.h"

#include "pg/fetch.h"

/* The columns of a TOAST table. */
enum
{
	CHUNK_ID = 1,
	CHUNK_SEQ,
	CHUNK_DATA
};

/* Returns whether the chunks were all there, in order and of the right sizes. */
static bool
copy_chunks(SysScanDesc scan, TupleDesc columns, char *into, size_t size)
{
	for (size_t done = 0; done < size; done += TOAST_MAX_CHUNK_SIZE)
	{
		HeapTuple tuple = systable_getnext_ordered(scan, ForwardScanDirection);
		size_t expected = Min(size - done, TOAST_MAX_CHUNK_SIZE);
		bool isnull;

		if (tuple == NULL || HeapTupleHasNulls(tuple))
			return false;

		size_t number = DatumGetUInt32(fastgetattr(tuple, CHUNK_SEQ, columns, &isnull));
		bytea *chunk = (bytea *) DatumGetPointer(fastgetattr(tuple, CHUNK_DATA, columns, &isnull));

		if (number != done / TOAST_MAX_CHUNK_SIZE || VARATT_IS_COMPRESSED(chunk) ||
			VARATT_IS_EXTERNAL(chunk) || VARSIZE_ANY_EXHDR(chunk) != expected)
			return false;
		prefetch_next_rows(chunk);
		memcpy(into + done, VARDATA_ANY(chunk), expected);
	}
	return systable_getnext_ordered(scan, ForwardScanDirection) == NULL;
}

static bool
read_value(Relation table, Oid value_id, bytea *value)
{
	Relation *indexes;
	int index_count;
	int valid = toast_open_indexes(table, AccessShareLock, &indexes, &index_count);
	SnapshotData space;
	ScanKeyData key;

	ScanKeyInit(&key, CHUNK_ID, BTEqualStrategyNumber, F_OIDEQ, ObjectIdGetDatum(value_id));

	SysScanDesc scan =
		systable_beginscan_ordered(table, indexes[valid], TOAST_SNAPSHOT(&space), 1, &key);
	bool whole =
		copy_chunks(scan, RelationGetDescr(table), VARDATA(value), VARSIZE(value) - VARHDRSZ);

	systable_endscan_ordered(scan);
	toast_close_indexes(indexes, index_count, AccessShareLock);
	return whole;
}

bytea *
fetch_toasted(bytea *toasted)
{
	struct varatt_external pointer;

	if (!VARATT_IS_EXTERNAL_ONDISK(toasted))
		return pg_detoast_datum(toasted);
	VARATT_EXTERNAL_GET_POINTER(pointer, toasted);
	if (VARATT_EXTERNAL_IS_COMPRESSED(pointer))
		return pg_detoast_datum(toasted);

	Relation table = table_open(pointer.va_toastrelid, AccessShareLock);
	bytea *value = palloc(pointer.va_rawsize);

	SET_VARSIZE(value, pointer.va_rawsize);

	bool whole = table->rd_tableam == GetHeapamTableAmRoutine() &&
				 read_value(table, pointer.va_valueid, value);

	table_close(table, AccessShareLock);
	if (whole)
		return value;
	pfree(value);
	return pg_detoast_datum(toasted);
}
