/*
 * family.h
 *		What a SQL type of sketch gives to the aggregates, the windows, the scan and the index.
 *
 * A state is `state_size` bytes, aligned as palloc() aligns. All zeros is "not started", whose
 * result is NULL. A pointer to a state is what the aggregate's final function takes as `internal`,
 * and a state may be moved with memcpy().
 *
 * A started state remembers its parameters and its memory context. Only add_each() may assume
 * that they are the recipe's, since under PostgreSQL's own nodes they can differ between groups.
 */
#ifndef HLL_FAMILY_H
#define HLL_FAMILY_H

#include "hashing/hasher.h"

typedef struct AggregateKind AggregateKind;
struct SketchCall;

/* How one call of an aggregate builds its states. It can be copied. */
typedef struct Recipe
{
	const AggregateKind *kind;
	MemoryContext memory; /* for states' content; its owner may reset it and zero the states */

	/* The rest is zero in a recipe that takes no values. */
	Hasher *hasher;
	Oid type; /* of the values that the hasher takes */
	Oid collation;
	MemoryContext lasting; /* lives as long as the call: for the hasher and other caches */
	uint64 params[4];	   /* the family's own, through RECIPE_PARAMS() */
} Recipe;

#define RECIPE_PARAMS(Type, recipe)                                                                \
	(StaticAssertExpr(sizeof(Type) <= sizeof((recipe)->params), "parameters must fit a recipe"),   \
	 (Type *) (recipe)->params)

/* Rows to add. None has a NULL value or a NULL weight. */
typedef struct Items
{
	int count;
	const uint64 *keys;	  /* from the recipe's hasher */
	const Datum *values;  /* may be NULL unless the family needs_values */
	const int64 *weights; /* NULL if all are 1 */
} Items;

typedef struct Family
{
	size_t state_size;
	bool needs_values;
	bool is_idempotent; /* a repeated value or stored sketch changes nothing */

	/* An aggregate is known as the family's only if it has these SQL functions. */
	PGFunction serial_function;
	PGFunction deserial_function;

	bool (*is_started)(const void *state);

	/* Makes a sketch of no values, unless started. A row whose value is NULL does just this. */
	void (*start)(const Recipe *recipe, void *state);

	/*
	 * These start a state that is not started. Call them once for a batch, of any size.
	 * Item or sketch i goes to states[i], and a state may appear many times.
	 */
	void (*add)(const Recipe *recipe, void *state, const Items *items);
	void (*add_each)(const Recipe *recipe, void *const *states, const Items *items);

	/* Stored sketches, not NULL but perhaps toasted. Frees what it fetches. Can be cancelled. */
	void (*absorb)(const Recipe *recipe, void *const *states, const Datum *stored, int count);

	/*
	 * What serialize() wrote. It may have a short header, but is not compressed or external.
	 * If the recipe has params, a finer sketch is folded to them.
	 */
	void (*combine)(const Recipe *recipe, void *state, const bytea *serialized);

	/* Copies `other` if `state` is not started, and does nothing if `other` is not. */
	void (*merge)(const Recipe *recipe, void *state, const void *other);

	/* For a started state, in the current memory context: its smallest form, and its SQL value. */
	bytea *(*serialize)(const void *state);
	Datum (*write)(const void *state);

	/* The bytes that a state has allocated. release() frees them, and leaves it not started. */
	size_t (*memory)(const void *state);
	void (*release)(void *state);

	/* Optional. Takes now the memory of a state that has met one row, and expects `rows` in all. */
	void (*reserve)(void *state, double rows);

	/* Optional. The log2m that a recipe which takes values gives its sketches. */
	int (*log2m)(const Recipe *recipe);

	/*
	 * Optional. What `final` would give for a state of nothing but `serialized`, if that can be
	 * told without decoding it. Otherwise it returns false.
	 */
	bool (*result_of_bytes)(const Recipe *recipe, FunctionCallInfo final, const bytea *serialized,
							Datum *result);
} Family;

typedef enum AggregateInput
{
	INPUT_HASHVAL,		 /* a key as it is */
	INPUT_VALUE,		 /* for hll_hash */
	INPUT_FOREIGN_VALUE, /* for a hasher that prepare() chooses */
	INPUT_SKETCH,
} AggregateInput;

/* What the aggregates that share a transition function do. Arguments are counted from 0. */
struct AggregateKind
{
	const Family *family;
	AggregateInput input;
	int value_argument;
	int weight_argument; /* of a bigint, which a call may leave out; 0 if there is none */
	int variant;		 /* the family's own, such as how sketches are united */

	/*
	 * Fills in the recipe's params from the aggregate's arguments, but reads neither the value nor
	 * the weight. Raises an error for a bad one. For INPUT_FOREIGN_VALUE it also sets the hasher,
	 * which on entry is NULL or the one that it last set for this call. NULL for INPUT_SKETCH.
	 */
	void (*prepare)(Recipe *recipe, const NullableDatum *arguments, int count);

	/*
	 * About the most that a state allocates over `rows` rows, which may be infinite. The planner
	 * asks, so it raises nothing, even for parameters that are NULL or out of range.
	 */
	double (*expected_bytes)(const struct SketchCall *call, double rows);

	/*
	 * Optional. Whether combine() makes the call's result of a sketch index's states, which were
	 * built with these HlcParams. Raises nothing.
	 */
	bool (*takes_summaries)(const struct SketchCall *call, const void *params);
};

#endif
