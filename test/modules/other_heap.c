/*
 * other_heap.c
 *		Stands in for a table access method that is not PostgreSQL's heap.
 */
#include "postgres.h"

#include "access/tableam.h"
#include "fmgr.h"

PG_MODULE_MAGIC;

PG_FUNCTION_INFO_V1(other_heap_handler);
Datum
other_heap_handler(PG_FUNCTION_ARGS)
{
	static TableAmRoutine method;

	method = *GetHeapamTableAmRoutine();
	PG_RETURN_POINTER(&method);
}
