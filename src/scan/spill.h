/*
 * spill.h
 *		A temporary file of rows, divided into partitions by their hashes.
 */
#ifndef HLL_SCAN_SPILL_H
#define HLL_SCAN_SPILL_H

#include "nodes/pg_list.h"

#include "pg/batch.h"
#include "scan/usage.h"

typedef struct SpillColumn
{
	int16 length;
	bool by_value;
	bool is_packable; /* its type's functions can take a short header */
	uint8 slack;	  /* its alignment less one */
	AttrNumber number;
	Vector *vector; /* that it is read back into */
} SpillColumn;

/* The columns of a batch that a record holds. */
typedef struct Record
{
	int count;
	SpillColumn columns[FLEXIBLE_ARRAY_MEMBER];
} Record;

extern Record *record_create(Batch *batch, List *column_numbers);

typedef struct Spill Spill;

/*
 * One file holds two kinds of record, for rows and for rows that have partial states. Each `depth`
 * divides the hashes in another way.
 */
extern Spill *spill_create(const Record *rows, const Record *states, int depth, Usage *usage);
extern void spill_free(Spill *spill);
extern int spill_depth(const Spill *spill);

extern void spill_write(Spill *spill, uint32 hash, bool has_states, const Datum *values,
						const bool *nulls);

/* Writes some rows, given a vector for each column of the record and a hash for each row. */
extern void spill_write_rows(Spill *spill, const uint32 *hashes, bool has_states,
							 Vector *const *vectors, const Selection *selection);

/* Ends the writing, and frees its buffers. */
extern void spill_seal(Spill *spill);

/* Whether more than one partition has rows, once it is sealed. */
extern bool spill_is_divided(const Spill *spill);

/* Moves on to the next partition, which may be empty. Returns false after the last. */
extern bool spill_next_partition(Spill *spill);
extern bool spill_partition_is_empty(const Spill *spill);
extern bool spill_has_later_rows(const Spill *spill);
extern void spill_rewind_partition(Spill *spill);

/* Starts the batch on the partition's next rows, in their order. Returns false after the last. */
extern bool spill_read(Spill *spill, Batch *batch, bool *has_states);

#endif
